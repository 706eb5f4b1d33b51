"""`mem maintain`: archiving what has expired or faded. It destroys nothing."""

import os
from typing import NamedTuple

from memcli.record.globs import fixed_folder
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.search import links
from memcli.store.audit import reads
from memcli.store.health import Vitality
from memcli.store.memory_store import Change, Shelf
from memcli.store.recording import only_warning
from memcli.store.workspace import Catalog, Entry


class Finding(NamedTuple):
    entry: Entry
    action: str  # archive or review
    reason: str  # expired, faded or orphaned
    strength: float


def maintain(catalog: Catalog, *, as_of: float | None = None, dry_run: bool = False) -> list[Finding]:
    catalog.refresh()
    shelves = [shelf for shelf in catalog.shelves if shelf.name == "repo" or shelf.is_private]
    with catalog.changing(*([] if dry_run else shelves)):
        now = catalog.now if as_of is None else as_of
        vitality = Vitality(catalog, now)
        findings = {shelf: _findings(catalog, shelf, vitality, now) for shelf in shelves}
        for shelf in [] if dry_run else shelves:
            if ids := {one.entry.record.id for one in findings[shelf] if one.action == "archive"}:
                catalog.commit(shelf, Change("maintain", archive=ids))
            elif reads.unsent(shelf.folder)[0].records:  # so that other clones count them too
                with only_warning(shelf, catalog.reporter):
                    shelf.log.append(catalog.event("maintain"))
        return [finding for found in findings.values() for finding in found]


def _findings(catalog: Catalog, shelf: Shelf, vitality: Vitality, now: float) -> list[Finding]:
    in_blocks = {mark.partition(".")[0] for mark in shelf.folder.names("synced") if mark.endswith(".in")}
    findings = []
    # Neither the branch nor today's date may change the answer, so expiry is worked out afresh.
    for entry in catalog.entries(shelves=[shelf]):
        record = entry.record
        if entry.state not in ("live", "expired", "elsewhere") or record.pinned:
            continue
        expiry, strength = catalog.expiry(shelf, record), vitality.strength(entry)
        if expiry is not None and expiry <= now:
            findings.append(Finding(entry, "archive", "expired", strength))
        elif strength >= vitality.rates.archive_below and is_about_nothing(catalog, record):
            findings.append(Finding(entry, "review", "orphaned", strength))
        elif strength < vitality.rates.archive_below and vitality.rates.per_day(record.kind):
            # Agents read an agent file without being counted.
            is_synced = id_as_name(record.id) in in_blocks or (
                "mem.origin" in record.attributes and not record.text("mem.outside")
            )
            if not _has_strong_neighbour(catalog, entry, vitality):
                findings.append(Finding(entry, "review" if is_synced else "archive", "faded", strength))
    return sorted(findings, key=lambda one: (one.action, one.entry.record.key, one.entry.record.id))


def _has_strong_neighbour(catalog: Catalog, entry: Entry, vitality: Vitality) -> bool:
    """Within its own store, since every clone has that."""
    rows = {row for _, row in links.linked([entry.shelf.index], entry.record)} - {entry.row}
    neighbours = catalog.having("row", rows, entry.shelf) if rows else []
    return any(
        other.state == "live"
        and (other.record.pinned or vitality.strength(other) >= vitality.rates.strong_from)
        for other in neighbours
    )


def is_about_nothing(catalog: Catalog, record: Record) -> bool:
    """Whether a written memory's paths are all gone, as after a rename."""
    if catalog.found_root is None or record.address.level != "repo" or "mem.origin" in record.attributes:
        return False
    places = [catalog.root / fixed_folder(glob) for glob in record.paths if not glob.startswith("!")]
    return bool(places) and not any(map(os.path.lexists, places))
