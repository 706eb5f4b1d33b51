"""An agent file of the repo itself: its owner's text, and perhaps a managed block."""

from dataclasses import dataclass, replace

from memcli.errors import BadInput, Problem
from memcli.formats import line_endings
from memcli.formats.block import block
from memcli.formats.block.entries import Context
from memcli.formats.block.items import Cut
from memcli.formats.documents import read_text
from memcli.formats.model import Document, Source
from memcli.formats.registry import shape_of
from memcli.formats.shapes.note import Note
from memcli.record.conflict_markers import has_conflict_markers
from memcli.record.globs import whole_folder
from memcli.record.model import Address, Json, Record

UNMERGED = "this file holds merge conflict markers"


@dataclass
class Owned:
    data: bytes
    spelling: Json  # of the file as it is on this machine
    cut: Cut
    document: Document  # the owner's text alone
    problems: list[Problem]

    @property
    def is_only_a_block(self) -> bool:
        """True for a file that sync made to hold a block."""
        return self.cut.has_entries and not any(record.body.strip() for record in self.document.records)

    @property
    def context(self) -> Context:
        source = self.document.source
        probe = self.document.records or shape_of(source).read("text", source.path).units
        folder = whole_folder(list(probe[0].attributes.get("mem.paths", []))) if probe else ""
        return Context(folder or "", in_graph=source.format == "mcp-jsonl")

    def with_block(self, cut: Cut, *, markers: bool = True) -> bytes:
        text = block.paste(cut, shape_of(self.document.source), markers=markers)
        return line_endings.to_bytes(text, self.spelling)

    def with_rules(self, records: list[Record]) -> bytes | None:
        """None if the file is to go, as one that is a single rule does with it."""
        source, shape = self.document.source, shape_of(self.document.source)
        if isinstance(shape, Note) and not (records or self.cut.has_entries):
            return None
        return self.with_block(replace(self.cut, own=shape.render(records, source.spelling, source.path)))


def read_owned(source: Source, data: bytes, address: Address) -> Owned:
    text, spelling = line_endings.to_text(data)
    if has_conflict_markers(text):
        raise BadInput(UNMERGED, "`mem resolve` settles those in the managed block.")
    cut = block.cut(text, shape_of(source))
    return Owned(data, spelling, cut, *read_text(source, cut.own, spelling, address))
