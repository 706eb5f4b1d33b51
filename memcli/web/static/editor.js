// The form that writes a memory, or corrects one.
import { get, post } from "./api.js";
import { html, redraw } from "./dom.js";
import { plural } from "./parts.js";
import { attempt, toast } from "./toast.js";

const dialog = document.querySelector("#editor");
const OUTCOMES = { created: "Stored", updated: "Updated", superseded: "Replaced", duplicate: "Already stored as" };

const field = (label, control) => html("label", {}, html("span", {}, label), control);
const option = (value, label = value) => html("option", { value }, label);

const placeFields = ({ kinds, pools }) => [
  field("Key", html("input", { name: "key", placeholder: "Made from the text" })),
  field("Kind", html("select", { name: "kind" }, kinds.map((kind) => option(kind)))),
  field("Store", html("select", { name: "store" },
    option("repo", "This repo"), option("private", "Private"), pools.map((pool) => option(pool, `Pool ${pool}`)))),
];

function request(form, memory) {
  const { body, key, kind, store, tags, importance } = Object.fromEntries(new FormData(form));
  const attributes = {};
  // Only what was touched is sent, so that the rest keeps its spelling.
  const touched = (name) => form.elements[name].value !== form.elements[name].defaultValue;
  if (touched("importance")) attributes["mem.importance"] = Number(importance);
  if (touched("tags")) {
    const list = tags.split(",").map((tag) => tag.trim()).filter(Boolean);
    attributes["mem.tags"] = list.length ? list : null;
  }
  if (memory) return { body, attributes, id: memory.id, expected_version: memory.record.version ?? 1 };
  const pool = ["repo", "private"].includes(store) ? null : store;
  return { body, attributes, symptom: form.elements.symptoms.value.split("\n"), kind, pool, key: key.trim() || null, private: store === "private" };
}

const report = ({ outcome, record, conflicts, masked }) =>
  [
    `${OUTCOMES[outcome]} ${record.key}.`,
    conflicts.length && `It conflicts with ${plural(conflicts.length, "memory", "memories")}: see Review.`,
    masked.length && `Masked: ${masked.join(", ")}.`,
  ].filter(Boolean).join(" ");

function formFor(memory, state, initial) {
  const refusal = html("p", { class: "banner failed", role: "alert", hidden: true });
  const save = html("button", { class: "primary" }, "Save");
  async function onsubmit(event) {
    event.preventDefault();
    if (save.disabled) return;
    save.disabled = true;
    try {
      const written = await post("api/write", request(form, memory));
      dialog.close();
      toast(report(written));
    } catch (error) {
      Object.assign(refusal, { textContent: error.message, hidden: false });
      save.disabled = false;
    }
  }
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = html("form", { onsubmit, onkeydown },
    html("h2", {}, memory ? `Edit ${memory.name}` : "New memory"),
    field("Text", html("textarea", { name: "body", rows: 8, required: true, autofocus: true }, memory?.record.body ?? initial.body)),
    !memory && field("Symptoms", html("textarea", { name: "symptoms", rows: 2 }, initial.symptoms?.join("\n"))),
    !memory && html("div", { class: "fields" }, placeFields(state)),
    html("div", { class: "fields" },
      field("Tags", html("input", { name: "tags", value: memory?.tags.join(", "), placeholder: "Separated by commas" })),
      field("Importance", html("input", {
        name: "importance", type: "number", min: 0, max: 1, step: "any", required: true, value: memory?.importance ?? 0.5,
      }))),
    refusal,
    html("div", { class: "buttons" }, save, html("button", { type: "button", onclick: () => dialog.close() }, "Cancel")));
  return form;
}

/** Edit a memory, or with no `id` start a new one from initial values: `openEditor({ body, symptoms: [...] })`. */
export const openEditor = (initial = {}) =>
  attempt(async () => {
    const memory = initial.id ? initial : null;
    const state = memory ? null : await get("dashboard/state");
    if (dialog.open) return;
    redraw(dialog, formFor(memory, state, initial));
    dialog.showModal();
  });
