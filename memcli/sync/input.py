"""What was read from disk, on its way to a store or another format."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memcli.errors import Problem
from memcli.formats.model import Document
from memcli.record.model import Record
from memcli.sync.synced_file import Owned


class IncomingRecord(NamedTuple):
    """A record that came as a record, and the file that it was spelled in."""

    record: Record
    path: str
    spelling: bytes | None = None
    format: str = "json"  # unless it has a spelling


@dataclass
class Input:
    documents: dict[tuple[str, str], Document] = field(default_factory=dict)
    owned: dict[str, Owned] = field(default_factory=dict)  # the repo's own files, by path
    records: list[IncomingRecord] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    tombstones: dict[str, tuple[str, str]] = field(default_factory=dict)  # by id: a bundle, its format
