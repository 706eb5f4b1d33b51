"""Every memory with its band, kept between the dashboard's requests for as long as the stores stand still."""

import hashlib
import json
from collections import Counter
from functools import cached_property
from weakref import WeakKeyDictionary

from memcli.operations import read
from memcli.record.model import Json
from memcli.record.times import DAY
from memcli.store.health import Vitality
from memcli.store.lookup import contested_keys
from memcli.store.workspace import Catalog, Entry
from memcli.upkeep.dedup import repeat_on_write, whole_store
from memcli.upkeep.dedup.whole_store import Pair

BANDS = ("strong", "fading", "nearly archived", "archived")
_MOST_LOOKED_UP = 50
Claim = tuple[str, ...]


class Survey:
    def __init__(self, catalog: Catalog, stamp: str, previous: "Survey | None") -> None:
        self.stamp = stamp
        entries = sorted(catalog.entries(), key=read.listing_order)
        self.live = catalog.in_force(entries, complete=True)
        self.archived = [entry for entry in entries if entry.state == "archived"]
        vitality = Vitality(catalog)
        self.bands = {entry: vitality.band(entry) for entry in self.live}
        self.bands |= dict.fromkeys(self.archived, "archived")
        # An expiry changes what is live without changing a file.
        expiries = (catalog.expiry(entry.shelf, entry.record) for entry in self.live)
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
            "store": sorted({entry.shelf.name for entry in self.bands}),
        }

    def counts(self, entries: list[Entry]) -> dict[str, int]:
        counted = Counter(self.bands[entry] for entry in entries)
        return {band: counted[band] for band in BANDS}

    def to_compare(self, catalog: Catalog) -> list[list[Entry]]:
        if self._pairs is not None:
            return []
        known, suspects = self._compared or (set(), set())
        new = [entry for entry in self.live if _claim(entry) not in known]
        if self._compared is None or len(new) > _MOST_LOOKED_UP:
            return whole_store.scopes_of(catalog, self.live)
        alike = {
            other.id
            for entry in new
            for _, other in repeat_on_write.related(catalog, entry.shelf, entry.record)
        }
        ids = suspects | alike | {entry.record.id for entry in new}
        return whole_store.scopes_of(catalog, [entry for entry in self.live if entry.record.id in ids])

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


_latest: WeakKeyDictionary[Catalog, Survey] = WeakKeyDictionary()


def current(catalog: Catalog) -> Survey:
    """Refreshes the catalog. No record is loaded unless something has changed."""
    catalog.refresh()
    stamp, known = _stamp(catalog), _latest.get(catalog)
    if known is None or known.stamp != stamp or known.good_until <= catalog.now:
        known = _latest[catalog] = Survey(catalog, stamp, known)
    return known


def _claim(entry: Entry) -> Claim:
    return entry.shelf.name, entry.record.id, entry.record.body, *entry.record.paths


def _stamp(catalog: Catalog) -> str:
    shelves = [
        [
            shelf.name,
            # A changed file gets a new row. The stamps tell a rebuilt index apart.
            shelf.index.query("SELECT count(*), max(row), total(stamp % 1000003) FROM files"),
            sorted(shelf.archived),
            sorted(shelf.erased),
            catalog.usage(shelf).to_json(),
        ]
        for shelf in catalog.shelves
    ]
    setting = [catalog.found_root and catalog.branch, catalog.now // DAY, repr(Vitality(catalog).rates)]
    return hashlib.sha256(json.dumps([shelves, setting]).encode()).hexdigest()
