"""What mem writes into a config, and how it knows its own entries again."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from memcli.agents.known_clients import Client
from memcli.record.model import Json

PROGRAM = "memcli"  # other packages install a `mem`
EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "end": "SessionEnd"}
_GUARD = f"command -v {PROGRAM} >/dev/null 2>&1 && "
_HOOK = re.compile(r"memcli(?:\.exe)?'? hook (?:start|prompt|end)(?: --pool-sync)? \|\| true$", re.IGNORECASE)


def _own_program() -> list[str]:
    """By its full path, since an editor seldom has the shell's PATH."""
    script = shutil.which(PROGRAM, path=Path(sys.executable).parent)
    return [os.path.abspath(script)] if script else [sys.executable, "-P", "-m", PROGRAM]


def server(client: Client, root: Path, *, shared: bool) -> Json:
    command, *arguments = [PROGRAM] if shared else _own_program()
    repo = client.workspace if shared else str(root)
    entry = {"command": command, "args": [*arguments, "mcp", *(["--repo", repo] if repo else [])]}
    return {"type": "stdio", **entry} if client.needs_type else entry


def is_server(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return "mcp" in arguments and PROGRAM in (Path(str(entry.get("command"))).stem, *arguments)


def hooks(*, shared: bool, learn: bool, pool_sync: bool) -> dict[str, str]:
    """Each event's command. `|| true` covers a mem that is gone, or too old to know the hook."""
    program = _GUARD + PROGRAM if shared else shlex.join(_own_program())
    tails = {"start": " --pool-sync" * pool_sync, "prompt": ""} | ({"end": ""} if learn else {})
    return {EVENTS[name]: f"{program} hook {name}{tail} || true" for name, tail in tails.items()}


def is_hook(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_HOOK.search(str(handler.get("command"))))


def hook_program(command: str) -> str:
    try:
        return shlex.split(command.removeprefix(_GUARD))[0]
    except ValueError:
        return command
