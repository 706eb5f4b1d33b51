// The log, and whether it verifies.
import { get } from "../api.js";
import { memoryLink } from "../card.js";
import { html, redraw } from "../dom.js";
import { actorName, ago, badge, empty, heading, pager, plural, table } from "../parts.js";
import { adjust } from "../route.js";

const VERDICTS = { verified: "Verified", notices: "Verified, with notices", failed: "Failed" };
const MOST_PROBLEMS = 20;

const verdictBanner = ({ verdict, events, problems }) =>
  html("div", { class: `banner ${verdict}` },
    html("strong", {}, VERDICTS[verdict]), ` · ${plural(events, "event")} checked`,
    problems.length > 0 && html("ul", {},
      problems.slice(0, MOST_PROBLEMS).map(({ path, message }) => html("li", {}, html("code", {}, path), " ", message)),
      problems.length > MOST_PROBLEMS && html("li", {}, `mem audit verify lists all ${problems.length}.`)));

function row({ time, operation, actor, source, memories, touched, hash }) {
  const unnamed = touched - memories.length;
  const rest = memories.length ? `and ${unnamed} more` : plural(unnamed, "memory", "memories");
  const names = html("div", { class: "names" }, memories.map(memoryLink), unnamed > 0 && html("span", { class: "muted" }, rest));
  return [ago(time), badge(operation), names, actorName(actor), source, hash && html("code", { title: hash }, hash.slice(0, 8))];
}

function offer(select, everything, values, chosen = "") {
  const options = [...new Set(["", ...values, chosen])];
  // Replacing the options would close a list that is open.
  if (String(options) !== String([...select.options].map(({ value }) => value))) {
    redraw(select, options.map((value) => html("option", { value }, value || everything)));
  }
  select.value = chosen;
}

export function audit(main) {
  const control = (tag, name, attributes) =>
    html(tag, { name, ...attributes, onchange: ({ target }) => adjust({ [name]: target.value.trim() }, { replace: true }) });
  const [actor, operation] = [control("select", "actor"), control("select", "operation")];
  const typed = {
    Memory: control("input", "record", { type: "search", placeholder: "A key or an id" }),
    Since: control("input", "since", { type: "date" }),
    Until: control("input", "until", { type: "date" }),
  };
  const filters = Object.entries({ By: actor, Operation: operation, ...typed })
    .map(([label, one]) => html("label", {}, html("span", {}, label), one));
  const [banner, events] = [html("div"), html("div")];
  main.append(heading("Audit", "Every change to this repo's memory, latest first."), banner,
    html("div", { class: "fields", role: "search" }, filters), events);

  function draw(page, inputs) {
    offer(actor, "Anyone", page.actors, inputs.actor);
    offer(operation, "All changes", page.operations, inputs.operation);
    for (const input of Object.values(typed)) if (input !== document.activeElement) input.value = inputs[input.name] ?? "";
    redraw(banner, verdictBanner(page.verdict));
    redraw(events,
      page.total
        ? table(["When", "Operation", "Memories", "By", "Through", "Event"], page.results.map(row))
        : empty("No events", page.verdict.events ? "None passes these filters." : "Nothing has been changed yet."),
      pager(page));
  }
  return { load: (inputs) => get("dashboard/audit", inputs), draw };
}
