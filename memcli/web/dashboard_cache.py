"""What is kept between the dashboard's requests, for as long as the files that it comes from stand still."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from memcli.operations import read
from memcli.record.model import Json
from memcli.record.times import DAY
from memcli.store.decay import Health
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup import distinct
from memcli.web import surroundings

Value = TypeVar("Value")
BANDS = ("strong", "fading", "nearly archived", "archived")


class Snapshot:
    """Every memory with its band."""

    def __init__(self, workspace: Workspace, stamp: str) -> None:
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


_latest: WeakKeyDictionary[Workspace, Snapshot] = WeakKeyDictionary()
_kept: WeakKeyDictionary[Workspace, dict[object, tuple[str, Any]]] = WeakKeyDictionary()


def current(workspace: Workspace) -> Snapshot:
    """Refreshes the workspace. No record is loaded unless something has changed."""
    workspace.refresh()
    stamp, known = _stamp(workspace), _latest.get(workspace)
    if known is None or known.stamp != stamp or known.good_until <= workspace.now:
        known = _latest[workspace] = Snapshot(workspace, stamp)
    return known


def revision(workspace: Workspace) -> str:
    """Changes whenever a page might."""
    now = current(workspace)
    return hashlib.sha256(
        ascii([now.stamp, len(now.live), surroundings.stamps(workspace)]).encode()
    ).hexdigest()


def kept(workspace: Workspace, work_out: Callable[[Workspace], Value]) -> Value:
    """The function's result, worked out again only at a new revision. Refreshes the workspace."""
    now, results = revision(workspace), _kept.setdefault(workspace, {})
    if work_out not in results or results[work_out][0] != now:
        results[work_out] = now, work_out(workspace)
    value: Value = results[work_out][1]
    return value


def _stamp(workspace: Workspace) -> str:
    stores = [
        [
            store.name,
            # A changed file gets a new row. The stamps tell a rebuilt index apart.
            store.index.query("SELECT count(*), max(row), total(stamp % 1000003) FROM files"),
            sorted(store.archived),
            sorted(store.erased),
            sorted(store.folder.names(distinct.FOLDER)),
            workspace.usage(store).to_json(),
        ]
        for store in workspace.stores
    ]
    setting = [workspace.found_root and workspace.branch, workspace.now // DAY, repr(Health(workspace).rates)]
    return hashlib.sha256(json.dumps([stores, setting]).encode()).hexdigest()
