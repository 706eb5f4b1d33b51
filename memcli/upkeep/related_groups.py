"""Which memories may be consolidated together, and whether a new one has joined a group of them."""

from memcli.formats.model import home_of
from memcli.record.kinds import behaviour
from memcli.record.model import Record
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep import clusters

# A summary could not honour these for one of its statements alone.
_OWN_TERMS = ("mem.ttl", "mem.cites", "mem.valid_from", "mem.valid_until")


def may_consolidate(record: Record) -> bool:
    return (
        behaviour(record.kind).second_write == "supersede"
        and record.kind != "summary"
        and "mem.created_at" in record.attributes
        and record.content_type != "application/json"
        and not (record.pinned or home_of(record) or record.lifecycle.expires_at)
        and not any(name in record.attributes for name in _OWN_TERMS)
    )


def groups(workspace: Workspace) -> list[list[Entry]]:
    places: dict[tuple[str, str, str | None], list[Entry]] = {}
    for entry in sorted(
        (e for e in workspace.entries() if not e.store.is_pool), key=lambda entry: entry.precedence
    ):
        if entry.state == "live" and may_consolidate(entry.record):
            address = entry.record.address
            places.setdefault((entry.store.name, address.level, address.value), []).append(entry)
    return [
        [entries[at] for at in group]
        for entries in places.values()
        for group in clusters.clusters([entry.record.body for entry in entries])
    ]


def group_size(workspace: Workspace, record: Record, *, private: bool) -> int:
    """The size of the group around a record that was just written, or 0. It reads a bounded part of the index."""
    if not may_consolidate(record):
        return 0
    store = workspace.user if private or record.is_private else workspace.repo
    sql = f"SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid DESC LIMIT {clusters.HOLDERS_PER_TERM}"
    terms = clusters.terms_of(record.body)
    rows = clusters.likeliest(terms, lambda term: [row for (row,) in store.index.query(sql, [f'"{term}"'])])
    size = 1 + sum(
        entry.state == "live"
        and entry.record.id not in (record.id, *record.retires)
        and entry.record.address == record.address
        and may_consolidate(entry.record)
        and clusters.related(terms, clusters.terms_of(entry.record.body))
        for entry in workspace.having("row", rows, store)
    )
    return size if size >= clusters.SMALLEST else 0
