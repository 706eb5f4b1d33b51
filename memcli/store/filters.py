"""The one filter language of list, search and export."""

import os
from collections.abc import Sequence
from pathlib import Path
from posixpath import normpath
from typing import NamedTuple

from memcli.errors import BadInput
from memcli.record.globs import covers
from memcli.record.model import Record
from memcli.record.names import canonical, caseless

Several = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None


class Filter(NamedTuple):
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
        if self.kinds and canonical(record.kind) not in map(canonical, self.kinds):
            return False
        if self.tags and not _folded(self.tags) <= _folded(record.strings("mem.tags")):
            return False
        if self.writer and caseless(self.writer) != caseless(record.written_by.name):
            return False
        if self.since is not None and record.written < self.since:
            return False
        if self.until is not None and not 0 != record.written < self.until:
            return False
        return self.path is None or covers(record.paths, self.path)


def _folded(words: Sequence[str]) -> set[str]:
    return set(map(caseless, words))


def several(value: Several) -> tuple[str, ...]:
    values = [value] if isinstance(value, str | os.PathLike) else value or ()
    return tuple(map(str, values)) if value else ()


def from_root(root: Path | None, path: str) -> str:
    """One spelling of a path that is absolute, or relative to the repo's root."""
    if not path.strip():
        raise BadInput("a path cannot be empty")
    if root and os.path.isabs(path):
        path = Path(os.path.relpath(os.path.realpath(path), root)).as_posix()
    return normpath(path) + "/" * (path.endswith("/") and normpath(path) != ".")
