// The buttons that change a memory.
import { post } from "./api.js";
import { html } from "./dom.js";
import { compared, versus } from "./parts.js";
import { attempt } from "./toast.js";

// After a decision the next item moves under the pointer, where a second click would decide it too.
const REST_MS = 600;
let isResting = false;

const pause = () => new Promise((resume) => setTimeout(resume, REST_MS));

function disable(buttons, isDisabled) {
  for (const one of buttons) one.ariaDisabled = String(isDisabled);
}

export async function rest(buttons) {
  disable(buttons, true);
  await pause();
  disable(buttons, false);
}

function setResting(value) {
  isResting = value;
  disable(document.querySelectorAll(".decides"), value);
}

/** A button for a decision. While one is under way, and for a moment after, no such button acts. */
export function button(label, focus, action, done, undo) {
  async function onclick() {
    if (isResting) return;
    setResting(true);
    await attempt(action, done, undo);
    while (document.querySelector("main").ariaBusy === "true") await new Promise(requestAnimationFrame);
    await pause();
    setResting(false);
  }
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  return html("button", { class: "decides", "data-focus": focus, "aria-disabled": String(isResting), onclick, onkeydown }, label);
}

function agreesToReplace({ key, difference, holders }) {
  const agree = html("button", { class: "primary", value: "yes" }, "Restore, and archive the other");
  const onsubmit = (event) => event.submitter.ariaDisabled === "true" && event.preventDefault();
  const dialog = html("dialog", { class: "question", "aria-label": "Key in use" },
    html("form", { method: "dialog", onsubmit },
      html("h2", {}, `The key ${key} is in use again`),
      versus(["Archived", compared(difference)], ...holders.map((holder) => ["In use now", compared(holder.difference)])),
      html("div", { class: "buttons" }, agree, html("button", { autofocus: true }, "Cancel"))));
  document.body.append(dialog);
  dialog.showModal();
  rest([agree]);
  return new Promise((answer) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    }));
}

export const archive = (id) => post("api/archive", { id });

/** Gives the ids that were archived to free its key, or `false` if the person would rather not. */
export async function restore(id, replacing = []) {
  const reply = await post("dashboard/restore", { id, replacing });
  if (!reply.question) return reply.archived;
  return (await agreesToReplace(reply)) && restore(id, reply.holders.map((holder) => holder.id));
}

export const pinButton = ({ id, name, pinned }) =>
  button(pinned ? "Unpin" : "Pin", `pin ${id}`, () => post("api/pin", { id, off: pinned }),
    `${pinned ? "Unpinned" : "Pinned"} ${name}.`, () => post("api/pin", { id, off: !pinned }));

export const archiveButton = ({ id, name }) =>
  button("Archive", `shelve ${id}`, () => archive(id), `Archived ${name}.`, () => restore(id));

export const restoreButton = ({ id, name }) =>
  button("Restore", `shelve ${id}`, () => restore(id), `Restored ${name}.`, async (replaced) => {
    await archive(id);
    for (const other of replaced) await post("api/restore", { id: other });
  });

export const confirmButton = ({ id, name }) =>
  button("Still true", `confirm ${id}`, () => post("api/confirm", { id }), `Confirmed ${name}.`);

const BUTTONS = { confirm: confirmButton, pin: pinButton, archive: archiveButton, restore: restoreButton };

/** Those that the server says would succeed. */
export const usualButtons = (memory) => memory.actions.map((action) => BUTTONS[action]?.(memory));
