"""OpenAI's Codex CLI."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents.clients.client import Client, place
from memcli.agents.events import Json, number, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView

_TRANSCRIPT_TAILS = (1 << 16, 4 << 20)
_LOADED_BYTES = 32_768  # for all of a project's files together


class Codex(Client):
    name = program = "codex"
    signs_in_repo = (".codex",)
    user_file_name = "config.toml"
    project_file = ".codex/config.toml"
    group = "mcp_servers"
    server_fields = {"env_vars": ["MEM_HOME", "MEM_MODEL"]}  # a server gets only the variables named here
    starts_in_project = True
    hook_events = {"SessionStart": "start", "UserPromptSubmit": "prompt", "PostToolUse": "tool"}
    hooks_file_name = "hooks.json"
    next_step = "Codex skips these hooks until you trust them: start `codex`, and review them with /hooks"

    @property
    def folder(self) -> Path:
        return place("CODEX_HOME", ".codex")

    def advice(self, root: Path, *, has_run: bool) -> Iterator[tuple[str, str]]:
        if not has_run:
            yield "no hook has run in this clone yet", f"{self.next_step}."

    def outcome(self, given: Json) -> tuple[str, int | None]:
        exit_code = _exit_code(text(given, "transcript_path"), text(given, "tool_use_id"))
        return text(given, "tool_response"), exit_code

    def loads(self, files: "FileView") -> Iterator[str]:
        own, *project = (
            "".join(map(files.read, files.first(folder / "AGENTS.override.md", folder / "AGENTS.md")))
            for folder in (self.folder, *files.chain)
        )
        yield own
        yield "\n".join(project).encode()[:_LOADED_BYTES].decode(errors="ignore")


def _exit_code(transcript: str, call: str) -> int | None:
    """Codex tells its hooks none, but has logged it by then."""
    if not (call and os.path.isfile(transcript)):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError), open(transcript, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        for tail in _TRANSCRIPT_TAILS:
            file.seek(max(size - tail, 0))
            for line in reversed(file.read().split(b"\n")[size > tail :]):
                if b'"item_completed"' in line and f'"{call}"'.encode() in line:
                    return number(json.loads(line)["payload"]["item"]["exit_code"])
    return None


CLIENT = Codex()
