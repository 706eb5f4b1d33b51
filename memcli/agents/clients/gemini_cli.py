"""Gemini CLI. It reads only GEMINI.md, unless its settings name other files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcli.agents.clients.client import HOOK_SECONDS, Client, place
from memcli.agents.events import Event, Json, as_object, split_exit_code, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView
    from memcli.agents.transcripts import Transcript

_FILE_NAMES = ("context", "fileName")


class GeminiCli(Client):
    name = "gemini-cli"
    program = "gemini"
    signs_in_repo = ("GEMINI.md", ".gemini")
    importing_files = ("GEMINI.md",)
    user_file_name = hooks_file_name = "settings.json"
    starts_in_project = True
    hook_events = {"SessionStart": "start", "BeforeAgent": "prompt", "AfterTool": "tool"}
    team_hooks_file = ".gemini/settings.json"
    hook_timeout = HOOK_SECONDS * 1000

    @property
    def folder(self) -> Path:
        return place("GEMINI_CLI_HOME", "") / ".gemini"

    def defaults(self, root: Path | None) -> dict[tuple[str, ...], Any]:
        return {} if root and (root / "GEMINI.md").exists() else {_FILE_NAMES: ["GEMINI.md", "AGENTS.md"]}

    def advice(self, root: Path, *, has_run: bool) -> Iterator[tuple[str, str]]:
        if (root / "AGENTS.md").exists() and not any((root / one).exists() for one in self._file_names(root)):
            yield "it does not load AGENTS.md", "Add that to context.fileName in its settings."

    def event(self, kind: str, given: Json) -> Event | None:
        # The start hook's answer is put in front of the prompt.
        return super().event(kind, given | {"prompt": text(given, "prompt").rpartition("</hook_context>")[2]})

    def outcome(self, given: Json) -> tuple[str, int | None]:
        output = text(as_object(given.get("tool_response")), "llmContent")
        output = re.sub(r"</?untrusted_context>", "", output).strip().removeprefix("Output: ")
        output = re.sub(r"\n(?:Background PIDs|Process Group PGID): .*", "", output)
        return split_exit_code(output.replace("(empty)", "", 1), r"\nExit Code: (-?\d{1,9})\Z", 0)

    def compaction_since(self, event: Event, offset: int) -> tuple[bool, int]:
        if os.path.isfile(event.transcript):
            with suppress(OSError), open(event.transcript, "rb") as file:
                file.seek(offset)
                return b"<state_snapshot>" in file.read(), file.tell()
        return False, offset

    def transcripts(self, folders: list[str]) -> Iterator["Transcript"]:
        from memcli.agents.transcripts import in_files, is_within

        for mark in (self.folder / "tmp").glob("*/.project_root"):
            if is_within(os.fsdecode(mark.read_bytes()).strip(), folders):
                files = (mark.parent / "chats").rglob("*.jsonl")
                yield from in_files(self.name, ((file.stem[-8:], file) for file in files))

    def past_events(self, transcript: "Transcript", folders: list[str]) -> Iterator[tuple[int, Event]]:
        from memcli.agents.transcripts import objects, rows_of, time_of

        done = set()  # a message is written again each time that it grows
        for row in rows_of(transcript.place, b'"user"', b'"toolCalls"'):
            if row.get("type") == "user" and any("text" in part for part in objects(row.get("content"))):
                yield 0, Event(self.name, "prompt", "", "")
            for call in objects(row.get("toolCalls")):
                if call.get("status") == "success" and call.get("id") not in done:
                    done.add(call.get("id"))
                    response = objects(call.get("result"))[0]["functionResponse"]["response"]
                    given = {"tool_name": call.get("name"), "tool_input": call.get("args")}
                    if event := self.event(
                        "tool", given | {"tool_response": {"llmContent": response.get("output")}}
                    ):
                        yield time_of(call.get("timestamp")), event

    def loads(self, files: "FileView") -> Iterator[str]:
        names = self._file_names(files.start)
        return files.with_imports([*(self.folder / name for name in names), *files.named(*names)])

    def _file_names(self, project: Path) -> list[str]:
        from memcli.agents import jsonc
        from memcli.agents.clients.file_view import FileView
        from memcli.errors import BadInput

        for settings in (project / ".gemini/settings.json", self.user_file):
            with suppress(BadInput):
                if names := jsonc.get(FileView.read(settings), _FILE_NAMES):
                    return list(map(str, names)) if isinstance(names, list) else [str(names)]
        return ["GEMINI.md"]


CLIENT = GeminiCli()
