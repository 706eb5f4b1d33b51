"""What an operation asks of a store."""

from dataclasses import dataclass, field

from memcli.record.model import Record


@dataclass
class Change:
    """All that one operation does to one store."""

    operation: str
    records: dict[str, Record] = field(default_factory=dict)
    archive: set[str] = field(default_factory=set)
    restore: set[str] = field(default_factory=set)
    erase: set[str] = field(default_factory=set)
    drop: set[str] = field(default_factory=set)  # with no marker: an agent file says it all, or it is undone
    files: dict[str, bytes | None] = field(default_factory=dict)
    spelled_like: dict[str, bytes] = field(default_factory=dict)  # by id: a file whose comments to keep
    file_names: dict[str, str] = field(default_factory=dict)  # by id: a broken file to replace

    def put(self, record: Record) -> "Change":
        self.records[record.id] = record
        return self

    def __bool__(self) -> bool:
        return bool(self.records or self.archive or self.restore or self.erase or self.drop or self.files)
