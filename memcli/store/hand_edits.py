"""Records that were changed without mem, and putting that on the log."""

from dataclasses import replace

from memcli.record.names import id_as_name
from memcli.store.audit import verify as verifier
from memcli.store.audit.committed_events import State
from memcli.store.audit.event import Touch, record_digest
from memcli.store.audit.ledger import Ledger
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace


def log_hand_edits(workspace: Workspace, store: MemoryStore) -> None:
    """The caller holds the lock."""
    ledger = Ledger.kept(store.log)
    if touches := hand_edits(store, indexed_states(store), ledger):
        with store.log_may_fail():
            store.log.append(replace(workspace.event("hand-edit"), records=touches))


def hand_edits(store: MemoryStore, states: dict[str, State], ledger: Ledger | None = None) -> list[Touch]:
    ledger = ledger or Ledger.read(store.log)
    return [
        Touch(record_id, last, now, True if is_archived else None)
        for record_id, last in sorted(verifier.unlogged(ledger, states).items())
        for now, is_archived in [states.get(record_id, (None, False))]
        # While a file is unreadable, its record only seems to be gone.
        if now or not store.problems()
    ]


def record_states(workspace: Workspace, store: MemoryStore) -> dict[str, State]:
    """For the audit: each digest is worked out afresh."""
    if store not in workspace.stores:
        return {}
    digests = {record.id: record_digest(record) for _, _, record, _ in store.index.records()}
    return _states(store, digests)


def indexed_states(store: MemoryStore) -> dict[str, State]:
    return _states(store, store.index.digests())


def _states(store: MemoryStore, digests: dict[str, str]) -> dict[str, State]:
    archived = store.archived
    return {id_: (digest, bool(archived) and id_as_name(id_) in archived) for id_, digest in digests.items()}
