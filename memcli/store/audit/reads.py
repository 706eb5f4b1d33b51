"""The clone's chain of reads and searches. Its counts ride along in the next tracked event."""

import json

from memcli.disk import clone_state
from memcli.disk.store_folder import Folder
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.store.audit.event import canonical
from memcli.store.audit.usage import Usage


def append(folder: Folder, entry: Json) -> None:
    with clone_state.opened(folder.state) as db:
        [last] = db.execute("SELECT entry FROM reads ORDER BY rowid DESC LIMIT 1").fetchone() or [b""]
        db.execute("INSERT INTO reads VALUES (?, 0)", [canonical({**entry, "previous": digest(last, 16)})])


def entries(folder: Folder) -> list[Json]:
    return [json.loads(line) for line in _lines(folder)]


def unsent(folder: Folder) -> tuple[Usage, int]:
    """What no tracked event has carried yet, and the last row that this covers."""
    usage, rows = Usage(), clone_state.query(folder.state, "SELECT rowid, entry FROM reads WHERE NOT is_sent")
    for entry in (json.loads(line) for _, line in rows):
        # Only a search's best hit counts as recalled: the others may be noise.
        ids = entry["ids"][:1] if entry["operation"] == "search" else entry["ids"]
        usage.note(entry["operation"], ids, entry["time"])
    return usage, max((row for row, _ in rows), default=0)


def mark_sent(folder: Folder, through: int) -> None:
    with clone_state.opened(folder.state, must_keep=True) as db:
        db.execute("UPDATE reads SET is_sent = 1 WHERE NOT is_sent AND rowid <= ?", [through])


def first_break(folder: Folder) -> int | None:
    """The number of the first entry that does not follow from the one before it."""
    previous = b""
    for number, line in enumerate(_lines(folder), 1):
        if f'"previous":"{digest(previous, 16)}"'.encode() not in line:
            return number
        previous = line
    return None


def _lines(folder: Folder) -> list[bytes]:
    sql = "SELECT CAST(entry AS BLOB) FROM reads ORDER BY rowid"
    return [line for (line,) in clone_state.query(folder.state, sql)]
