"""Carrying out a sync."""

import os
from dataclasses import replace

from memcli.disk.files import inside, write_files
from memcli.errors import Declined
from memcli.store.hand_edits import log_hand_edits
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace
from memcli.sync.destination import existing
from memcli.sync.settings import Settings
from memcli.sync.sources import Sources
from memcli.sync.sync_plan import FileChange, Plan, plan


def stores_to_sync(workspace: Workspace) -> list[MemoryStore]:
    """The repo's store, and the user's if it has files of this repo, such as CLAUDE.local.md."""
    has_files = workspace.user.folder.exists() and any(
        not outside for outside, _ in Sources(workspace, workspace.user).known
    )
    return [workspace.repo, workspace.user] if has_files else [workspace.repo]


def sync(workspace: Workspace, *, dry_run: bool = False, on_any_branch: bool = False) -> list[Plan]:
    plans = []
    for store in stores_to_sync(workspace):
        with workspace.changing(*([] if dry_run else [store]), warn=False):
            if not dry_run:
                log_hand_edits(workspace, store)
            settings = (
                replace(Settings.of(store.config), branch="")
                if on_any_branch and store is workspace.repo
                else None
            )
            plans.append(plan(workspace, store, settings=settings))
            if not dry_run:
                apply(workspace, plans[-1])
    return plans


def apply(workspace: Workspace, planned: Plan) -> None:
    """The caller has held the lock since before the plan was made."""
    workspace.commit(planned.store, planned.pulled)
    write_changes(workspace, planned.files)
    if planned.pulled:
        workspace.refresh(warn=False)
    workspace.commit(planned.store, planned.settled)


def write_changes(workspace: Workspace, changes: list[FileChange]) -> None:
    root = workspace.root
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
