"""What a merge can leave behind: two records under one key, and edits of a retired record."""

from collections import defaultdict

from memcli.record.kinds import appends
from memcli.store.agent_permissions import is_hidden_from
from memcli.store.audit.event import text_digest
from memcli.store.audit.ledger import Ledger
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace


def late_edits(store: MemoryStore, entries: list[Entry]) -> list[Entry]:
    """The retired entries of a store whose text is not the one that was retired."""
    retired = [
        entry
        for entry in entries
        if entry.store is store and entry.state in ("superseded", "archived") and not entry.in_lesson_file
    ]
    seen = Ledger.kept(store.log).retired if retired else {}
    return [e for e in retired if e.record.id in seen and text_digest(e.record) not in seen[e.record.id]]


def sharing_a_key(workspace: Workspace) -> list[Entry]:
    """Records that nothing supersedes, where a store has several under one key."""
    repeated = "SELECT key FROM records {} GROUP BY key HAVING count(*) > 1"
    current = "id NOT IN (SELECT old FROM retirements)"
    among_repeated = f"WHERE key IN ({repeated.format('')}) AND {current}"
    return workspace.entries(f"key IN ({repeated.format(among_repeated)}) AND {current}")


def contested_keys(entries: list[Entry]) -> list[list[Entry]]:
    """Groups of live records that claim one chosen key at one address, as a merge can leave them. Newest first."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.state == "live" and not appends(entry.record.kind):
            record = entry.record
            # Two agents' private memories never meet.
            owner = record.written_by.name if entry.store.is_private and is_hidden_from("", record) else ""
            groups[entry.store.name, owner, record.address.level, record.identity].append(entry)
    contested = (group for _, group in sorted(groups.items()) if len(group) > 1)
    return [sorted(group, key=lambda entry: entry.precedence, reverse=True) for group in contested]
