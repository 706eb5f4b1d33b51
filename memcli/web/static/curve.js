// A memory's decay curve.
import { html, svg } from "./dom.js";
import { percent, plural } from "./parts.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 170, 40, 508, 10, 146];

function forecast({ decay, pinned, state }) {
  if (state !== "live") return `It is ${state}.`;
  if (pinned) return "It is pinned, so it is kept however weak it gets.";
  const [day] = decay.points.find(([day, strength]) => day >= 0 && strength < decay.archive_below) ?? [];
  if (day === undefined) return "It stays above the archive line for all of these days.";
  return day ? `Unless recalled, it falls below the archive line in ${plural(day, "active day")}.` : "It is below the archive line.";
}

export function curve(memory) {
  if (memory.symptoms.length) return html("p", { class: "muted" }, "A memory with a symptom does not fade.");
  if (!memory.decay) return html("p", { class: "muted" }, `A memory of kind ${memory.kind} does not fade.`);
  const { points, archive_below: floor } = memory.decay;
  const [first, last] = [points[0][0], points.at(-1)[0]];
  const x = (day) => LEFT + ((day - first) / (last - first)) * (RIGHT - LEFT);
  const y = (strength) => BOTTOM - strength * (BOTTOM - TOP);
  const line = (keep) => points.filter(([day]) => keep(day)).map(([day, strength]) => `${x(day)},${y(strength)}`).join(" ");
  const level = (strength, style) => svg("line", { class: style, x1: LEFT, x2: RIGHT, y1: y(strength), y2: y(strength) });
  const label = (text, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, text);
  const ticks = points.map(([day]) => day).filter((day) => day % 20 === 0);
  return html("figure", {},
    svg("svg", { class: "curve", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Decay curve" },
      [0, 0.5, 1].map((strength) => [level(strength, "grid"), label(percent(strength), LEFT - 6, y(strength) + 4, "end")]),
      ticks.map((day) => label(day ? `${day > 0 ? "+" : ""}${day}` : "now", x(day), HEIGHT - 6, "middle")),
      svg("polygon", { points: `${LEFT},${BOTTOM} ${line(() => true)} ${RIGHT},${BOTTOM}` }),
      level(floor, "floor"),
      label("archive line", RIGHT, y(floor) - 6, "end"),
      svg("polyline", { points: line((day) => day <= 0) }),
      svg("polyline", { class: "ahead", points: line((day) => day >= 0) }),
      svg("circle", { cx: x(0), cy: y(memory.strength), r: 4.5 })),
    html("figcaption", { class: "muted" }, forecast(memory)));
}
