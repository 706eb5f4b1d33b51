"""Cursor. It takes no answer to a prompt or to a failed tool call."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents.clients.client import Client
from memcli.agents.events import Event, Json, as_object, text
from memcli.disk import clone_folder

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
    team_hooks_file = ".cursor/hooks.json"
    hooks_header = {("version",): 1}
    has_flat_hooks = True

    @property
    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def event(self, kind: str, given: Json) -> Event | None:
        roots = given.get("workspace_roots")
        folder = text(as_object(given.get("tool_input")), "working_directory", "cwd") or text(given, "cwd")
        event = super().event(kind, given)
        if event and isinstance(roots, list) and (folders := tuple(filter(os.path.isdir, map(str, roots)))):
            event = event._replace(roots=folders, folder=os.path.join(folders[0], folder))
        if event and (kind == "prompt" or event.name == "postToolUseFailure"):
            return event._replace(takes_an_answer=False)
        return event

    def for_each_store(self, event: Event) -> list[Event]:
        stores: dict[Path, str] = {}
        for folder in event.roots:
            if store := clone_folder.store_root(Path(folder).resolve()):
                stores.setdefault(store, folder)
        if not (event.command or event.files):
            return [event._replace(folder=folder) for folder in stores.values()] or [event]
        files = tuple(os.path.join(event.folder, file) for file in event.files if "\0" not in file)
        concerned = clone_folder.store_root(Path(files[0] if files else event.folder).resolve())
        home = stores.pop(concerned, None) if concerned else None
        own = event._replace(files=files, folder=home) if files and home else event
        # The others get their turn too, since they may hold an answer that Cursor could not take.
        idle = event._replace(command="", output="", files=(), edits=False)
        return [own, *(idle._replace(folder=folder) for folder in stores.values())]

    def spoken(self, event: Event, text: str) -> str:
        if event.kind == "prompt":
            return json.dumps({"continue": True})
        return json.dumps({"additional_context": text} if text else {})

    def loads(self, files: "FileView") -> Iterator[str]:
        yield from map(files.read, files.named("AGENTS.md"))
        for rules in files.named(".cursor/rules"):
            yield from files.rules(rules, "*.mdc", "globs", always="alwaysApply")


CLIENT = Cursor()
