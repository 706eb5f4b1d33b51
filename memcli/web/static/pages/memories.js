// The cards, with search, filters and the count of each band.
import { usualButtons } from "../actions.js";
import { get } from "../api.js";
import { card } from "../card.js";
import { html, redraw } from "../dom.js";
import { drafts } from "../drafts.js";
import { resumeDraft } from "../editor.js";
import { empty, number, pager } from "../parts.js";
import { adjust } from "../route.js";

const FILTERS = { kind: ["Kind", "All kinds"], writer: ["Writer", "All writers"], store: ["Pool", "All stores and pools"] };
const STORE_NAMES = new Map([["repo", "This repo"], ["private", "Private"]]);
const TYPING_PAUSE_MS = 180;

const tile = (band, count, isChosen) =>
  html("button", {
    class: "tile", "data-band": band, "data-focus": band, "aria-pressed": String(isChosen),
    onclick: () => adjust({ band: isChosen ? "" : band }),
  }, html("strong", {}, number(count)), " ", html("span", {}, band));

function offer(select, values, chosen = "") {
  const label = (value) => (select.name === "store" ? (STORE_NAMES.get(value) ?? `Pool ${value}`) : value);
  const options = [...new Set(["", ...values, chosen])];
  // Replacing the options would close a list that is open.
  if (options.join("\n") !== [...select.options].map((option) => option.value).join("\n")) {
    redraw(select, options.map((value) => html("option", { value }, value ? label(value) : FILTERS[select.name][1])));
  }
  select.value = chosen;
}

const draftRow = (draft) =>
  html("p", { class: "banner accent" },
    html("span", {}, "Unsaved draft: ", draft.name ?? (draft.fields.body || draft.fields.symptoms).slice(0, 80)),
    html("button", { "data-focus": `draft ${draft.slot}`, onclick: () => resumeDraft(draft) }, "Continue"));

const unsaved = html("div", { class: "drafts" }, drafts().map(draftRow));
addEventListener("draftchange", () => redraw(unsaved, drafts().map(draftRow)));

export function memories(main) {
  let typing;
  const search = html("input", {
    type: "search", placeholder: "Search memories", "aria-label": "Search", "aria-keyshortcuts": "/",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(() => search.isConnected && adjust({ query: search.value }, { replace: true }), TYPING_PAUSE_MS);
    },
  });
  const selects = Object.entries(FILTERS).map(([name, [label]]) =>
    html("select", { name, "aria-label": label, onchange: (event) => adjust({ [name]: event.target.value }) }));
  const [tiles, results] = [html("div", { class: "tiles" }), html("div")];
  main.append(unsaved, tiles, html("div", { class: "toolbar", role: "search" }, search, selects), results);

  function draw(page, inputs, { facets }) {
    if (document.activeElement !== search) search.value = inputs.query ?? "";
    for (const select of selects) offer(select, facets[select.name], inputs[select.name]);
    redraw(tiles, Object.entries(page.counts).map(([band, count]) => tile(band, count, inputs.band === band)));
    const nothing = facets.kind.length
      ? empty("No memory matches", "Try other words, or fewer filters.")
      : empty("No memories yet", "Write one, or bring in your agent files with mem adopt.");
    const cards = page.results.map((memory) => card(memory, usualButtons(memory)));
    redraw(results, page.total ? html("div", { class: "cards" }, cards) : nothing, pager(page));
  }
  return { load: (inputs) => get("dashboard/memories", inputs), draw };
}
