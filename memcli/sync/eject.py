"""`mem eject`: the way out. Markers go, and every memory stays as plain Markdown."""

import shutil
from dataclasses import dataclass, replace

from memcli.agent_files.changes import FileChange, write_changes
from memcli.agent_files.synced_file import Owned, read_owned
from memcli.errors import Declined
from memcli.formats import symptom_text
from memcli.formats.block.entries import item_for
from memcli.formats.block.items import Cut, tag_of
from memcli.formats.documents import IMPORTER
from memcli.formats.model import Source, home_of
from memcli.formats.registry import claimant
from memcli.record.model import Record
from memcli.store import uncommitted
from memcli.store.upgrade import as_list
from memcli.store.workspace import Workspace
from memcli.sync.settings import Settings
from memcli.sync.sync_plan import Plan, plan
from memcli.sync.target_files import read_files


@dataclass
class Ejected:
    files: list[FileChange]
    records_left: int  # 0 if the store held nothing that the agent files lack, and was removed
    in_no_file: int  # the live ones among them that no agent file holds
    symptoms_in_no_file: int  # of the other live ones


def eject(workspace: Workspace, *, dry_run: bool) -> Ejected:
    """It syncs once more, so that the lists are left as the store has them."""
    store = workspace.repo
    with workspace.changing(*([] if dry_run else [store])):
        planned = plan(workspace, settings=replace(Settings.of(store.config), branch=""))
        if unsettled := [*planned.problems, *(conflict.problem for conflict in planned.conflicts)]:
            raise Declined(str(unsettled[0]).rstrip("."), "Nothing was changed.")
        entries = [entry for entry in workspace.entries(stores=[store]) if not entry.in_lesson_file]
        live = {
            entry.record.id: entry.record for entry in entries if entry.state == "live"
        } | planned.pulled.records
        live = {id_: record for id_, record in live.items() if id_ not in planned.pulled.archive}
        changes, placed = _without_markers(workspace, planned, list(live.values()))
        in_files = {entry.record.id for entry in entries if entry.in_place}
        stored = [record for _, _, record, _ in store.index.records()]
        is_needed = planned.pulled or any(
            one.written_by != IMPORTER or one.id not in in_files or one.symptoms for one in stored
        )
        unstated = sum(
            len(symptom_text.unstated(live[id_], live[id_].body)) for id_ in live.keys() & in_files - placed
        )
        if not dry_run:
            write_changes(workspace.root, changes)
            workspace.commit(store, planned.pulled)
    if not dry_run:
        workspace.close()
        uncommitted.forget(workspace.root)
        if not is_needed:
            shutil.rmtree(store.folder.path)
    return Ejected(
        changes, max(len(stored), 1) if is_needed else 0, len(live.keys() - in_files - placed), unstated
    )


def _without_markers(
    workspace: Workspace, planned: Plan, live: list[Record]
) -> tuple[list[FileChange], set[str]]:
    """Also gives the ids of the records that now stand in a file with their symptoms."""
    owned = read_files(workspace, planned.settings).owned
    before = {path: one.data for path, one in owned.items()}
    changes, placed = [change for change in planned.files if change.after is None], set[str]()
    for path, _, data in planned.files:
        format_name = (
            owned.pop(path).document.source.format if path in owned else getattr(claimant(path), "name", "")
        )
        owned |= {path: read_owned(Source(format_name, path), data, workspace.address())} if data else {}
    for path, one in owned.items():
        if (after := one.with_block(_with_symptoms(one, live, placed), markers=False)) != before.get(path):
            changes.append(FileChange(path, before.get(path), after))
    return changes, placed


def _with_symptoms(owned: Owned, live: list[Record], placed: set[str]) -> Cut:
    """The file with each symptom below its lesson, since no hook will bring it any more."""
    cut, own = as_list(owned.cut, owned.context, live), owned.cut.own
    listed = {item_for(one, owned.context).marker: one for one in live if tag_of(one.id) in cut.tags}
    items = [
        item._replace(text=symptom_text.with_symptoms(item.text, listed[item.marker]))
        if item.marker in listed
        else item
        for item in cut.items
    ]
    placed |= {listed[item.marker].id for item in items if item.marker in listed}
    for rule in (one for one in live if one.symptoms and home_of(one) == owned.document.source.identity):
        if not owned.context.in_graph and own.count(text := rule.body.rstrip("\n")) == 1:
            own = own.replace(text, symptom_text.with_symptoms(text, rule))
            placed.add(rule.id)
    return replace(cut, own=own, items=items)
