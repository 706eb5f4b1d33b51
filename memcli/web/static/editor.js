// The form that writes a memory, or corrects one.
// A draft is {slot, name, id, seen, fields, place}: `seen` has the fields as they were when it was begun.
import { archive, rest } from "./actions.js";
import { get, post } from "./api.js";
import { html, redraw } from "./dom.js";
import { draftIn, dropDraft, keepDraft } from "./drafts.js";
import { compared, plural, versus } from "./parts.js";
import { attempt, toast } from "./toast.js";

const dialog = document.querySelector("#editor");
const OUTCOMES = { created: "Stored", updated: "Updated", superseded: "Replaced", duplicate: "Already stored as" };
const LABELS = { body: "Text", symptoms: "Symptoms", paths: "Paths", tags: "Tags", importance: "Importance" };
const BLANK = { body: "", symptoms: "", paths: "", tags: "", importance: "0.5" };
let current = null;

const field = (label, control) => html("label", {}, html("span", {}, label), control);
const input = (tag, name, attributes) => field(LABELS[name], html(tag, { name, ...attributes }));
const option = (value, label = value) => html("option", { value }, label);
const warning = (text) => html("p", { class: "banner notices", role: "alert" }, text);

const placeFields = ({ kinds, pools }) =>
  html("div", { class: "fields" },
    field("Key", html("input", { name: "key", placeholder: "Made from the text" })),
    field("Kind", html("select", { name: "kind" }, kinds.map((kind) => option(kind)))),
    field("Store", html("select", { name: "store" },
      option("repo", "This repo"), option("private", "Private"), pools.map((pool) => option(pool, `Pool ${pool}`)))));

const report = ({ outcome, record, conflicts, masked, notices }) =>
  [
    `${OUTCOMES[outcome]} ${record.key}.`,
    conflicts.length && `It conflicts with ${plural(conflicts.length, "memory", "memories")}.`,
    masked.length && `Masked: ${masked.join(", ")}.`,
    ...notices,
  ].filter(Boolean).join(" ");

function undoOf({ outcome, record: { id }, fields, before }) {
  if (outcome === "created") return () => archive(id);
  if (outcome === "duplicate" || !before) return undefined;
  return async () => {
    const { question } = await post("dashboard/correct", { id, seen: fields, draft: before });
    if (question) throw new Error("It has changed again since, so nothing was undone.");
  };
}

function formFor(draft, choices) {
  const clash = html("div", { class: "clash" });
  const save = html("button", { class: "primary" }, "Save");
  let replacing = [];
  let isSaving = false;

  function fill() {
    for (const [name, value] of Object.entries({ ...draft.fields, ...draft.place })) form.elements[name].value = value;
  }

  function oninput({ target: { name, value } }) {
    (name in LABELS ? draft.fields : draft.place)[name] = value;
    if (!(name in LABELS)) ask("Save");
    keepDraft(draft);
  }

  function ask(answer, ...question) {
    replacing = [];
    save.textContent = answer;
    redraw(clash, question);
    if (question.length) save.scrollIntoView({ block: "nearest" });
  }

  // What a question shows counts as seen only in this form, so a draft that is put aside is asked about again.
  let { seen } = draft;
  const QUESTIONS = {
    overtaken({ stored, differences }) {
      seen = stored;
      const untouched = Object.keys(stored).filter((name) => draft.fields[name] === draft.seen[name]);
      for (const name of untouched) draft.fields[name] = draft.seen[name] = stored[name];
      fill();
      keepDraft(draft);
      ask("Save mine", warning("This memory was changed while you were editing it. Nothing is saved yet."),
        Object.entries(differences).map(([name, [theirs, mine]]) =>
          versus([`${LABELS[name]} as stored now`, compared(theirs)], ["Your draft", compared(mine)])));
    },
    "key in use"({ key, difference, holders }) {
      ask("Save under this key", warning(`The key ${key} is in use. Choose another, or save this to be read in its place.`),
        versus(...holders.map((holder) => ["Stored now", compared(holder.difference)]), ["Your draft", compared(difference)]));
      replacing = holders.map(({ id }) => id);
    },
    gone() {
      Object.assign(draft, { id: null, place: {} });
      keepDraft(draft);
      return show(draft, warning("This memory was archived, replaced or removed meanwhile. You can save your draft as a new one."));
    },
  };

  async function onsubmit(event) {
    event.preventDefault();
    if (isSaving || save.ariaDisabled === "true") return;
    isSaving = true;
    const { id, fields, place } = draft;
    const sent = JSON.stringify(fields);
    try {
      const reply = await (id
        ? post("dashboard/correct", { id, seen, draft: fields })
        : post("dashboard/create", { draft: fields, place, replacing }));
      if (reply.question) {
        rest([save]); // or a double click would answer it
        return await QUESTIONS[reply.question](reply);
      }
      if (sent === JSON.stringify(draft.fields)) dropDraft(draft);
      if (current === draft) close();
      toast(report(reply), { undo: undoOf(reply) });
    } catch (error) {
      redraw(clash, html("p", { class: "banner failed", role: "alert" }, error.message), [...clash.querySelectorAll(".versus")]);
    } finally {
      isSaving = false;
    }
  }

  function discard() {
    const hadDraft = draftIn(draft.slot);
    dropDraft(draft);
    close();
    async function undo() {
      keepDraft(draft);
      await show(draft);
    }
    if (hadDraft) toast("Draft discarded.", { undo });
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) form.requestSubmit();
  }

  const form = html("form", { onsubmit, onkeydown, oninput },
    html("h2", {}, draft.id ? `Edit ${draft.name}` : "New memory"),
    input("textarea", "body", { rows: 8, required: true, autofocus: true }),
    html("div", { class: "fields" },
      input("textarea", "symptoms", { rows: 2, placeholder: "Errors that bring it back, one a line" }),
      input("textarea", "paths", { rows: 2, placeholder: "Files, folders or globs, one a line" })),
    choices && placeFields(choices),
    html("div", { class: "fields" },
      input("input", "tags", { placeholder: "Separated by commas" }),
      input("input", "importance", { type: "number", min: 0, max: 1, step: "any", required: true })),
    clash,
    html("div", { class: "buttons" }, save,
      html("button", { type: "button", onclick: putAside }, "Close"),
      html("button", { type: "button", onclick: discard }, "Discard")));
  fill();
  for (const { name, value } of form.querySelectorAll("select")) draft.place[name] = value;
  return form;
}

function close() {
  current = null;
  dialog.close();
}

function putAside() {
  const isKept = current && draftIn(current.slot);
  close();
  if (isKept) toast("Your draft is kept. Open the editor again, or find it on the Memories page.");
}

async function show(draft, note) {
  const form = formFor(draft, draft.id ? null : await get("dashboard/places"));
  if (note) form.querySelector(".clash").append(note);
  current = draft;
  redraw(dialog, form);
  dialog.showModal();
  form.elements.body.focus();
}

function begun({ id, name, fields, body = "", symptoms = [], paths = [], tags = [], key, kind, store }) {
  if (id) return { slot: id, id, name, seen: { ...fields }, fields: { ...fields } };
  const given = { body, symptoms: symptoms.join("\n"), paths: paths.join("\n"), tags: tags.join(", ") };
  const place = Object.fromEntries(Object.entries({ key, kind, store }).filter(([, value]) => value));
  return { slot: JSON.stringify([given, place]), fields: { ...BLANK, ...given }, place };
}

export const resumeDraft = (draft) => attempt(() => dialog.open || show(structuredClone(draft)));

/** Edit a memory, or with no `id` start a new one from initial values: `openEditor({ body, symptoms: [...] })`. */
export const openEditor = (initial = {}) =>
  attempt(async () => {
    const draft = begun(initial.id && !initial.fields ? await get("dashboard/memory", { id: initial.id }) : initial);
    await resumeDraft(draftIn(draft.slot) ?? draft);
  });

dialog.addEventListener("cancel", putAside);
