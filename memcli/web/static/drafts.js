// What was typed into the editor and not yet saved. It may hold secrets, so it lasts only as long as the tab.
const stored = new Map(JSON.parse(sessionStorage.getItem("drafts")));

export const drafts = () => [...stored.values()];
export const draftIn = (slot) => stored.get(slot);

function changed() {
  dispatchEvent(new Event("draftchange"));
  sessionStorage.setItem("drafts", JSON.stringify([...stored]));
}

export function keepDraft(draft) {
  stored.set(draft.slot, structuredClone(draft));
  changed();
}

export function dropDraft({ slot }) {
  stored.delete(slot);
  changed();
}

addEventListener("beforeunload", (event) => stored.size && event.preventDefault());
