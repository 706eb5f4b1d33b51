"""OpenAI's Codex CLI."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents.clients.client import Client, place
from memcli.agents.events import Event, Json, as_object, number, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView
    from memcli.agents.transcripts import Transcript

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
    team_hooks_file = ".codex/hooks.json"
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

    def transcripts(self, folders: list[str]) -> Iterator["Transcript"]:
        from memcli.agents.transcripts import in_files

        files = (
            file
            for name in ("sessions", "archived_sessions")
            for file in (self.folder / name).rglob("*.jsonl")
        )
        return in_files(self.name, ((file.stem[-36:], file) for file in files))

    def past_events(self, transcript: "Transcript", folders: list[str]) -> Iterator[tuple[int, Event]]:
        from memcli.agents.transcripts import is_within, rows_of, time_of

        for row in rows_of(transcript.place, b'"session_meta"', b'"item_completed"'):
            payload, time = as_object(row.get("payload")), time_of(row.get("timestamp"))
            item, event = as_object(payload.get("item")), Event(self.name, "tool", "", "")
            if row.get("type") == "session_meta" and not is_within(payload.get("cwd"), folders):
                return
            if item.get("type") == "UserMessage":
                yield time, event._replace(kind="prompt")
            elif item.get("type") == "FileChange":
                yield time, event._replace(files=tuple(as_object(item.get("changes"))), edits=True)
            elif item.get("type") == "CommandExecution" and item.get("status") != "declined":
                output, exit_code = text(item, "aggregated_output"), number(item.get("exit_code"))
                yield time, event._replace(command=item["command"][-1], output=output, exit_code=exit_code)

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
