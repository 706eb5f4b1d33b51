// Repeated failures by week, as pairs of bars. It is laid out by CSS, so its text keeps its size on a phone.
import { html } from "./dom.js";
import { number, plural } from "./parts.js";

const SERIES = { without: "With no lesson", with_lesson: "With a lesson" };
const day = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export function weeksPlot(weeks) {
  const names = Object.keys(SERIES);
  const most = Math.max(...weeks.flatMap((week) => names.map((name) => week[name])));
  if (!most) return null;
  function bar(week, name) {
    const element = html("span", { class: `bar ${name}` }, week[name] > 0 && html("span", {}, number(week[name])));
    element.style.height = `${(100 * week[name]) / most}%`;
    return element;
  }
  function column(week) {
    const monday = day.format(new Date(week.week));
    const label = `Week of ${monday}: ${plural(week.without, "repeat")} with no lesson, ${number(week.with_lesson)} with one`;
    return html("div", { class: "week", role: "img", "aria-label": label, title: label },
      html("div", { class: "bars" }, names.map((name) => bar(week, name))), html("span", { class: "monday" }, monday));
  }
  return html("figure", { class: "panel" },
    html("figcaption", {}, html("h2", {}, "Repeated failures by week"),
      html("p", { class: "muted" }, "Each is a conversation that met an error which an earlier one had met. A lesson counts from when it was written.")),
    html("div", { class: "weeks" }, weeks.map(column)),
    html("div", { class: "legend" }, names.map((name) => html("span", { class: `kind ${name}` }, SERIES[name]))));
}
