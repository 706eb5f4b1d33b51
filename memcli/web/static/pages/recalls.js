// What agents were reminded of in this clone, and whether failures came back.
import { get } from "../api.js";
import { memoryLink } from "../card.js";
import { html, redraw } from "../dom.js";
import { ago, badge, empty, heading, number, table } from "../parts.js";
import { weeksPlot } from "../weeks.js";

const lessonRow = ({ id, key, count, last, occasions, about }) => [
  memoryLink({ id, key, name: key }),
  number(count),
  html("div", { class: "names" }, Object.entries(occasions).map(([name, times]) => badge(`${name} ${number(times)}`))),
  about.map((text) => html("div", {}, html("code", {}, text))),
  ago(last * 1000),
];

export const recalls = (main) => ({
  load: () => get("dashboard/recalls"),
  draw: ({ lessons, weeks }) =>
    redraw(main,
      heading("Recalls", "The lessons that agents were given in this clone. This stays on your machine."),
      weeksPlot(weeks),
      lessons.length
        ? table(["Lesson", "Times", "On", "For", "Last"], lessons.map(lessonRow))
        : empty("Nothing recalled yet", "An agent gets a lesson when a prompt, an error or a file calls for it.")),
});
