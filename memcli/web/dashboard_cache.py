"""Every memory with its band, kept between the dashboard's requests for as long as the stores stand still."""

import hashlib
import json
from collections import Counter
from functools import cached_property
from weakref import WeakKeyDictionary

from memcli.operations import read
from memcli.record.model import Json
from memcli.record.times import DAY
from memcli.store.decay import Health
from memcli.store.merge_conflicts import contested_keys
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup import repeat_on_write, whole_store
from memcli.upkeep.dedup.whole_store import Pair

BANDS = ("strong", "fading", "nearly archived", "archived")
_MOST_LOOKED_UP = 50
Claim = tuple[str, ...]


class Snapshot:
    def __init__(self, workspace: Workspace, stamp: str, previous: "Snapshot | None") -> None:
        self.stamp = stamp
        entries = sorted(workspace.entries(), key=read.listing_order)
        self.live = workspace.in_force(entries, complete=True)
        self.archived = [entry for entry in entries if entry.state == "archived"]
        health = Health(workspace)
        self.bands = {entry: health.band(entry) for entry in self.live}
        self.bands |= dict.fromkeys(self.archived, "archived")
        # An expiry changes what is live without changing a file.
        expiries = (workspace.expiry(entry.store, entry.record) for entry in self.live)
        self.good_until = min(filter(None, expiries), default=float("inf"))
        self.revision = f"{stamp[:16]}-{len(self.live)}"
        self._pairs: list[Pair] | None = None
        # Comparing all is slow. A pair needs two of: a new claim, one like it, one that was in a pair.
        self._compared: tuple[set[Claim], set[str]] | None = previous._compared if previous else None

    @cached_property
    def facets(self) -> Json:
        """What there is to filter by."""
        return {
            "kind": sorted({entry.record.kind for entry in self.bands}),
            "writer": sorted({entry.record.written_by.name for entry in self.bands}),
            "store": sorted({entry.store.name for entry in self.bands}),
        }

    def counts(self, entries: list[Entry]) -> dict[str, int]:
        counted = Counter(self.bands[entry] for entry in entries)
        return {band: counted[band] for band in BANDS}

    def to_compare(self, workspace: Workspace) -> list[list[Entry]]:
        if self._pairs is not None:
            return []
        known, suspects = self._compared or (set(), set())
        new = [entry for entry in self.live if _claim(entry) not in known]
        if self._compared is None or len(new) > _MOST_LOOKED_UP:
            return whole_store.scopes_of(workspace, self.live)
        alike = {
            other.id
            for entry in new
            for _, other in repeat_on_write.related(workspace, entry.store, entry.record)
        }
        ids = suspects | alike | {entry.record.id for entry in new}
        return whole_store.scopes_of(workspace, [entry for entry in self.live if entry.record.id in ids])

    def pairs(self, scopes: list[list[Entry]]) -> list[Pair]:
        """Conflicts, then duplicates. Two memories that claim one key are a conflict, whatever they say."""
        if self._pairs is None:
            rivals = [Pair("conflict", old, new) for new, *rest in contested_keys(self.live) for old in rest]
            unique = {
                frozenset((pair.older.record.id, pair.newer.record.id)): pair
                for pair in [*rivals, *whole_store.pairs_in(scopes)]
            }
            self._pairs = sorted(unique.values(), key=lambda pair: pair.relation)
            self._compared = set(map(_claim, self.live)), {record_id for ids in unique for record_id in ids}
        return self._pairs


_latest: WeakKeyDictionary[Workspace, Snapshot] = WeakKeyDictionary()


def current(workspace: Workspace) -> Snapshot:
    """Refreshes the workspace. No record is loaded unless something has changed."""
    workspace.refresh()
    stamp, known = _stamp(workspace), _latest.get(workspace)
    if known is None or known.stamp != stamp or known.good_until <= workspace.now:
        known = _latest[workspace] = Snapshot(workspace, stamp, known)
    return known


def _claim(entry: Entry) -> Claim:
    return entry.store.name, entry.record.id, entry.record.body, *entry.record.paths


def _stamp(workspace: Workspace) -> str:
    stores = [
        [
            store.name,
            # A changed file gets a new row. The stamps tell a rebuilt index apart.
            store.index.query("SELECT count(*), max(row), total(stamp % 1000003) FROM files"),
            sorted(store.archived),
            sorted(store.erased),
            workspace.usage(store).to_json(),
        ]
        for store in workspace.stores
    ]
    setting = [workspace.found_root and workspace.branch, workspace.now // DAY, repr(Health(workspace).rates)]
    return hashlib.sha256(json.dumps([stores, setting]).encode()).hexdigest()
