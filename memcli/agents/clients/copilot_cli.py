"""GitHub Copilot CLI. It loads every file in its hooks folder, so mem has one to itself."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents.clients.client import HOOK_SECONDS, Client, place
from memcli.agents.events import Event, Json, as_object, split_exit_code, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView
    from memcli.agents.transcripts import Transcript


class CopilotCli(Client):
    name = "copilot-cli"
    program = "copilot"
    signs_in_repo = (".github/copilot-instructions.md", ".github/instructions")
    user_file_name = "mcp-config.json"
    server_fields = {"type": "local", "tools": ["*"]}
    starts_in_project = True
    hook_events = {
        "sessionStart": "start",
        "userPromptSubmitted": "prompt",
        "postToolUse": "tool",
        "preCompact": "compact",
    }
    hooks_file_name = "hooks/mem.json"
    team_hooks_file = ".github/hooks/mem.json"

    @property
    def folder(self) -> Path:
        return place("COPILOT_HOME", ".copilot")

    def whole_hooks_file(self, program: list[str], commands: dict[str, str], *, shared: bool) -> str:
        hooks = {
            event: [{"type": "command", "bash": command, "timeoutSec": HOOK_SECONDS}]
            for event, command in commands.items()
        }
        return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"

    def outcome(self, given: Json) -> tuple[str, int | None]:
        output = text(as_object(given.get("toolResult")), "textResultForLlm")
        return split_exit_code(output, r"<[^<>\n]*exit code (-?\d{1,9})>\s*\Z", None)

    def spoken(self, event: Event, text: str) -> str:
        return text and json.dumps({"additionalContext": text})

    def transcripts(self, folders: list[str]) -> Iterator["Transcript"]:
        from memcli.agents.transcripts import in_files

        files = self.folder.glob("session-state/*/events.jsonl")
        return in_files(self.name, ((file.parent.name, file) for file in files))

    def past_events(self, transcript: "Transcript", folders: list[str]) -> Iterator[tuple[int, Event]]:
        from memcli.agents.transcripts import is_within, rows_of, time_of

        calls: dict[object, Json] = {}
        for row in rows_of(transcript.place, b'"session.start"', b'"user.message"', b'"tool.execution_'):
            kind, data = row.get("type"), as_object(row.get("data"))
            if kind == "session.start" and not is_within(as_object(data.get("context")).get("cwd"), folders):
                return
            if kind == "user.message":
                yield 0, Event(self.name, "prompt", "", "")
            elif kind == "tool.execution_start":
                calls[data.get("toolCallId")] = {
                    "toolName": data.get("toolName"),
                    "toolArgs": data.get("arguments"),
                }
            elif data.get("success") and (call := calls.pop(data.get("toolCallId"), None)):
                result = {"textResultForLlm": as_object(data.get("result")).get("content")}
                if event := self.event("tool", call | {"toolResult": result}):
                    yield time_of(row.get("timestamp")), event

    def loads(self, files: "FileView") -> Iterator[str]:
        yield from files.with_imports(files.named("AGENTS.md", "CLAUDE.md"))
        own = [self.folder / "copilot-instructions.md", files.top / ".github/copilot-instructions.md"]
        yield from map(files.read, [*own, *files.named("GEMINI.md")])
        yield from files.rules(files.top / ".claude/rules", "*.md", "paths", unscoped=True)
        yield from files.rules(files.top / ".github/instructions", "*.instructions.md", "applyTo")


CLIENT = CopilotCli()
