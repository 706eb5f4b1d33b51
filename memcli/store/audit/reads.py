"""The local chain of reads and searches. Git ignores it, so that reading never dirties the tree.

Its counts ride along in the next tracked event; a `sent` line says how far they have been carried.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from memcli.disk.files import read_bytes
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.store.audit.event import canonical
from memcli.store.audit.usage import Usage

_NAME = "reads.jsonl"
_SENT = b'"operation":"sent"'
_TAIL_BYTES = 1 << 16


def append(folder: Folder, entry: Json) -> None:
    """A checkout that cannot be written to can still be read, so a failure here is silent."""
    with suppress(OSError), ExitStack() as held:
        if sys.platform == "win32":  # elsewhere, importing filelock would slow every search
            from filelock import FileLock

            held.enter_context(FileLock(folder.local("reads.lock"), timeout=5))
        log = held.enter_context(open(folder.local(_NAME), "a+b"))
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(log, fcntl.LOCK_EX)
        log.seek(max(log.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        tail = log.read()
        previous = tail.rstrip(b"\n").rpartition(b"\n")[2]
        line = canonical({**entry, "previous": digest(previous, 16)})
        log.write((b"" if tail.endswith(b"\n") or not tail else b"\n") + line + b"\n")


def entries(folder: Folder) -> Iterator[Json]:
    return _parsed(_contents(folder))


def unsent(folder: Folder) -> tuple[Usage, int]:
    """What no tracked event has carried yet, and the length of the log that this covers."""
    data, usage, start = _contents(folder), Usage(), 0
    if (found := data.rfind(_SENT)) >= 0:
        for sent in _parsed(data[data.rfind(b"\n", 0, found) + 1 :].partition(b"\n")[0]):
            start = sent["through"] if type(sent.get("through")) is int else 0
    for entry in _parsed(data[start:]):
        if entry["operation"] != "sent":
            # Only a search's best hit counts as recalled: the others may be noise.
            ids = entry["ids"][:1] if entry["operation"] == "search" else entry["ids"]
            usage.note(entry["operation"], ids, entry["time"])
    return usage, len(data)


def mark_sent(folder: Folder, through: int, when: float) -> None:
    append(folder, {"operation": "sent", "ids": [], "time": int(when), "through": through})


def first_break(folder: Folder) -> int | None:
    """The number of the first line that does not follow from the one before it."""
    previous = b""
    for number, line in enumerate(_contents(folder).splitlines(), 1):
        if [entry.get("previous") for entry in _parsed(line)] != [digest(previous, 16)]:
            return number
        previous = line
    return None


def _contents(folder: Folder) -> bytes:
    try:
        return read_bytes(folder.part(f"local/{_NAME}"))
    except BadInput:
        return b""


def _parsed(data: bytes) -> Iterator[Json]:
    for line in data.splitlines():
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entry = json.loads(line)
            if (
                isinstance(entry["operation"], str)
                and 0 <= entry["time"] < 1e11
                and all(type(id_) is str for id_ in entry["ids"])
            ):
                yield entry
