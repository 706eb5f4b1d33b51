"""Edits that met a retired record: one branch edited what another superseded or archived."""

from memcli.store.audit.event import text_digest
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry


def late_edits(store: MemoryStore, entries: list[Entry]) -> list[Entry]:
    """The retired entries of a store whose text is not the one that was retired."""
    retired = [
        entry for entry in entries if entry.store is store and entry.state in ("superseded", "archived")
    ]
    seen: dict[str, set[str]] = {}
    for event in store.log.read()[0].values() if retired else []:
        for record_id, text in event.retired.items():
            seen.setdefault(record_id, set()).add(text)
    return [e for e in retired if e.record.id in seen and text_digest(e.record) not in seen[e.record.id]]
