"""Claude Code. Its hooks stand in the repo's own settings."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents.clients.client import Client, place
from memcli.agents.events import Event, Json

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView

_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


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
    repo_hooks = (".claude/settings.json", ".claude/settings.local.json")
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
        return None if is_borrowed else super().event(kind, given)

    def spoken(self, event: Event, text: str) -> str:
        return super().spoken(event, text) if event.kind == "tool" else text

    def loads(self, files: "FileView") -> Iterator[str]:
        own, above = self.folder / "CLAUDE.md", [files.start, *files.start.parents]
        has_its_own = files.first(*{folder / name for folder in above for name in _OWN_NAMES} - {own})
        names = _OWN_NAMES if has_its_own else ("AGENTS.md",)
        outside = [folder / name for folder in files.top.parents for name in names]
        yield from files.with_imports([own])
        # An import from outside the folder that it was started in waits for the user's approval.
        yield from files.with_imports([*files.named(*names), *outside], files.start)
        for rules in {self.folder / "rules", *(folder / ".claude/rules" for folder in above)}:
            yield from files.rules(rules, "*.md", "paths", unscoped=True)


CLIENT = ClaudeCode()
