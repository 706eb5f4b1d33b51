"""Where an imported text stands in its file today."""

from contextlib import suppress
from typing import NamedTuple

from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.formats.rules import Rule
from memcli.record import limits
from memcli.record.encoding import decode
from memcli.record.model import Json
from memcli.store.workspace import Entry


class Origin(NamedTuple):
    path: str  # from the repo's root
    line: int | None  # None if the file no longer holds the text

    def __str__(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"


def place_of(entry: Entry, rule: Rule) -> Json:
    """As the fields of a result."""
    return origin._asdict() if (origin := origin_of(entry, rule)) else {"path": None, "line": None}


def origin_of(entry: Entry, rule: Rule) -> Origin | None:
    """Looked up when it is shown, since a stored line number would change with each edit above it."""
    if entry.in_lesson_file:
        return Origin(entry.path, entry.line)
    record, path = entry.record, entry.record.text("mem.thread")
    is_ours = entry.in_place or (entry.store.name == "repo" and "mem.origin" in record.attributes)
    if not (is_ours and path) or "mem.outside" in record.attributes:
        return None
    root = (entry.store.index.repo or entry.store.folder).path.parent
    with suppress(OSError, ValueError, BadInput):
        if (file := (root / path).resolve()).is_relative_to(root):
            text = decode(read_bytes(file, limits.RECORD_BYTES))[0].replace("\r\n", "\n")
            body, wanted = (part.replace("\r\n", "\n").strip() for part in (record.body, rule.text))
            at = text.find(wanted.partition("\n")[0], max(text.find(body), 0))
            return Origin(path, text.count("\n", 0, at) + 1 if at >= 0 else None)
    return None
