// The log, and whether it verifies.
import { get } from "../api.js";
import { memoryLink } from "../card.js";
import { html, redraw } from "../dom.js";
import { actorName, ago, badge, heading, pager, plural, table } from "../parts.js";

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
  return [ago(time), badge(operation), names, actorName(actor), source, html("code", { title: hash }, hash.slice(0, 8))];
}

export const audit = (main) => ({
  load: (inputs) => Promise.all([get("dashboard/audit", inputs), get("api/audit/verify")]),
  draw: ([page, verdict]) =>
    redraw(main,
      heading("Audit", "Every change to this repo's memory, latest first."),
      verdictBanner(verdict),
      page.total > 0 && table(["When", "Operation", "Memories", "By", "Through", "Event"], page.results.map(row)),
      pager(page)),
});
