"""What mem writes into a config, and how it knows its own entries again."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from memcli.agents.clients import Client
from memcli.record.model import Json

PROGRAM = "memcli"  # other packages install a `mem`
IF_SET_UP = "--if-set-up"
_GUARD = f"command -v {PROGRAM} >/dev/null 2>&1 && "
_HOOK = re.compile(
    r"memcli(?:\.exe)?'? hook [a-z]+(?: --pool-sync| --client [a-z-]+| --shared)* \|\| true$", re.IGNORECASE
)


def own_program() -> list[str]:
    """By its full path, since an editor seldom has the shell's PATH."""
    script = shutil.which(PROGRAM, path=Path(sys.executable).parent)
    return [os.path.abspath(script)] if script else [sys.executable, "-P", "-m", PROGRAM]


def server(client: Client, root: Path, *, shared: bool) -> Json:
    command, *arguments = [PROGRAM] if shared else own_program()
    if client.starts_in_project:
        options = [] if shared else ["--agent", client.name, IF_SET_UP]
    else:
        repo = client.workspace if shared else str(root)
        options = ["--repo", repo] if repo else []
    return {"command": command, "args": [*arguments, "mcp", *options], **client.server_fields}


def is_server(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return "mcp" in arguments and PROGRAM in (Path(str(entry.get("command"))).stem, *arguments)


def hooks(
    client: Client, *, shared: bool = False, learn: bool = False, pool_sync: bool = False
) -> dict[str, str]:
    """The command for each of the client's events. `|| true` covers a mem that is gone."""
    program = _GUARD + PROGRAM if shared else shlex.join(own_program())
    caller = "" if client.own_hooks_file else f" --client {client.name}"
    caller += " --shared" if shared else ""
    start = "start --pool-sync" if pool_sync and client.own_hooks_file else "start"
    return {
        event: f"{program} hook {start if kind == 'start' else kind}{caller} || true"
        for event, kind in client.hook_events.items()
        if learn or kind != "end"
    }


def is_hook(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_HOOK.search(str(handler.get("command"))))


def hook_program(command: str) -> str:
    try:
        return shlex.split(command.removeprefix(_GUARD))[0]
    except ValueError:
        return command
