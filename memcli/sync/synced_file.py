"""An agent file of the repo itself: its owner's text, and perhaps a managed block."""

from dataclasses import dataclass

from memcli.errors import BadInput, Problem
from memcli.formats import line_endings
from memcli.formats.documents import read_text
from memcli.formats.model import Document, Source
from memcli.formats.registry import shape_of
from memcli.record.conflict_markers import has_conflict_markers
from memcli.record.model import Address, Json
from memcli.sync.managed_block import block
from memcli.sync.managed_block.items import Cut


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
        return bool(self.cut.items) and not any(record.body.strip() for record in self.document.records)


def read_owned(source: Source, data: bytes, address: Address) -> Owned:
    text, spelling = line_endings.to_text(data)
    if has_conflict_markers(text):
        raise BadInput(
            "this file holds merge conflict markers", "`mem resolve` settles those in the managed block."
        )
    cut = block.cut(text, shape_of(source))
    return Owned(data, spelling, cut, *read_text(source, cut.own, spelling, address))
