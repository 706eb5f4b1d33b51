// What needs a person's decision, costliest first. The server says which choices each one has, and carries them out.
import { button } from "../actions.js";
import { get, post } from "../api.js";
import { card } from "../card.js";
import { html, redraw } from "../dom.js";
import { openEditor } from "../editor.js";
import { ago, badge, compared, empty, heading, number, pager, plural, symptoms, versus } from "../parts.js";
import { adjust } from "../route.js";
import { toast } from "../toast.js";

const PROBLEMS = {
  failure: ["Failures", "failed", "This keeps coming back, and has no lesson."],
  proposal: ["Proposals", "accent", "Worth remembering?"],
  conflict: ["Conflicts", "failed", "These may contradict each other."],
  parted: ["Parted copies", "notices", "A rule was changed in one file, and not in its copy."],
  stale: ["Stale", "notices", "The repo has changed under this."],
  duplicate: ["Copies", "accent", "These say the same."],
  similar: ["Alike", "", "These may say the same."],
};
const fields = new Map(); // by decision, so that what was typed outlasts a redraw and a visit to another page

function fieldOf({ id, problem, text }) {
  if (!fields.has(id)) {
    const [label, placeholder] = problem === "proposal" ? ["Lesson", "No cure is known yet. What gets past it?"] : ["Line"];
    const slot = `decision ${id}`; // in the tab's storage, which outlasts a reload
    const oninput = ({ target }) => sessionStorage.setItem(slot, target.value);
    const attributes = { "aria-label": label, placeholder, rows: 1, "data-focus": `text ${id}`, oninput };
    fields.set(id, html("textarea", attributes, sessionStorage.getItem(slot) ?? text));
  }
  return fields.get(id);
}

function choiceButton(decision, { name, label, takes_text: takesText }) {
  async function decide() {
    const text = takesText ? fieldOf(decision).value : null;
    const { done, undo: ticket } = await post("dashboard/decide", { id: decision.id, choice: name, text });
    toast(done, { undo: () => post("dashboard/undo", { ticket }) });
  }
  return button(label, `${name} ${decision.id}`, decide);
}

function evidence(decision) {
  const { reasons = [], lines = [], origin, last, text, command } = decision;
  const parts = [
    reasons.map((reason) => html("p", { class: "prose reason" }, reason)),
    decision.symptoms ? symptoms(decision) : [],
    command && !text ? html("p", { class: "prose muted" }, "After ", html("code", {}, command)) : [],
    lines.map((line) => html("p", { class: "prose muted" }, line.place, text == null && [" ", html("code", {}, line.text)])),
    text == null ? [] : fieldOf(decision),
    origin ? html("p", { class: "muted" }, `From ${origin}`) : [],
    last ? html("p", { class: "muted" }, "Last met ", ago(last * 1000)) : [],
  ].flat();
  return parts.length > 0 && html("div", { class: "evidence" }, parts);
}

function item(decision) {
  const { id, problem, conversations, memories, copies, choices } = decision;
  const [, tone, explanation] = PROBLEMS[problem];
  const buttons = (side) => choices.filter((choice) => choice.side === side).map((choice) => choiceButton(decision, choice));
  const teach = problem === "failure" && html("button", {
    "data-focus": `teach ${id}`, onclick: () => openEditor({ symptoms: decision.symptoms }),
  }, "Write the lesson");
  return html("section", { class: "problem", "aria-label": problem, tabindex: -1, "data-focus": id },
    html("header", {}, badge(problem, tone), html("span", {}, explanation),
      conversations > 1 && html("strong", {}, plural(conversations, "conversation"))),
    evidence(decision),
    copies && versus(...copies.map(({ title, difference }) => [title, compared(difference)])),
    memories.length > 0 && html("div", { class: "sides" }, memories.map((memory, side) => card(memory, buttons(side)))),
    html("div", { class: "buttons" }, teach, buttons(null)));
}

function kinds(counts, chosen) {
  const present = Object.entries(counts).filter(([problem, count]) => count || problem === chosen);
  return (present.length > 1 || Boolean(chosen)) && html("div", { class: "toolbar kinds" }, present.map(([problem, count]) =>
    html("button", {
      "aria-pressed": String(problem === chosen), "data-focus": problem,
      onclick: () => adjust({ problem: problem === chosen ? "" : problem }),
    }, `${PROBLEMS[problem][0]} `, html("strong", {}, number(count)))));
}

export function review(main) {
  main.append(heading("Review", "Comparing the memories…"));
  const items = () => [...main.querySelectorAll(".problem")];

  function draw(page, inputs) {
    const all = Object.values(page.counts).reduce((sum, count) => sum + count);
    const active = document.activeElement;
    const place = items().findIndex((one) => one.contains(active));
    redraw(main,
      heading("Review", `${plural(all, "thing")} to decide, the costliest first.`),
      kinds(page.counts, inputs.problem),
      page.total
        ? page.results.map(item)
        : empty("Nothing to review", all ? "Nothing of this kind is left." : "No failure, proposal, conflict, stale reference or repeat is waiting."),
      pager(page));
    if (place < 0) return;
    // The keyboard goes to the next decision and not to a button of it, so that a second Enter decides nothing.
    const same = main.querySelector(`[data-focus="${CSS.escape(active.dataset.focus)}"]`);
    (same ?? items()[place] ?? items().at(-1))?.focus({ preventScroll: true });
  }
  return { load: (inputs) => get("dashboard/review", inputs), draw };
}
