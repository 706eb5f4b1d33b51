// What needs a person's decision, each with its action.
import { archiveButton, confirmButton, differButton, repeatButton } from "../actions.js";
import { get } from "../api.js";
import { card } from "../card.js";
import { html, redraw } from "../dom.js";
import { badge, empty, heading, pager, plural } from "../parts.js";

const PROBLEMS = {
  stale: ["notices", "The code that it cites has changed."],
  conflict: ["failed", "These may contradict each other."],
  duplicate: ["accent", "These say the same."],
  similar: ["", "These may say the same."],
};

const staleSides = (memory) => [
  card(memory, [confirmButton(memory), archiveButton(memory)]),
  html("div", { class: "reasons" },
    html("h3", {}, "Changed since"),
    memory.stale.map((place) => html("p", {}, html("code", {}, place))),
    html("p", { class: "muted" }, "If the memory still holds, confirming ties it to the code as it is now.")),
];

/** Of two, keeping one archives the other. One rule of a section is changed in its file. */
function choice(problem, memory, memories) {
  const other = memories.find((one) => one.id !== memory.id);
  if (memories.length === 2 && !memories.some(({ is_part }) => is_part)) return repeatButton(other, memory);
  if (memory.is_part) return false;
  return problem === "duplicate" ? repeatButton(memory, other, "Archive") : archiveButton(memory);
}

function item({ problem, memories, may_differ: mayDiffer }) {
  const [tone, explanation] = PROBLEMS[problem];
  const sides = problem === "stale"
    ? staleSides(memories[0])
    : memories.map((memory) => card(memory, choice(problem, memory, memories)));
  return html("section", { class: "problem", "aria-label": problem },
    html("p", {}, badge(problem, tone), explanation, mayDiffer && differButton(memories)),
    html("div", { class: "sides" }, sides));
}

export function review(main) {
  main.append(heading("Review", "Comparing the memories…"));
  const draw = (page) =>
    redraw(main,
      heading("Review", `${plural(page.total, "thing")} to decide.`),
      page.total ? page.results.map(item) : empty("Nothing to review", "No repeats, conflicts or stale memories."),
      pager(page));
  return { load: (inputs) => get("dashboard/review", inputs), draw };
}
