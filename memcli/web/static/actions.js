// The buttons that change a memory.
import { post } from "./api.js";
import { html } from "./dom.js";
import { attempt } from "./toast.js";

const button = (label, focus, action, done, undo) =>
  html("button", { "data-focus": focus, onclick: () => attempt(action, done, undo) }, label);

export const pinButton = ({ id, name, pinned }) =>
  button(pinned ? "Unpin" : "Pin", `pin ${id}`, () => post("api/pin", { id, off: pinned }),
    `${pinned ? "Unpinned" : "Pinned"} ${name}.`);

export const archiveButton = ({ id, name }) =>
  button("Archive", `shelve ${id}`, () => post("api/archive", { id }), `Archived ${name}.`, () => post("api/restore", { id }));

export const restoreButton = ({ id, name }) =>
  button("Restore", `shelve ${id}`, () => post("api/restore", { id }), `Restored ${name}.`);

export const confirmButton = ({ id, name }) =>
  button("Still true", `confirm ${id}`, () => post("api/confirm", { id }), `Confirmed ${name}.`);

export const differButton = (memories) => {
  const say = (undo) => () => post("dashboard/differ", { marks: memories.map(({ mark }) => mark), undo });
  return button("These differ", `differ ${memories[0].mark}`, say(false), "Noted for the team.", say(true));
};

/** Archives a memory as a repeat of another, which that confirms and which takes over its symptoms and pin. */
export const repeatButton = ({ id, name }, kept, label = "Keep this one") =>
  button(label, `shelve ${id}`, () => post("api/archive", { id, repeats: kept.id }), `Archived ${name}.`,
    () => post("api/restore", { id }));

export function usualButtons(memory) {
  if (memory.state === "superseded") return [];
  if (memory.state === "archived") return [restoreButton(memory)];
  return [memory.state === "live" && pinButton(memory), archiveButton(memory)];
}
