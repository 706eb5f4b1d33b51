"""opencode. One plugin adds the server and calls the hooks. It has no event at the start."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memcli.agents.clients.client import Client, place
from memcli.agents.events import Event, Json, as_object, number, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView


class Opencode(Client):
    name = program = "opencode"
    signs_in_repo = ("opencode.json", ".opencode")
    user_file_name = hooks_file_name = "plugins/mem.js"
    starts_in_project = True

    @property
    def folder(self) -> Path:
        return place("XDG_CONFIG_HOME", ".config") / "opencode"

    def whole_hooks_file(self, program: list[str], commands: dict[str, str]) -> str:
        plugin = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        return plugin.replace('["memcli"]', json.dumps(program))

    def event(self, kind: str, given: Json) -> Event | None:
        event = super().event(kind, given)
        return event and event._replace(follows_a_start=False)

    def outcome(self, given: Json) -> tuple[str, int | None]:
        response = as_object(given.get("tool_response"))
        return text(response, "output"), number(response.get("exit"))

    def spoken(self, event: Event, text: str) -> str:
        return text

    def loads(self, files: "FileView") -> Iterator[str]:
        found = files.first(self.folder / "AGENTS.md", Path.home() / ".claude/CLAUDE.md")
        name = "AGENTS.md" if files.first(*(folder / "AGENTS.md" for folder in files.chain)) else "CLAUDE.md"
        found += [folder / name for folder in files.chain]
        for folder in files.visited:
            found += files.first(folder / "AGENTS.md", folder / "CLAUDE.md")
        return map(files.read, found)


CLIENT = Opencode()
