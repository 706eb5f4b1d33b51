// Written by `mem setup`, and removed by `mem eject`. It hands opencode's events to mem's hooks.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = ["memcli"];
const SHARED = false; // whether this is the copy that the team commits

export const Mem = async ({ directory }) => {
  const hook = (event, session_id, given) =>
    new Promise((resolve) => {
      if (process.env.MEM_HOOKS === "off") return resolve("");
      const words = [...ARGUMENTS, "hook", event, "--client", "opencode", ...(SHARED ? ["--shared"] : [])];
      const child = execFile(PROGRAM, words, { timeout: 20000 }, (error, text) => resolve(error ? "" : text));
      child.stdin.on("error", () => {}).end(JSON.stringify({ cwd: directory, session_id, ...given }));
    }).catch(() => "");

  return {
    async config(config) {
      if (SHARED) return; // a server would show as failed where mem is not installed
      const command = [PROGRAM, ...ARGUMENTS, "mcp", "--agent", "opencode", "--if-set-up"];
      config.mcp = { mem: { type: "local", command }, ...config.mcp };
    },
    async "chat.message"({ sessionID }, { parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const text = await hook("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      if (text) parts.push({ ...typed.at(-1), id: `${typed.at(-1).id}m`, text, synthetic: true });
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const tool_response = { output: result?.output ?? result?.content, exit: result?.metadata?.exit };
      const text = await hook("tool", sessionID, { tool_name: tool, tool_input: args, tool_response });
      if (text && typeof result.output === "string") result.output += `\n\n${text}`;
      else if (text) result.content?.push({ type: "text", text });
    },
    async "experimental.session.compacting"({ sessionID }) {
      await hook("compact", sessionID, {});
    },
  };
};
