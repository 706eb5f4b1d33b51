"""Claude Code. Its hooks stand in the repo's own settings."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents import events
from memcli.agents.clients.client import Client, place
from memcli.agents.events import Event, Json

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView
    from memcli.agents.transcripts import Transcript

_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_BARE_SUBAGENTS = ("Explore", "Plan")  # they load only what a file that they open brings


class ClaudeCode(Client):
    name = "claude-code"
    program = "claude"
    signs_in_repo = ("CLAUDE.md", ".claude")
    importing_files = ("CLAUDE.md", ".claude/CLAUDE.md")
    project_file = ".mcp.json"
    asks_about_project_servers = True
    hook_events = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PostToolUse": "tool",
        "PostToolUseFailure": "tool",
        "SessionEnd": "end",
    }
    hooks_file_name = "settings.json"
    team_hooks_file = ".claude/settings.json"  # read only if it is started in this very folder
    own_hooks_file = ".claude/settings.local.json"  # read from any subfolder or worktree
    hooks_switch = "disableAllHooks"

    @property
    def folder(self) -> Path:
        return place("CLAUDE_CONFIG_DIR", ".claude")

    @property
    def user_file(self) -> Path:
        return place("CLAUDE_CONFIG_DIR", "") / ".claude.json"

    def user_keys(self, root: Path) -> tuple[str, ...]:
        return "projects", root.as_posix(), self.group, "mem"

    def event(self, kind: str, given: Json) -> Event | None:
        # Copilot CLI and Cursor run these hooks as well as their own.
        is_borrowed = "COPILOT_PROJECT_DIR" in os.environ or "cursor_version" in given
        event = None if is_borrowed else super().event(kind, given)
        is_bare = events.text(given, "agent_id") and events.text(given, "agent_type") in _BARE_SUBAGENTS
        return event and event._replace(loads_at_the_start=not is_bare)

    def spoken(self, event: Event, text: str) -> str:
        return super().spoken(event, text) if event.kind == "tool" else text

    def transcripts(self, folders: list[str]) -> Iterator["Transcript"]:
        from memcli.agents.transcripts import in_files
        from memcli.disk.claude_memory import LONGEST_NAME, project_name

        starts = tuple(project_name(Path(folder))[:LONGEST_NAME] for folder in folders)
        for project in (one for one in (self.folder / "projects").iterdir() if one.name.startswith(starts)):
            yield from in_files(self.name, ((file.stem, file) for file in project.glob("*.jsonl")))
            subagents = project.glob("*/subagents/agent-*.jsonl")
            yield from in_files(
                self.name, ((f"{file.parts[-3]} {file.stem[6:]}", file) for file in subagents)
            )

    def past_events(self, transcript: "Transcript", folders: list[str]) -> Iterator[tuple[int, Event]]:
        from memcli.agents.transcripts import is_within, objects, rows_of, time_of
        from memcli.disk.claude_memory import project_name

        # A folder's name does not tell `shop/web` from `shop-web`.
        is_ours = any(project_name(Path(folder)) in Path(transcript.place).parts for folder in folders)
        calls: dict[object, Json] = {}
        for row in rows_of(transcript.place, b'"user"', b'"tool_use"'):
            if not isinstance(message := row.get("message"), dict):
                continue
            if not (is_ours := is_ours or is_within(row.get("cwd"), folders)):
                return
            parts = objects(message.get("content"))
            for part in parts:
                if part.get("type") == "tool_use":
                    calls[part.get("id")] = part
                elif (call := calls.pop(part.get("tool_use_id"), None)) and (event := self._past(call, part)):
                    yield time_of(row.get("timestamp")), event
            if (
                row.get("type") == "user"
                and not row.get("isMeta")
                and not any("tool_use_id" in one for one in parts)
            ):
                yield 0, Event(self.name, "prompt", "", "")

    def _past(self, call: Json, result: Json) -> Event | None:
        if call.get("name") != "Bash":
            return events.read(
                self.name, "tool", {"tool_name": call.get("name"), "tool_input": call.get("input")}
            )
        content = result.get("content")
        parts = content if isinstance(content, list) else [{"text": content}]
        said = "\n".join(events.text(part, "text") for part in parts if isinstance(part, dict))
        output, exit_code = events.split_exit_code(said, r"\A(?:Error: )?Exit code (\d{1,9})", 0)
        if result.get("is_error") and not exit_code:
            return None  # it was refused or interrupted, and never ran
        command = events.text(events.as_object(call.get("input")), "command")
        return Event(self.name, "tool", "", "", command=command, output=output, exit_code=exit_code)

    def loads(self, files: "FileView") -> Iterator[str]:
        from memcli.disk import claude_memory

        own, above = self.folder / "CLAUDE.md", [files.start, *files.start.parents]
        has_its_own = files.first(*{folder / name for folder in above for name in _OWN_NAMES} - {own})
        names = _OWN_NAMES if has_its_own else ("AGENTS.md",)
        outside = [folder / name for folder in files.top.parents for name in names]
        at_the_start = [*(folder / name for folder in files.chain for name in names), *outside]
        found = [folder / name for folder in files.visited for name in names]
        if files.loads_at_the_start:
            yield from files.with_imports([own])
            yield from claude_memory.loaded(files.top)
            found += at_the_start
        # An import from outside the folder that it was started in waits for the user's approval.
        yield from files.with_imports(found, files.start)
        for rules in {self.folder / "rules", *(folder / ".claude/rules" for folder in above)}:
            yield from files.rules(rules, "*.md", "paths", unscoped=files.loads_at_the_start)


CLIENT = ClaudeCode()
