"""The one filter language of list, search and export."""

from collections.abc import Sequence
from dataclasses import dataclass

from memcli.record.globs import covers
from memcli.record.model import Record


@dataclass(frozen=True)
class Filter:
    """A record must be of one of the kinds and have all of the tags."""

    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    path: str | None = None
    writer: str | None = None
    since: float | None = None
    until: float | None = None
    ids: frozenset[str] | None = None

    def __bool__(self) -> bool:
        return self != Filter()

    def matches(self, record: Record) -> bool:
        if self.ids is not None and record.id not in self.ids:
            return False
        if self.kinds and record.kind not in self.kinds:
            return False
        if self.tags and not _folded(self.tags) <= _folded(record.strings("mem.tags")):
            return False
        if self.writer and self.writer.casefold() != record.written_by.name.casefold():
            return False
        if self.since is not None and record.written < self.since:
            return False
        if self.until is not None and not 0 != record.written < self.until:
            return False
        return self.path is None or covers(record.paths, self.path)


def _folded(words: Sequence[str]) -> set[str]:
    return {word.casefold() for word in words}


def several(value: str | Sequence[str] | None) -> tuple[str, ...]:
    return () if not value else (value,) if isinstance(value, str) else tuple(value)
