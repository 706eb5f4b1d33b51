"""`mem eject`: the way out. Markers go, and every memory stays as plain Markdown."""

import os
import shutil
from dataclasses import dataclass, replace

from memcli.errors import Declined
from memcli.formats import line_endings, symptom_text
from memcli.formats.documents import IMPORTER
from memcli.formats.model import home_of
from memcli.formats.registry import shape_of
from memcli.formats.shapes.graph import Graph
from memcli.record.model import Record
from memcli.store import uncommitted
from memcli.store.workspace import Workspace
from memcli.sync.git_moves import GitMoves
from memcli.sync.managed_block import block, list_edits
from memcli.sync.managed_block.entries import Context, item_for
from memcli.sync.managed_block.items import Cut, short_tag_of, tags_of
from memcli.sync.matching import print_of
from memcli.sync.settings import Settings
from memcli.sync.sync import write_changes
from memcli.sync.sync_plan import FileChange
from memcli.sync.synced_file import Owned
from memcli.sync.target_files import read_files
from memcli.sync.transaction import Transaction


@dataclass
class Ejected:
    files: list[FileChange]
    records_left: int  # 0 if the store held nothing that the agent files lack, and was removed
    in_no_file: int  # the live ones among them that no agent file holds
    symptoms_in_no_file: int  # of the other live ones


def eject(workspace: Workspace, *, dry_run: bool) -> Ejected:
    store = workspace.repo
    with workspace.changing(*([] if dry_run else [store])):
        transaction = Transaction(workspace, store, "eject")
        files = read_files(workspace, transaction, Settings.of(store.config))
        if files.problems:
            raise Declined(str(files.problems[0]).rstrip("."), "Nothing was changed.")
        live = [record for id_, record in transaction.records.items() if not transaction.retirement(id_)]
        changes, placed, moves = [], set[str](), GitMoves(workspace.root)
        for path, owned in files.owned.items():
            if path in files.unreadable:
                continue
            cut, ids = _with_symptoms(
                owned, _shown_in(owned.cut, files.context(path), transaction, moves), live
            )
            placed |= ids
            text = block.paste(cut, shape_of(owned.document.source), markers=False)
            if (after := line_endings.to_bytes(text, owned.spelling)) != owned.data:
                changes.append(FileChange(path, owned.data, after))
        in_files = {print_of(record) for owned in files.owned.values() for record in owned.document.records}
        is_only_a_copy = not store.problems() and all(
            record.written_by == IMPORTER
            and not (record.version or record.symptoms)
            and print_of(record) in in_files
            for record in transaction.records.values()
        )
        held = [record for record in live if record.id in placed or print_of(record) in in_files]
        unstated = sum(len(symptom_text.unstated(one, one.body)) for one in held if one.id not in placed)
        if not dry_run:
            transaction.change.files |= {
                f"synced/{mark}": None for mark in transaction.marks if mark.endswith(".in")
            }
            workspace.commit(store, transaction.change)
            write_changes(workspace, changes)
    if not dry_run:
        workspace.close()
        uncommitted.forget(workspace.root)
        # On Windows, the index stays for as long as an agent's MCP server has it open.
        gone = store.folder.path if is_only_a_copy else store.folder.part("local")
        shutil.rmtree(gone, ignore_errors=os.name == "nt")
    left = 0 if is_only_a_copy else max(len(transaction.records), 1)
    return Ejected(changes, left, len(live) - len(held), unstated)


def _shown_in(cut: Cut, context: Context, transaction: Transaction, moves: GitMoves) -> dict[str, Record]:
    """By an entry's text, its live record. One that has changed since the last sync is left out."""
    context, items = context._replace(in_list=cut.is_list), [item for item in cut.items if item.text]
    if cut.is_list:  # an entry that was edited by hand has lost its tag
        edited = list_edits.find(cut.items, context, transaction, moves).edited
        items += [item._replace(tag=short_tag_of(record.id)) for record, item in edited]
    tags, texts = {item.tag for item in items}, {item.marker: item.text for item in items}
    return {
        texts[marker]: record
        for id_, record in transaction.records.items()
        if tags_of(id_) & tags
        and not transaction.retirement(id_)
        and (marker := item_for(record, context).marker) in texts
    }


def _with_symptoms(owned: Owned, shown: dict[str, Record], live: list[Record]) -> tuple[Cut, set[str]]:
    """The file with each symptom below its lesson, since no hook will bring it any more; and their ids."""
    source, own, ids = owned.document.source, owned.cut.own, {record.id for record in shown.values()}
    items = [
        item._replace(text=symptom_text.with_symptoms(item.text, shown[item.text]))
        if item.text in shown
        else item
        for item in owned.cut.items
        if item.text
    ]
    rules = {print_of(one): one for one in live if one.symptoms and home_of(one) == source.identity}
    for rule in owned.document.records if rules and not isinstance(shape_of(source), Graph) else []:
        text = rule.body.rstrip("\n")
        if (stored := rules.get(print_of(rule))) and own.count(text) == 1:
            own = own.replace(text, symptom_text.with_symptoms(text, stored))
            ids.add(stored.id)
    return replace(owned.cut, own=own, items=items), ids
