// The shared stores: syncing, creating and joining them, and giving one a memory.
import { get, post } from "../api.js";
import { html, redraw } from "../dom.js";
import { badge, empty, heading, plural } from "../parts.js";
import { linkTo } from "../route.js";

const TONES = { pushed: "verified", unpushed: "notices", broken: "failed" };
// By a pool's name or a form's title. A slow remote may answer after a visit to another page.
const [waiting, reports] = [new Set(), new Map()];
let repaint = () => {};

async function run(owner, action, inputs) {
  if (waiting.has(owner)) return false;
  waiting.add(owner);
  reports.delete(owner);
  repaint();
  const said = await post(`dashboard/pool/${action}`, inputs).catch((error) => ({ lines: [error.message], tone: "failed" }));
  reports.set(owner, said);
  waiting.delete(owner);
  repaint();
  return said.tone !== "failed";
}

function report(owner) {
  if (waiting.has(owner)) return html("p", { class: "muted", role: "status" }, "Waiting for an answer…");
  const { lines, tone } = reports.get(owner) ?? {};
  return lines && html("div", { class: `banner ${tone}`, role: "status" }, lines.map((line) => html("p", {}, line)));
}

function pool({ name, url, state, role, memories, unpushed }, at, all) {
  const isAdded = state !== "not added";
  // The repo may name a pool like one of the user's own, at another URL.
  const owner = all.findIndex((other) => other.name === name) === at ? name : `${name} ${url}`;
  const onclick = () => (isAdded ? run(owner, "sync", { name }) : run(owner, "join", { name, url }));
  const held = html("a", { href: linkTo("memories", { store: name }) }, plural(memories, "memory", "memories"));
  return html("section", { class: "panel pool", "aria-label": `Pool ${name}` },
    html("header", {}, html("h2", {}, name), badge(state, TONES[state]),
      html("button", { "data-focus": owner, "aria-disabled": String(waiting.has(owner)), onclick }, isAdded ? "Sync now" : "Join")),
    html("p", { class: "prose" }, html("code", {}, url)),
    html("p", { class: "muted" },
      isAdded ? [held, unpushed > 0 && `, ${unpushed} not pushed`, ` · Your role: ${role}`] : "This repo names it. You do not have it yet."),
    report(owner));
}

const field = (label, control) => html("label", {}, html("span", {}, label), control);
const tick = (name, label) => html("label", { class: "tick" }, html("input", { type: "checkbox", name }), label);

/** It is built once, so that following the files never clears what was typed. */
function form(title, action, inputsOf, ...controls) {
  const said = html("div", { class: "report" });
  async function onsubmit(event) {
    event.preventDefault();
    if (await run(title, action, inputsOf(Object.fromEntries(new FormData(element, event.submitter))))) element.reset();
  }
  const element = html("form", { class: "panel", "aria-label": title, onsubmit }, html("h2", {}, title), controls, said);
  return { element, paint: () => redraw(said, report(title)) };
}

const joining = () =>
  form("Another pool", "join", ({ name, url, shared, how }) => ({ name, url, shared: Boolean(shared), create: how === "create" }),
    html("div", { class: "fields" },
      field("Name", html("input", { name: "name", required: true, placeholder: "team" })),
      field("Git URL", html("input", { name: "url", required: true, placeholder: "git@example.com:acme/memory.git" }))),
    tick("shared", "Name it in this repo, for teammates"),
    html("div", { class: "buttons" },
      html("button", { name: "how", value: "join" }, "Join a pool"),
      html("button", { name: "how", value: "create" }, "Create in an empty repository")));

function giving(target) {
  const keys = html("datalist", { id: "memory-keys" });
  async function suggest({ target: input }) {
    const query = input.value;
    const { results } = await get("dashboard/memories", { query, store: "repo" }).catch(() => ({ results: [] }));
    if (query === input.value) redraw(keys, results.map(({ key, text }) => html("option", { value: key }, text.slice(0, 80))));
  }
  return form("Give a pool a memory", "give", (given) => ({ ...given, private: Boolean(given.private) }),
    html("div", { class: "fields" },
      field("Memory", html("input", {
        name: "key", required: true, list: keys.id, autocomplete: "off", placeholder: "Its key", onfocus: suggest, oninput: suggest,
      })),
      field("To", target)),
    keys, tick("private", "Even if it is private"),
    html("div", { class: "buttons" }, html("button", {}, "Share")));
}

export function pools(main) {
  const [list, target] = [html("div", { class: "stack" }), html("select", { name: "name" })];
  const [give, join] = [giving(target), joining()];
  give.element.hidden = true;
  main.append(heading("Pools", "Memory shared across repos and machines."), list,
    html("div", { class: "sides" }, give.element, join.element));

  function draw({ results }) {
    const open = results.filter(({ role, state }) => role && role !== "reader" && state !== "broken").map(({ name }) => name);
    if (String(open) !== String([...target.options].map(({ value }) => value))) redraw(target, open.map((name) => html("option", {}, name)));
    give.element.hidden = !open.length;
    repaint = () => {
      redraw(list, results.length ? results.map(pool) : empty("No pools", "A pool is a git repository of memories."));
      give.paint();
      join.paint();
    };
    repaint();
  }
  return { load: () => get("api/pool/list"), draw };
}
