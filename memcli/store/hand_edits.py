"""Records that were changed without mem, and putting that on the log."""

from dataclasses import replace

from memcli.record.names import id_as_name
from memcli.store.audit import verify as verifier
from memcli.store.audit.committed_events import State
from memcli.store.audit.event import Event, Touch, record_digest
from memcli.store.memory_store import Shelf
from memcli.store.recording import only_warning
from memcli.store.workspace import Catalog


def log_hand_edits(catalog: Catalog, shelf: Shelf) -> None:
    """The caller holds the lock."""
    if touches := hand_edits(shelf, record_states(catalog, shelf)):
        with only_warning(shelf, catalog.reporter):
            shelf.log.append(replace(catalog.event("hand-edit"), records=touches))


def hand_edits(shelf: Shelf, states: dict[str, State]) -> list[Touch]:
    events: dict[str, Event] = shelf.log.read()[0]
    return [
        Touch(record_id, last, now, True if is_archived else None)
        for record_id, last in sorted(verifier.unlogged(events, states).items())
        for now, is_archived in [states.get(record_id, (None, False))]
        # While a file is unreadable, its record only seems to be gone.
        if now or not shelf.problems()
    ]


def record_states(catalog: Catalog, shelf: Shelf) -> dict[str, State]:
    records = (record for _, _, record, _ in shelf.index.records()) if shelf in catalog.shelves else ()
    return {record.id: (record_digest(record), id_as_name(record.id) in shelf.archived) for record in records}
