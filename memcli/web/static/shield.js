// A change moves the next item's button under the pointer, so for a moment that spot takes no click.
import { html } from "./dom.js";

const SHIELDED_MS = 600;
let lastClick = null;

addEventListener("click", (event) => (lastClick = event.detail ? event : null), { capture: true });

/** Cover the spot of the last click while the page is drawn anew, and a little longer. */
export async function shielded(drawing) {
  const layers = lastClick ? [document.body, ...document.querySelectorAll("dialog[open]")] : [];
  const shields = layers.map((layer) => {
    const shield = html("div", { class: "shield", onmousedown: (event) => event.preventDefault() });
    Object.assign(shield.style, { left: `${lastClick.clientX}px`, top: `${lastClick.clientY}px` });
    return layer.appendChild(shield);
  });
  await drawing;
  setTimeout(() => shields.forEach((shield) => shield.remove()), SHIELDED_MS);
}
