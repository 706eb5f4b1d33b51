"""What was read from disk, on its way to a store or another format."""

from dataclasses import dataclass, field
from typing import NamedTuple

from memcli.agent_files.reader import Found
from memcli.record.model import Record


class IncomingRecord(NamedTuple):
    """A record that came as a record, and the file that it was spelled in."""

    record: Record
    path: str
    spelling: bytes | None = None
    format: str = "json"  # unless it has a spelling
    is_sensitive: bool = False  # by its bundle's word


@dataclass
class Input(Found):
    records: list[IncomingRecord] = field(default_factory=list)
    tombstones: dict[str, tuple[str, str]] = field(default_factory=dict)  # by id: a bundle, its format
