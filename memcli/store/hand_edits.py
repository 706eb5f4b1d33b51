"""Records that were changed without mem, and putting that on the log."""

from dataclasses import replace

from memcli.record.names import id_as_name
from memcli.store.audit import verify as verifier
from memcli.store.audit.committed_events import State
from memcli.store.audit.event import Event, Touch, record_digest
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace


def log_hand_edits(workspace: Workspace, store: MemoryStore) -> None:
    """The caller holds the lock."""
    if touches := hand_edits(store, record_states(workspace, store)):
        with store.log_may_fail():
            store.log.append(replace(workspace.event("hand-edit"), records=touches))


def hand_edits(store: MemoryStore, states: dict[str, State]) -> list[Touch]:
    events: dict[str, Event] = store.log.read()[0]
    return [
        Touch(record_id, last, now, True if is_archived else None)
        for record_id, last in sorted(verifier.unlogged(events, states).items())
        for now, is_archived in [states.get(record_id, (None, False))]
        # While a file is unreadable, its record only seems to be gone.
        if now or not store.problems()
    ]


def record_states(workspace: Workspace, store: MemoryStore) -> dict[str, State]:
    records = (record for _, _, record, _ in store.index.records()) if store in workspace.stores else ()
    return {record.id: (record_digest(record), id_as_name(record.id) in store.archived) for record in records}
