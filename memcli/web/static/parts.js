// Small pieces that several pages show.
import { html } from "./dom.js";
import { adjust } from "./route.js";

const UNITS = [["year", 31536000], ["month", 2592000], ["day", 86400], ["hour", 3600], ["minute", 60]];
const relative = new Intl.RelativeTimeFormat("en");

export const number = (count) => count.toLocaleString("en");
export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const actorName = (actor) => actor.agent ?? actor.person ?? "";
export const kindLabel = (kind) => html("span", { class: "kind", "data-kind": kind }, kind);
export const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);
export const empty = (title, hint) => html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, hint));
export const heading = (title, hint, ...controls) =>
  html("div", { class: "heading" }, html("div", {}, html("h1", {}, title), html("p", {}, hint)), controls);

export function ago(when) {
  const date = new Date(when);
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  const text = unit ? relative.format(Math.round(seconds / size), unit) : "just now";
  return html("time", { datetime: date.toISOString(), title: date.toLocaleString() }, text);
}

export const prose = (text) => html("p", { class: "prose" }, text);

/** Only for the server's `html` fields, in which a memory's own HTML is escaped. */
export const markdown = (rendered) => Object.assign(html("div", { class: "markdown" }), { innerHTML: rendered });

/** A text as written, with what sets it apart from another marked. */
export const compared = (runs) =>
  html("p", { class: "prose compared" }, runs.map(({ text, differs }) => (differs ? html("mark", {}, text) : text)));

/** Texts side by side, each under its title. */
export const versus = (...sides) =>
  html("div", { class: "versus" }, sides.map(([title, text]) => html("section", { "aria-label": title }, html("h3", {}, title), text)));

export const symptoms = (memory) =>
  memory.symptoms.map((symptom) => html("p", { class: "prose muted" }, "Symptom: ", html("code", {}, symptom)));

export const badges = (memory) => [
  memory.pinned && badge("pinned", "accent"),
  memory.stale.length > 0 && badge("stale", "notices"),
  memory.state !== "live" && badge(memory.state),
  memory.store !== "repo" && badge(memory.store === "private" ? "private" : `pool ${memory.store}`),
];

export const strengthBar = ({ strength, band }) =>
  html("div", { class: "strength", "data-band": band, title: `Strength: ${band}` },
    html("progress", { value: strength, "aria-label": `Strength, ${band}` }), percent(strength));

export function pager({ total, offset, page_size: size }) {
  if (total <= size) return null;
  const turn = (label, to) =>
    html("button", {
      disabled: to < 0 || to >= total,
      "data-focus": label,
      onclick: () => {
        adjust({ offset: to });
        scrollTo(0, 0);
      },
    }, label);
  const range = `${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}`;
  return html("div", { class: "pager" }, turn("Previous", offset - size), range, turn("Next", offset + size));
}

export const table = (columns, rows) =>
  html("div", { class: "sheet" }, html("table", {},
    html("thead", {}, html("tr", {}, columns.map((name) => html("th", { scope: "col" }, name)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))))));
