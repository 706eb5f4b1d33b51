"""Records that were changed without mem, and putting that on the log."""

from dataclasses import replace

from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.store.audit import verify as verifier
from memcli.store.audit.committed_events import State
from memcli.store.audit.event import Event, Touch, record_digest
from memcli.store.memory_store import MemoryStore
from memcli.store.versions import earlier_versions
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
    if store not in workspace.stores:
        return {}
    records = {record.id: record for _, _, record, _ in store.index.records()} | before_formatting(store)
    return {
        id_: (record_digest(record), id_as_name(id_) in store.archived) for id_, record in records.items()
    }


def before_formatting(store: MemoryStore) -> dict[str, Record]:
    """By id: the records that a formatter has rewritten, as the log knows them. Layout alone is no edit."""
    events = [event for event in store.log.read()[0].values() if event.operation != "repeat"]
    logged = {(t.id, t.after): event.n for event in events for t in event.records}
    known = {record_id for record_id, _ in logged}
    changed = {
        record.id: (name, record)
        for _, name, record, _ in store.index.records()
        if record.id in known and (record.id, record_digest(record)) not in logged
    }
    # Most often only the lines around the text have changed, and then git need not be asked.
    found = {
        id_: old
        for id_, (_, record) in changed.items()
        for ending in ("", "\n")
        if (id_, record_digest(old := replace(record, body=record.body.strip("\n") + ending))) in logged
    }
    if rest := {id_: name for id_, (name, _) in changed.items() if id_ not in found}:
        from memcli.formats.formatting import is_same_record

        earlier = [
            (logged.get((old.id, record_digest(old)), 0), old) for old in earlier_versions(store, rest)
        ]
        for n, old in sorted(earlier, key=lambda pair: pair[0]):
            if n and is_same_record(old, changed[old.id][1]):
                found[old.id] = old
    return found
