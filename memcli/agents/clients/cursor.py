"""Cursor. It takes no answer to a prompt or to a failed tool call."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcli.agents.clients.client import Client
from memcli.agents.events import Event, Json, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView


class Cursor(Client):
    name = program = "cursor"
    signs_in_repo = (".cursor",)
    project_file = ".cursor/mcp.json"
    workspace = "${workspaceFolder}"
    server_fields = {"type": "stdio"}
    hook_events = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "preCompact": "compact",
    }
    hooks_file_name = "hooks.json"
    has_flat_hooks = True

    @property
    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def defaults(self, root: Path | None) -> dict[tuple[str, ...], Any]:
        return {("version",): 1}

    def event(self, kind: str, given: Json) -> Event | None:
        roots = given.get("workspace_roots")
        if not text(given, "cwd") and isinstance(roots, list) and roots:
            given = given | {"cwd": str(roots[0])}
        event = super().event(kind, given)
        if event and (kind == "prompt" or event.name == "postToolUseFailure"):
            return event._replace(takes_an_answer=False)
        return event

    def spoken(self, event: Event, text: str) -> str:
        if event.kind == "prompt":
            return json.dumps({"continue": True})
        return json.dumps({"additional_context": text} if text else {})

    def loads(self, files: "FileView") -> Iterator[str]:
        yield from map(files.read, files.named("AGENTS.md"))
        for rules in files.named(".cursor/rules"):
            yield from files.rules(rules, "*.mdc", "globs", always="alwaysApply")


CLIENT = Cursor()
