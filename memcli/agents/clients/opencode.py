"""opencode. One plugin adds the server and calls the hooks. It has no event at the start."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcli.agents.clients.client import Client, place
from memcli.agents.events import Event, Json, as_object, number, text

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView
    from memcli.agents.transcripts import Transcript


class Opencode(Client):
    name = program = "opencode"
    signs_in_repo = ("opencode.json", ".opencode")
    user_file_name = hooks_file_name = "plugins/mem.js"
    team_hooks_file = ".opencode/plugins/mem-hooks.js"
    starts_in_project = True

    @property
    def folder(self) -> Path:
        return place("XDG_CONFIG_HOME", ".config") / "opencode"

    def whole_hooks_file(self, program: list[str], commands: dict[str, str], *, shared: bool) -> str:
        plugin = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        plugin = plugin.replace("SHARED = false", f"SHARED = {json.dumps(shared)}")
        return plugin.replace('["memcli"]', json.dumps(program))

    def event(self, kind: str, given: Json) -> Event | None:
        event = super().event(kind, given)
        return event and event._replace(follows_a_start=False)

    def outcome(self, given: Json) -> tuple[str, int | None]:
        response = as_object(given.get("tool_response"))
        return text(response, "output"), number(response.get("exit"))

    def spoken(self, event: Event, text: str) -> str:
        return text

    def transcripts(self, folders: list[str]) -> list["Transcript"]:
        from memcli.agents.transcripts import Transcript, is_within

        last = "SELECT count(*) || ' ' || max(time_updated) FROM part WHERE session_id = ?"
        sessions = self._rows("SELECT id, directory FROM session")
        ours = [session for session, folder in sessions if is_within(folder, folders)]
        return [Transcript(self.name, one, one, str(next(self._rows(last, one))[0])) for one in ours]

    def past_events(self, transcript: "Transcript", folders: list[str]) -> Iterator[tuple[int, Event]]:
        sql = """SELECT part.time_created, part.data, message.data FROM part JOIN message ON message.id = message_id
                 WHERE part.session_id = ? ORDER BY part.time_created, part.id"""
        for time, data, message in self._rows(sql, transcript.place):
            part = as_object(data)
            state = as_object(part.get("state"))
            if part.get("type") == "text" and as_object(message).get("role") == "user":
                yield 0, Event(self.name, "prompt", "", "")
            elif state.get("status") == "completed":
                given = {"tool_name": part.get("tool"), "tool_input": state.get("input")}
                response = as_object(state.get("metadata")) | {"output": state.get("output")}
                if event := self.event("tool", given | {"tool_response": response}):
                    yield time, event

    def _rows(self, sql: str, *parameters: str) -> Iterator[Any]:
        import sqlite3
        from contextlib import closing

        database = place("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db"
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
            yield from db.execute(sql, parameters)

    def loads(self, files: "FileView") -> Iterator[str]:
        found = files.first(self.folder / "AGENTS.md", Path.home() / ".claude/CLAUDE.md")
        name = "AGENTS.md" if files.first(*(folder / "AGENTS.md" for folder in files.chain)) else "CLAUDE.md"
        found += [folder / name for folder in files.chain]
        for folder in files.visited:
            found += files.first(folder / "AGENTS.md", folder / "CLAUDE.md")
        return map(files.read, found)


CLIENT = Opencode()
