// Short messages about what an action did. One that can be undone stays until the next, and `u` undoes it.
import { html } from "./dom.js";

const SHOWN_MS = 7000;
let shown = null;

/** An open dialog covers the rest of the page and makes it inert, so the toast goes into the top one. */
function place() {
  const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (shown && shown.parentElement !== top) top.append(shown);
}

function dismiss() {
  shown?.remove();
  shown = null;
}

export function toast(message, { failed = false, undo } = {}) {
  dismiss();
  function onclick() {
    dismiss();
    attempt(undo, "Undone.");
  }
  const box = html("div", { class: failed ? "toast failed" : "toast", role: failed ? "alert" : "status" },
    html("span", {}, message),
    undo && html("button", { class: "undo", "aria-keyshortcuts": "u", onclick }, "Undo", html("kbd", { "aria-hidden": "true" }, "u")),
    (undo || failed) && html("button", { "aria-label": "Dismiss", onclick: dismiss }, "×"));
  shown = box;
  place();
  if (!undo && !failed) setTimeout(() => shown === box && dismiss(), SHOWN_MS);
}

/** Run an action and say how it went. `undo` gets its result. An action that gives `false` was called off. */
export async function attempt(action, done, undo) {
  try {
    const result = await action();
    if (done && result !== false) toast(done, { undo: undo && (() => undo(result)) });
  } catch (error) {
    toast(error.message, { failed: true });
  }
}

new MutationObserver(place).observe(document.body, { subtree: true, attributeFilter: ["open"] });

addEventListener("keydown", (event) => {
  if (event.key !== "u" || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!event.target.matches("input, textarea, select")) shown?.querySelector(".undo")?.click();
});
