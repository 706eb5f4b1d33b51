"""`mem maintain`: archiving what has expired or faded. It destroys nothing."""

from functools import cache
from typing import NamedTuple

from memcli.formats.block.items import tag_of
from memcli.search import links
from memcli.store.audit import reads
from memcli.store.change import Change
from memcli.store.citations import is_about_nothing
from memcli.store.decay import Health
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace
from memcli.sync.target_files import tags_in_blocks


class Finding(NamedTuple):
    entry: Entry
    action: str  # archive or review
    reason: str  # expired, faded or orphaned
    strength: float


def maintain(workspace: Workspace, *, as_of: float | None = None, dry_run: bool = False) -> list[Finding]:
    workspace.refresh()
    stores = [store for store in workspace.stores if store.name == "repo" or store.is_private]
    with workspace.changing(*([] if dry_run else stores)):
        now = workspace.now if as_of is None else as_of
        health = Health(workspace, now)
        findings = {store: _findings(workspace, store, health, now) for store in stores}
        for store in [] if dry_run else stores:
            if ids := {one.entry.record.id for one in findings[store] if one.action == "archive"}:
                workspace.commit(store, Change("maintain", archive=ids))
            elif reads.unsent(store.folder)[0].records:  # so that other clones count them too
                with store.log_may_fail():
                    store.log.append(workspace.event("maintain"))
        return [finding for found in findings.values() for finding in found]


def _findings(workspace: Workspace, store: MemoryStore, health: Health, now: float) -> list[Finding]:
    in_blocks = cache(lambda: tags_in_blocks(workspace) if store.name == "repo" else set())
    findings = []
    # Neither the branch nor today's date may change the answer, so expiry is worked out afresh.
    for entry in workspace.entries(stores=[store]):
        record = entry.record
        if entry.state not in ("live", "expired", "elsewhere") or record.pinned or entry.in_place:
            continue
        expiry, strength = workspace.expiry(store, record), health.strength(entry)
        if expiry is not None and expiry <= now:
            findings.append(Finding(entry, "archive", "expired", strength))
        elif strength >= health.rates.archive_below and is_about_nothing(workspace, record):
            findings.append(Finding(entry, "review", "orphaned", strength))
        elif strength < health.rates.archive_below and health.fades(entry):
            # Agents read an agent file without being counted.
            is_synced = tag_of(record.id) in in_blocks() or (
                "mem.origin" in record.attributes and not record.text("mem.outside")
            )
            if not _has_strong_neighbour(workspace, entry, health):
                findings.append(Finding(entry, "review" if is_synced else "archive", "faded", strength))
    return sorted(findings, key=lambda one: (one.action, one.entry.record.key, one.entry.record.id))


def _has_strong_neighbour(workspace: Workspace, entry: Entry, health: Health) -> bool:
    """Within its own store, since every clone has that."""
    rows = {row for _, row in links.linked([entry.store.index], entry.record)} - {entry.row}
    neighbours = workspace.having("row", rows, entry.store) if rows else []
    return any(
        other.state == "live" and (other.record.pinned or health.strength(other) >= health.rates.strong_from)
        for other in neighbours
    )
