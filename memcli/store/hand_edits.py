"""Records that were changed without mem, and putting that on the log."""

from dataclasses import replace

from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.store.audit import verify as verifier
from memcli.store.audit.committed_events import State
from memcli.store.audit.event import Touch, record_digest
from memcli.store.audit.ledger import Ledger
from memcli.store.memory_store import MemoryStore
from memcli.store.versions import earlier_versions
from memcli.store.workspace import Workspace


def log_hand_edits(workspace: Workspace, store: MemoryStore) -> None:
    """The caller holds the lock."""
    ledger = Ledger.kept(store.log)
    if touches := hand_edits(store, indexed_states(store, ledger), ledger):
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
    return _states(store, digests, Ledger.kept(store.log))


def indexed_states(store: MemoryStore, ledger: Ledger) -> dict[str, State]:
    return _states(store, store.index.digests(), ledger)


def _states(store: MemoryStore, digests: dict[str, str], ledger: Ledger) -> dict[str, State]:
    digests |= {id_: record_digest(old) for id_, old in _reformatted(store, digests, ledger).items()}
    archived = store.archived
    return {id_: (digest, bool(archived) and id_as_name(id_) in archived) for id_, digest in digests.items()}


def before_formatting(store: MemoryStore) -> dict[str, Record]:
    """By id: the records that a formatter has rewritten, as the log knows them. Layout alone is no edit."""
    return _reformatted(store, store.index.digests(), Ledger.kept(store.log))


def _reformatted(store: MemoryStore, digests: dict[str, str], ledger: Ledger) -> dict[str, Record]:
    ids = [id_ for id_, digest in digests.items() if digest not in ledger.states.get(id_, (digest,))]
    changed = {record.id: (name, record) for _, name, record, _ in store.index.with_ids(ids)}
    # Most often only the lines around the text have changed, and then git need not be asked.
    found = {
        id_: old
        for id_, (_, record) in changed.items()
        for ending in ("", "\n")
        if ledger.n_of(id_, record_digest(old := replace(record, body=record.body.strip("\n") + ending)))
    }
    if rest := {id_: name for id_, (name, _) in changed.items() if id_ not in found}:
        from memcli.formats.formatting import is_same_record

        earlier = [
            (ledger.n_of(old.id, record_digest(old)) or 0, old) for old in earlier_versions(store, rest)
        ]
        for n, old in sorted(earlier, key=lambda pair: pair[0]):
            if n and is_same_record(old, changed[old.id][1]):
                found[old.id] = old
    return found
