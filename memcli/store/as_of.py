"""Two timelines: what the store knew at a time, and what was true at a time."""

from dataclasses import replace
from functools import cache

from memcli.record.model import Record
from memcli.record.times import timestamp
from memcli.store.audit.event import Touch
from memcli.store.memory_store import MemoryStore
from memcli.store.versions import versions_of
from memcli.store.workspace import Entry, State, Workspace


class Past:
    """A as_of for `Workspace`: it shows each entry as it was, or not at all."""

    def __init__(self, workspace: Workspace, known_at: float | None, valid_at: float | None) -> None:
        self._workspace, self._known_at, self._valid_at = workspace, known_at, valid_at
        self._touches = cache(_touches)

    def install(self) -> None:
        """From now on the workspace shows the past, and search matches the texts of that time."""
        workspace = self._workspace
        workspace.refresh()
        for store in workspace.stores if self._known_at is not None else []:
            touched = self._touches(store).items()
            ids = [
                id_
                for id_, steps in touched
                if any(touch.before and touch.before != touch.after for _, touch in steps)
            ]
            earlier = {
                e.row: then
                for e in workspace.having("id", ids, store)
                if (then := self._text_then(e)) != e.record
            }
            if earlier:
                store.index.pretend(earlier)
        workspace.as_of = self

    def __call__(self, entry: Entry) -> Entry | None:
        if entry.state == "erased":
            return entry
        if not self._was_known(entry.store, entry.record):
            return None
        record = self._text_then(entry)
        if self._valid_at is not None and not _start(record) <= self._valid_at < _time(
            record, "mem.valid_until", float("inf")
        ):
            return None
        return replace(entry, record=record, state=self._state(entry, record))

    def _was_known(self, store: MemoryStore, record: Record) -> bool:
        if self._known_at is None:
            return True
        came = record.created or next((time for time, _ in self._touches(store).get(record.id, [])), 0)
        return came <= self._known_at

    def _text_then(self, entry: Entry) -> Record:
        if self._known_at is None:
            return entry.record
        later = [
            touch
            for time, touch in self._touches(entry.store).get(entry.record.id, [])
            if time > self._known_at
        ]
        earlier = next((touch.before for touch in later if touch.before != touch.after), None)
        return versions_of(entry).get(earlier, entry.record) if earlier else entry.record

    def _state(self, entry: Entry, record: Record) -> State:
        store, when = entry.store, self._known_at if self._known_at is not None else self._valid_at or 0
        later = [
            touch.archived
            for time, touch in self._touches(store).get(store.retired_as(record.id), [])
            if time > when and touch.archived is not None
        ]
        if (not later[0]) if later else entry.state == "archived":
            return "archived"
        for _, _, heir, _ in store.index.records(
            "id IN (SELECT new FROM retirements WHERE old IN (?, ?))",
            [record.id, store.retired_as(record.id)],
        ):
            if self._was_known(store, heir) and (self._valid_at is None or _start(heir) <= self._valid_at):
                return "superseded"
        expiry = self._workspace.expiry(store, record)
        if expiry is not None and expiry <= when:
            return "expired"
        return "elsewhere" if entry.state == "elsewhere" else "live"


def _time(record: Record, attribute: str, default: float) -> float:
    return timestamp(record.text(attribute)) if attribute in record.attributes else default


def _start(record: Record) -> float:
    return _time(record, "mem.valid_from", record.created)


def _touches(store: MemoryStore) -> dict[str, list[tuple[float, Touch]]]:
    found: dict[str, list[tuple[float, Touch]]] = {}
    for event in store.log.read()[0].values():
        for touch in event.records if event.operation != "prune" else []:
            found.setdefault(touch.id, []).append((timestamp(event.time), touch))
    return found
