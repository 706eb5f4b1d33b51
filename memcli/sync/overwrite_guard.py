"""Export never replaces a file that holds text the store lacks."""

import json
from functools import cached_property
from pathlib import Path

from memcli.agent_files.past_exports import Exported
from memcli.agent_files.synced_file import read_owned
from memcli.errors import BadInput, Problem
from memcli.formats import line_endings, record_formats
from memcli.formats.compose import Output
from memcli.formats.contained_text import content_lines
from memcli.formats.matching import BASE, print_of, text_below_heading
from memcli.formats.model import Source, home_of
from memcli.formats.passages import heading_of
from memcli.formats.symptom_text import with_symptoms
from memcli.record.file import dump, parse
from memcli.record.model import Record
from memcli.store.workspace import Entry, Workspace

_LACKS = "not overwritten: it holds text that the store lacks ({}). Import it first, or use --force"


class OverwriteGuard:
    def __init__(
        self, workspace: Workspace, format_name: str, output: Output, out: Path, earlier: Exported
    ) -> None:
        self._workspace, self._format_name, self._output = workspace, format_name, output
        self._out, self._earlier = out, earlier

    def __call__(self, path: str, data: bytes) -> Problem | None:
        try:
            if self._format_name in ("records", "json"):
                reason = None if self._is_ours(path, data) else self._unknown_record(path, data)
            else:
                reason = self._agent_file(path, data)
        except BadInput as error:
            reason = None if self._is_ours(path, data) else _LACKS.format(error.message)
        return Problem(path, reason) if reason else None

    def _is_ours(self, path: str, data: bytes) -> bool:
        return self._earlier.is_untouched(self._out / path, data)

    @cached_property
    def _entries(self) -> list[Entry]:
        exported = {placement.record.id for placement in self._output.placements}
        return [e for e in self._workspace.entries() if e.store.name == "repo" or e.record.id in exported]

    @cached_property
    def _by_id(self) -> dict[str, Record]:
        return {entry.record.id: entry.record for entry in self._workspace.entries()}

    @cached_property
    def _known(self) -> set[object]:
        """What the store has or had of its files, and the texts that it has written out under a heading."""
        known: set[object] = set()
        for record in (entry.record for entry in self._entries):
            known |= {(print_, _spelling(record)) for print_ in (print_of(record), record.text(BASE))}
            if home_of(record) is None:
                for text in (record.body, with_symptoms(record.body, record)):
                    known.add((heading_of(record), "\n".join(content_lines(text))))
        return known

    def _unknown_record(self, path: str, data: bytes) -> str | None:
        records, problems = (
            ([parse(data)], [])
            if self._format_name == "records"
            else record_formats.read_json(line_endings.to_text(data)[0], path)
        )
        if problems:
            return _LACKS.format(f"line {problems[0].line}")
        for record in records:
            stored = self._by_id.get(record.id)
            bare = record.with_attributes({"mem.archived": None, "mem.private": None})
            if stored is None or (stored != bare and (stored.version or 1) <= (record.version or 1)):
                return _LACKS.format(record.key)
        if self._format_name == "records" and data != dump(records[0]):
            written = set(self._output.files[path].splitlines())
            if any(b"#" in line and line not in written for line in data.splitlines()):
                return _LACKS.format("a comment")
        return None

    def _agent_file(self, path: str, data: bytes) -> str | None:
        in_place = self._out == self._workspace.root
        own = (
            [e.record for e in self._entries if e.state == "live" and home_of(e.record) == ("", path)]
            if in_place
            else []
        )
        kept = {placement.record.id for placement in self._output.placements}
        if dropped := next((record.key for record in own if record.id not in kept), None):
            return f"this export would remove {dropped} from the file; --force does so"
        if self._is_ours(path, data):
            return None
        known = self._output.documents.get(path)
        if known is None:
            return _LACKS.format("an earlier side file")
        source = Source(known.source.format, path)
        old, new = (
            read_owned(source, text, self._workspace.address())
            for text in (data, self._output.files.get(path, b""))
        )
        coming = {(print_of(record), _spelling(record)) for record in new.document.records}
        for record in old.document.records:
            signs = {(print_of(record), _spelling(record)), (record.title, text_below_heading(record))}
            if signs.isdisjoint(self._known) and signs.isdisjoint(coming):
                return _LACKS.format(repr(record.title or record.body[:50]))
        other_lines = (
            [text for _, text in owned.document.source.spelling.get("other_lines", [])]
            for owned in (old, new)
        )
        if lost := [text for text in set(next(other_lines)) - set(next(other_lines)) if text.strip()]:
            return _LACKS.format(repr(lost[0][:50]))
        if set(old.cut.items) - set(new.cut.items) or old.cut.unread != new.cut.unread:
            return "not overwritten: it has a managed block. Use `mem sync` there, or --force"
        return None


def _spelling(record: Record) -> str:
    """The parts of a record's spelling that can hold words."""
    raw = [record.attributes.get("mem.raw.json"), *(link.get("raw") for link in record.links)]
    return json.dumps([content_lines(record.text("mem.raw.header")), list(filter(None, raw))])
