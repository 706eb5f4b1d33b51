"""One event of the log: an immutable JSON file, named by the SHA-256 of its canonical form.

An event holds ids and digests, never a text, key or query, so erasing a memory changes no event.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from memcli.errors import BadInput
from memcli.record.model import Json, Record
from memcli.record.names import digest
from memcli.record.times import timestamp
from memcli.record.validate import check_storable
from memcli.store.audit.usage import REPEAT_BY, Usage

FORMAT = 1
FILE_NAME = re.compile(r"([0-9a-f]{64})\.json")
SHORT = 16  # characters of a hash by which `accept` and `prune` name an event


@dataclass(frozen=True)
class Touch:
    """What an event did to one record. A digest of None means that there was no record."""

    id: str
    before: str | None
    after: str | None
    archived: bool | None = None  # if the event changed that


@dataclass(frozen=True)
class Event:
    time: str
    actor: Json  # person, and agent if there was one
    source: str  # cli, python, hook, mcp or http
    operation: str
    records: list[Touch] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    n: int = 1  # one more than the highest parent's
    usage: Json = field(default_factory=dict)  # reads and searches since this checkout's last event
    retired: Json = field(default_factory=dict)  # by id: a `text_digest` of what it superseded or archived
    files: Json = field(
        default_factory=dict
    )  # the store's other files that it changed: a `file_digest` of each
    excuses: list[str] = field(default_factory=list)  # events that were accepted as lost, or pruned
    carried: Json = field(default_factory=dict)  # the usage of all pruned events

    def to_json(self) -> Json:
        fields = {
            name: value for name, value in vars(self).items() if value or name in ("parents", "records")
        }
        touches = [
            {k: v for k, v in asdict(touch).items() if k != "archived" or v is not None}
            for touch in self.records
        ]
        return {"format": FORMAT, **fields, "records": touches}

    def counted(self) -> Usage:
        """What this event adds to the usage: the reads that it brings, its day, and a repeat."""
        usage, when = Usage.from_json(self.usage), timestamp(self.time)
        repeated = [touch.id for touch in self.records] if self.operation == "repeat" else []
        for action in ("repeat", REPEAT_BY + (self.actor.get("agent") or self.actor.get("person") or "")):
            usage.note(action, repeated, when)
        return usage

    def file(self) -> tuple[str, bytes]:
        data = canonical(self.to_json())
        return digest(data), data


def canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode(
        errors="replace"
    )


def record_digest(record: Record) -> str:
    """Of the JSON form, so that saving a file in another encoding is no change."""
    return digest(canonical(record.to_json()), 32)


def text_digest(record: Record) -> str:
    return digest(canonical([record.id, record.text("mem.created_at"), record.body]), SHORT)


def file_digest(data: bytes | None) -> str:
    """Empty for no file."""
    return "" if data is None else digest(data, SHORT)


def read_event(name: str, data: bytes) -> Event:
    """The event with that hash, or BadInput."""
    if digest(data.rstrip(b"\r\n")) != name and digest(_unformatted(data)) != name:
        raise BadInput("its content does not match its name: it was edited, or swapped with another")
    try:
        fields = json.loads(data)
        known = {name: fields[name] for name in Event.__dataclass_fields__ if name in fields}
        event = Event(**{**known, "records": [Touch(**touch) for touch in fields["records"]]})
        timestamp(event.time)
        texts = [event.source, event.operation, *event.parents, *event.excuses, *event.actor.values()]
        texts += [*event.retired, *event.retired.values(), *event.files, *event.files.values()]
        texts += [touch.id for touch in event.records]
        texts += [text for touch in event.records for text in (touch.before, touch.after) if text is not None]
        check_storable(["".join(texts), *event.actor, event.usage, event.carried])
        is_valid = (
            type(event.n) is int
            and all(isinstance(items, list) for items in (event.parents, event.excuses, fields["records"]))
            and all(isinstance(touch.archived, bool | None) for touch in event.records)
        )
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        is_valid = False
    if not is_valid:
        raise BadInput("it is not a valid event")
    return event


def _unformatted(data: bytes) -> bytes:
    """The canonical form of what a formatter has laid out anew. A name that stands twice could hide a value."""

    def once_each(pairs: list[tuple[str, Any]]) -> Json:
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError
        return fields

    try:
        return canonical(json.loads(data, object_pairs_hook=once_each))
    except (ValueError, RecursionError):
        return data
