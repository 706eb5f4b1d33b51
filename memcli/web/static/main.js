// Shows the page that the address names, and keeps it current.
// A page is a function from <main> to {load, draw}: `load(inputs)` fetches, and `draw(data, inputs, state)` shows.
import { get, takeToken } from "./api.js";
import { refreshDetail } from "./detail.js";
import { openEditor } from "./editor.js";
import { audit } from "./pages/audit.js";
import { graph } from "./pages/graph.js";
import { memories } from "./pages/memories.js";
import { pools } from "./pages/pools.js";
import { recalls } from "./pages/recalls.js";
import { review } from "./pages/review.js";
import { route } from "./route.js";

const PAGES = { review, memories, graph, audit, pools, recalls };
const POLL_MS = 2000;
const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
let shown = null;
let revision = null;
let latestTurn = 0;

function mount(name) {
  main.replaceChildren();
  shown = { name, ...PAGES[name](main) };
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

function complain(error) {
  revision = null; // so that the next poll tries again
  Object.assign(trouble, { textContent: error.message, hidden: false });
}

async function show() {
  takeToken();
  const { page, inputs } = route();
  const name = Object.hasOwn(PAGES, page) ? page : "review";
  if (shown?.name !== name) mount(name);
  const turn = ++latestTurn;
  main.ariaBusy = "true";
  try {
    // The revision comes first: a change in between then causes one redraw too many, never one too few.
    const state = await get("dashboard/state");
    const data = turn === latestTurn && (await shown.load(inputs));
    if (turn !== latestTurn) return;
    revision = state.revision;
    trouble.hidden = true;
    document.querySelector("#repo").textContent = state.repo;
    document.title = state.repo ? `${state.repo} · mem` : "mem";
    shown.draw(data, inputs, state);
  } catch (error) {
    if (turn === latestTurn) complain(error);
  }
  if (turn === latestTurn) main.ariaBusy = "false";
}

const refresh = () => Promise.all([show(), refreshDetail()]);

async function poll() {
  try {
    const isIdle = !document.hidden && main.ariaBusy !== "true";
    if (isIdle && (await get("dashboard/state")).revision !== revision) await refresh();
  } catch (error) {
    complain(error);
  }
  setTimeout(poll, POLL_MS);
}

function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select") || document.querySelector("dialog[open]")) return;
  const page = Object.keys(PAGES)[Number(event.key) - 1];
  if (page) location.hash = page;
  else if (event.key === "n") openEditor();
  else if (event.key === "/") main.querySelector("[type=search]")?.focus();
  else return;
  event.preventDefault();
}

addEventListener("hashchange", show);
addEventListener("memorychange", refresh);
addEventListener("keydown", shortcut);
document.querySelector("#write").addEventListener("click", () => openEditor());
await show();
setTimeout(poll, POLL_MS);
