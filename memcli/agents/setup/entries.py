"""What mem writes into a config, and how it knows its own entries again."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from memcli.agents.client_names import CODEX, COPILOT
from memcli.agents.known_clients import Client
from memcli.record.model import Json

PROGRAM = "memcli"  # other packages install a `mem`
IF_SET_UP = "--if-set-up"
CLAUDE_EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
}
_GUARD = f"command -v {PROGRAM} >/dev/null 2>&1 && "
_HOOK = re.compile(
    r"memcli(?:\.exe)?'? hook [a-z]+(?: --pool-sync| --client [a-z-]+)? \|\| true$", re.IGNORECASE
)


def own_program() -> list[str]:
    """By its full path, since an editor seldom has the shell's PATH."""
    script = shutil.which(PROGRAM, path=Path(sys.executable).parent)
    return [os.path.abspath(script)] if script else [sys.executable, "-P", "-m", PROGRAM]


def server(client: Client, root: Path, *, shared: bool) -> Json:
    command, *arguments = [PROGRAM] if shared else own_program()
    repo = client.workspace if shared else str(root)
    entry = {"command": command, "args": [*arguments, "mcp", *(["--repo", repo] if repo else [])]}
    return {"type": "stdio", **entry} if client.needs_type else entry


def server_for_all(client: Client) -> Json:
    command, *arguments = own_program()
    entry = {"command": command, "args": [*arguments, "mcp", "--agent", client.name, IF_SET_UP]}
    # Codex gives a server only the variables that its entry names.
    more: dict[str, Json] = {
        CODEX: {"env_vars": ["MEM_HOME", "MEM_MODEL"]},
        COPILOT: {"type": "local", "tools": ["*"]},
    }
    return entry | more.get(client.name, {})


def is_server(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return "mcp" in arguments and PROGRAM in (Path(str(entry.get("command"))).stem, *arguments)


def hooks(*, shared: bool, learn: bool, pool_sync: bool) -> dict[str, str]:
    """Claude Code's command for each event. `|| true` covers a mem that is gone, or too old to know the hook."""
    program = _GUARD + PROGRAM if shared else shlex.join(own_program())
    names = (
        CLAUDE_EVENTS
        | {"SessionStart": "start" + " --pool-sync" * pool_sync}
        | ({"SessionEnd": "end"} if learn else {})
    )
    return {event: f"{program} hook {name} || true" for event, name in names.items()}


def own_hook(name: str, client: str) -> str:
    return f"{shlex.join(own_program())} hook {name} --client {client} || true"


def is_hook(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_HOOK.search(str(handler.get("command"))))


def hook_program(command: str) -> str:
    try:
        return shlex.split(command.removeprefix(_GUARD))[0]
    except ValueError:
        return command
