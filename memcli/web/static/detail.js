// The drawer with one memory: its text, strength and history.
import { usualButtons } from "./actions.js";
import { get } from "./api.js";
import { curve } from "./curve.js";
import { html, redraw } from "./dom.js";
import { openEditor } from "./editor.js";
import { actorName, ago, badges, kindLabel, markdown, plural, prose, strengthBar } from "./parts.js";
import { linkTo, linkToMemory, route } from "./route.js";

const drawer = document.querySelector("#detail");
let shownId = null;

const close = () => location.assign(linkToMemory(""));
const closeButton = () => html("button", { class: "close", "data-focus": "close", onclick: close }, "Close");

const failure = (error) =>
  html("div", { class: "drawer" }, html("header", {}, closeButton()), html("p", { class: "banner failed", role: "alert" }, error.message));

const codes = (texts) => texts.length > 0 && html("ul", {}, texts.map((text) => html("li", {}, html("code", {}, text))));

function facts({ record, writer, tags, symptoms, paths, home, importance }) {
  const rows = {
    Symptoms: codes(symptoms),
    Paths: codes(paths),
    "Lives in": html("code", {}, home),
    Key: record.key,
    Writer: writer,
    Level: record.address.level,
    Importance: String(importance),
    Tags: tags.join(", "),
    Expires: record.lifecycle.expires_at && ago(record.lifecycle.expires_at),
  };
  return html("dl", {}, Object.entries(rows).map(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : null)));
}

function recalled({ count, latest }) {
  if (!count) return html("p", { class: "muted" }, "No agent has been given it in this clone.");
  const row = ({ time, occasion, about }) =>
    html("li", {}, ago(time * 1000), html("span", { class: "muted" }, ` · ${occasion} `), html("code", {}, about));
  return [html("p", {}, `${plural(count, "time")} in this clone.`), html("ul", { class: "recalled" }, latest.map(row))];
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
  return html("div", { class: "drawer" },
    html("header", {}, kindLabel(memory.kind), badges(memory), closeButton()),
    html("h2", {}, memory.name),
    markdown(memory.html),
    memory.stale.map((place) => html("p", { class: "banner notices" }, "Changed since it was written: ", html("code", {}, place))),
    html("div", { class: "buttons" },
      memory.actions.includes("edit") && html("button", { "data-focus": "edit", onclick: () => openEditor(memory) }, "Edit"),
      usualButtons(memory),
      memory.state === "live" &&
        html("a", { class: "button", href: linkTo("graph", { centre: memory.id }) }, "Show in graph")),
    memory.obstacles.map((obstacle) => html("p", { class: "prose muted obstacle" }, obstacle)),
    facts(memory),
    html("h3", {}, "Recalled"), recalled(memory.recalls),
    html("h3", {}, "Strength"), strengthBar(memory), curve(memory),
    html("h3", {}, "History"), html("ol", { class: "history" }, memory.history.map(step)));
}

/** Show the memory that the address names, or none. */
export async function refreshDetail() {
  const { id } = route();
  if (!id) return drawer.close();
  const shown = await get("dashboard/memory", { id }).then(contents, failure);
  if (id !== route().id) return;
  redraw(drawer.firstElementChild, shown);
  if (!drawer.open) drawer.showModal();
  shownId = id;
}

export const openDetail = (id) => location.assign(linkToMemory(id));

drawer.addEventListener("click", (event) => event.target === drawer && close());
drawer.addEventListener("cancel", close);
// The page has been drawn again since the drawer opened, so the browser no longer knows where the keyboard was.
drawer.addEventListener("close", () => {
  if (!document.querySelector("main").contains(document.activeElement)) {
    const opener = document.querySelector(`main [data-focus="${CSS.escape(`open ${shownId}`)}"]`);
    (opener ?? document.querySelector("main [data-focus^=open]"))?.focus({ preventScroll: true });
  }
});
addEventListener("hashchange", refreshDetail);
refreshDetail();
