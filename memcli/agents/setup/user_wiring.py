"""Hooks and servers in a client's user files, which reach every worktree and change no tracked file.

They run in every project, and do nothing but in a clone that holds the client's mark.
"""

import json
import os
from pathlib import Path

from memcli.agents.client_names import CODEX, COPILOT, CURSOR, GEMINI
from memcli.agents.known_clients import Client
from memcli.agents.setup import entries, receipts
from memcli.agents.setup.config_file import HOOK_SECONDS, Config
from memcli.disk import clone_folder

EVENTS = {
    CODEX: {"SessionStart": "start", "UserPromptSubmit": "prompt", "PostToolUse": "tool"},
    GEMINI: {"SessionStart": "start", "BeforeAgent": "prompt", "AfterTool": "tool"},
    COPILOT: {
        "sessionStart": "start",
        "userPromptSubmitted": "prompt",
        "postToolUse": "tool",
        "preCompact": "compact",
    },
    CURSOR: {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "preCompact": "compact",
    },
}
TRUST = "Codex skips these hooks until you trust them: start `codex`, and review them with /hooks"
GEMINI_FILES = ["GEMINI.md", "AGENTS.md"]


def is_used_elsewhere(client: Client, root: Path) -> bool:
    own = os.fspath(clone_folder.mark(root, client.name))
    marks = (path for path, receipt in receipts.load().items() if receipt.get("mark") == client.name)
    return any(path != own and os.path.exists(path) for path in marks)


def own_file(client: Client) -> bytes:
    """For the clients that load every file of a folder, so that mem has one to itself."""
    if client.name != COPILOT:
        plugin = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        return plugin.replace('["memcli"]', json.dumps(entries.own_program())).encode()
    hooks = {
        event: [{"type": "command", "bash": command, "timeoutSec": HOOK_SECONDS}]
        for event, command in _commands(client).items()
    }
    return f"{json.dumps({'version': 1, 'hooks': hooks}, indent=2)}\n".encode()


def _commands(client: Client) -> dict[str, str]:
    return {event: entries.own_hook(name, client.name) for event, name in EVENTS[client.name].items()}


def set_hooks(client: Client, config: Config, *, wanted: bool) -> None:
    timeout = HOOK_SECONDS * (1000 if client.name == GEMINI else 1)
    config.set_hooks(_commands(client) if wanted else {}, timeout=timeout, is_flat=client.name == CURSOR)
    if client.name == CURSOR:
        config.set_default(("version",), 1, wanted=wanted)
