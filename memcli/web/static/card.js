// A memory in brief.
import { openDetail } from "./detail.js";
import { html } from "./dom.js";
import { ago, badges, compared, kindLabel, markdown, strengthBar, symptoms } from "./parts.js";

export const memoryLink = ({ id, name }) =>
  html("button", { class: "link", "data-focus": `open ${id}`, onclick: () => openDetail(id) }, name);

export const card = (memory, buttons) =>
  html("article", { class: "card" },
    html("header", {}, kindLabel(memory.kind), badges(memory)),
    html("h2", {}, memoryLink(memory)),
    memory.difference ? compared(memory.difference) : markdown(memory.html),
    symptoms(memory),
    strengthBar(memory),
    html("footer", {},
      html("span", { class: "byline" },
        memory.place ?? [memory.writer, " · ", memory.written ? ago(memory.written * 1000) : "imported"]),
      buttons));
