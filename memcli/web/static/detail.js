// The drawer with one memory: its text, strength and history.
import { confirmButton, usualButtons } from "./actions.js";
import { get } from "./api.js";
import { curve } from "./curve.js";
import { html, redraw } from "./dom.js";
import { openEditor } from "./editor.js";
import { actorName, ago, badges, kindLabel, prose, strengthBar, symptoms } from "./parts.js";
import { linkTo } from "./route.js";
import { attempt } from "./toast.js";

const drawer = document.querySelector("#detail");
let shownId = null;

drawer.addEventListener("click", (event) => event.target === drawer && drawer.close());

function facts({ record, writer, tags, paths, importance }) {
  const rows = {
    Key: record.key,
    Writer: writer,
    Level: record.address.level,
    Importance: String(importance),
    Tags: tags.join(", "),
    Paths: paths.join(", "),
    Expires: record.lifecycle.expires_at && ago(record.lifecycle.expires_at),
  };
  return html("dl", {}, Object.entries(rows).map(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : null)));
}

function step({ change, actor, time, record, operation }, at, steps) {
  const isNewText = record?.body !== steps[at + 1]?.record?.body;
  const verb = { pin: "pin changed", confirm: "confirmed" }[operation] ?? change;
  return html("li", {},
    html("strong", {}, verb),
    html("span", { class: "muted" }, actor ? [` by ${actorName(actor)} · `, ago(time)] : " outside the log"),
    record && isNewText && prose(record.body.trim()));
}

function contents(memory) {
  const close = () => drawer.close();
  return html("div", { class: "drawer" },
    html("header", {}, kindLabel(memory.kind), badges(memory),
      html("button", { class: "close", "data-focus": "close", onclick: close }, "Close")),
    html("h2", {}, memory.name),
    prose(memory.record.body.trim()),
    symptoms(memory),
    memory.stale.map((place) => html("p", { class: "banner notices" }, "The cited code has changed: ", html("code", {}, place))),
    html("div", { class: "buttons" },
      memory.editable && html("button", { "data-focus": "edit", onclick: () => openEditor(memory) }, "Edit"),
      memory.state === "live" && memory.stale.length > 0 && confirmButton(memory),
      usualButtons(memory),
      memory.state === "live" &&
        html("a", { class: "button", href: linkTo("graph", { centre: memory.id }), onclick: close }, "Show in graph")),
    facts(memory),
    html("h3", {}, "Strength"), strengthBar(memory), curve(memory),
    html("h3", {}, "History"), html("ol", { class: "history" }, memory.history.map(step)));
}

async function load(id) {
  const memory = await get("dashboard/memory", { id });
  if (id === shownId) redraw(drawer.firstElementChild, contents(memory));
}

export const openDetail = (id) =>
  attempt(async () => {
    shownId = id;
    await load(id);
    if (!drawer.open) drawer.showModal();
  });

export const refreshDetail = () => drawer.open && attempt(() => load(shownId));
