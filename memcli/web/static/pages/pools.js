// The shared stores, and syncing them.
import { get, post } from "../api.js";
import { html, redraw } from "../dom.js";
import { badge, empty, heading, number, table } from "../parts.js";
import { linkTo } from "../route.js";
import { attempt } from "../toast.js";

const TONES = { pushed: "verified", unpushed: "notices", broken: "failed" };

async function sync({ target: button }) {
  button.disabled = true;
  await attempt(async () => {
    const failed = (await post("api/pool/sync")).results.filter((pool) => pool.error);
    if (failed.length) throw new Error(failed.map((pool) => `${pool.name}: ${pool.error}`).join("\n"));
  }, "The pools are in sync.");
  button.disabled = false;
}

const row = ({ name, url, state, role, memories, unpushed }) => [
  memories ? html("a", { href: linkTo("memories", { store: name }) }, name) : name,
  badge(state, TONES[state]), role, number(memories), number(unpushed), html("code", {}, url),
];

export const pools = (main) => ({
  load: () => get("api/pool/list"),
  draw: ({ results }) =>
    redraw(main,
      heading("Pools", "Memory shared across repos and machines.",
        results.length > 0 && html("button", { "data-focus": "sync", onclick: sync }, "Sync now")),
      results.length
        ? table(["Pool", "State", "Your role", "Memories", "Unpushed", "Remote"], results.map(row))
        : empty("No pools", "Start one with mem pool create, or join one with mem pool add.")),
});
