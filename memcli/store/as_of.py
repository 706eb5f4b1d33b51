"""Two timelines: what the store knew at a time, and what was true at a time."""

from dataclasses import replace
from functools import cache

from memcli.record.model import Record
from memcli.record.times import timestamp
from memcli.store.audit.event import Touch
from memcli.store.memory_store import Shelf
from memcli.store.versions import versions_of
from memcli.store.workspace import Catalog, Entry, State


class Past:
    """A lens for `Catalog`: it shows each entry as it was, or not at all."""

    def __init__(self, catalog: Catalog, known_at: float | None, valid_at: float | None) -> None:
        self._catalog, self._known_at, self._valid_at = catalog, known_at, valid_at
        self._touches = cache(_touches)

    def install(self) -> None:
        """From now on the catalog shows the past, and search matches the texts of that time."""
        catalog = self._catalog
        catalog.refresh()
        for shelf in catalog.shelves if self._known_at is not None else []:
            touched = self._touches(shelf).items()
            ids = [
                id_
                for id_, steps in touched
                if any(touch.before and touch.before != touch.after for _, touch in steps)
            ]
            earlier = {
                e.row: then
                for e in catalog.having("id", ids, shelf)
                if (then := self._text_then(e)) != e.record
            }
            if earlier:
                shelf.index.pretend(earlier)
        catalog.lens = self

    def __call__(self, entry: Entry) -> Entry | None:
        if entry.state == "erased":
            return entry
        if not self._was_known(entry.shelf, entry.record):
            return None
        record = self._text_then(entry)
        if self._valid_at is not None and not _start(record) <= self._valid_at < _time(
            record, "mem.valid_until", float("inf")
        ):
            return None
        return replace(entry, record=record, state=self._state(entry, record))

    def _was_known(self, shelf: Shelf, record: Record) -> bool:
        if self._known_at is None:
            return True
        came = record.created or next((time for time, _ in self._touches(shelf).get(record.id, [])), 0)
        return came <= self._known_at

    def _text_then(self, entry: Entry) -> Record:
        if self._known_at is None:
            return entry.record
        later = [
            touch
            for time, touch in self._touches(entry.shelf).get(entry.record.id, [])
            if time > self._known_at
        ]
        earlier = next((touch.before for touch in later if touch.before != touch.after), None)
        return versions_of(entry).get(earlier, entry.record) if earlier else entry.record

    def _state(self, entry: Entry, record: Record) -> State:
        shelf, when = entry.shelf, self._known_at if self._known_at is not None else self._valid_at or 0
        later = [
            touch.archived
            for time, touch in self._touches(shelf).get(record.id, [])
            if time > when and touch.archived is not None
        ]
        if (not later[0]) if later else entry.state == "archived":
            return "archived"
        for _, _, heir, _ in shelf.index.records(
            "id IN (SELECT new FROM retirements WHERE old = ?)", [record.id]
        ):
            if self._was_known(shelf, heir) and (self._valid_at is None or _start(heir) <= self._valid_at):
                return "superseded"
        expiry = self._catalog.expiry(shelf, record)
        if expiry is not None and expiry <= when:
            return "expired"
        return "elsewhere" if entry.state == "elsewhere" else "live"


def _time(record: Record, attribute: str, default: float) -> float:
    return timestamp(record.text(attribute)) if attribute in record.attributes else default


def _start(record: Record) -> float:
    return _time(record, "mem.valid_from", record.created)


def _touches(shelf: Shelf) -> dict[str, list[tuple[float, Touch]]]:
    found: dict[str, list[tuple[float, Touch]]] = {}
    for event in shelf.log.read()[0].values():
        for touch in event.records if event.operation != "prune" else []:
            found.setdefault(touch.id, []).append((timestamp(event.time), touch))
    return found
