"""Carrying out a sync."""

from dataclasses import replace

from memcli.agent_files.changes import write_changes
from memcli.formats.model import home_of
from memcli.store.hand_edits import log_hand_edits
from memcli.store.workspace import Workspace
from memcli.sync.settings import Settings
from memcli.sync.sync_plan import Plan, plan


def sync(workspace: Workspace, *, dry_run: bool = False, on_any_branch: bool = False) -> Plan:
    with workspace.changing(*([] if dry_run else [workspace.repo]), warn=False):
        settings = Settings.of(workspace.repo.config)
        planned = plan(workspace, settings=replace(settings, branch="") if on_any_branch else settings)
        if not dry_run:
            log_hand_edits(workspace, workspace.repo)
            apply(workspace, planned)
    return planned


def apply(workspace: Workspace, planned: Plan) -> None:
    """The caller has held the lock since before the plan was made."""
    changes_a_rule = any(map(home_of, planned.pulled.records.values()))
    workspace.commit(workspace.repo, planned.pulled)
    if changes_a_rule:  # an included one, whose own file may have a list too
        workspace.refresh(warn=False)
        planned.files = plan(workspace, settings=planned.settings).files
    write_changes(workspace.root, planned.files)
    workspace.repo.was_changed |= bool(planned.files)
