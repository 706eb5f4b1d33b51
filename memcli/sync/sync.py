"""Carrying out a sync."""

import os

from memcli.disk.files import inside, write_files
from memcli.errors import Declined
from memcli.store.hand_edits import log_hand_edits
from memcli.store.memory_store import Shelf
from memcli.store.workspace import Catalog
from memcli.sync.destination import existing
from memcli.sync.sources import Sources
from memcli.sync.sync_plan import FileChange, Plan, plan
from memcli.sync.three_way_merge import Side


def shelves_to_sync(catalog: Catalog) -> list[Shelf]:
    """The repo's store, and the user's if it has files of this repo, such as CLAUDE.local.md."""
    has_files = catalog.user.folder.exists() and any(
        not outside for outside, _ in Sources(catalog, catalog.user).known
    )
    return [catalog.repo, catalog.user] if has_files else [catalog.repo]


def sync(catalog: Catalog, *, dry_run: bool = False, prefer: Side | None = None) -> list[Plan]:
    plans = []
    for shelf in shelves_to_sync(catalog):
        with catalog.changing(*([] if dry_run else [shelf]), warn=False):
            if not dry_run:
                log_hand_edits(catalog, shelf)
            plans.append(plan(catalog, shelf, prefer))
            if not dry_run:
                apply(catalog, plans[-1])
    return plans


def apply(catalog: Catalog, planned: Plan) -> None:
    """The caller has held the lock since before the plan was made."""
    catalog.commit(planned.shelf, planned.pulled)
    write_changes(catalog, planned.files)
    catalog.refresh(warn=False)
    catalog.commit(planned.shelf, planned.settled)


def write_changes(catalog: Catalog, changes: list[FileChange]) -> None:
    root = catalog.root
    for change in changes:
        if existing(root, change.path) != change.before:
            raise Declined(f"{change.path} changed while mem was working on it", "Run the command again.")
    write_files((inside(root, change.path), change.after) for change in changes if change.after is not None)
    for change in changes:
        if change.after is None:
            file = inside(root, change.path)
            file.unlink()
            if not os.listdir(file.parent):
                os.removedirs(file.parent)
