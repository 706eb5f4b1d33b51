"""`mem eject`: the way out. Markers go, and every memory stays as plain Markdown."""

import os
import shutil
from dataclasses import dataclass, replace

from memcli.errors import Declined
from memcli.formats import line_endings
from memcli.formats.documents import IMPORTER
from memcli.formats.registry import shape_of
from memcli.store import uncommitted
from memcli.store.workspace import Workspace
from memcli.sync.managed_block import block
from memcli.sync.managed_block.items import tags_of
from memcli.sync.matching import print_of
from memcli.sync.settings import Settings
from memcli.sync.sync import write_changes
from memcli.sync.sync_plan import FileChange
from memcli.sync.target_files import read_files
from memcli.sync.transaction import Transaction


@dataclass
class Ejected:
    files: list[FileChange]
    records_left: int  # 0 if the store held nothing that the agent files lack, and was removed
    in_no_file: int  # the live ones among them that no agent file holds


def eject(workspace: Workspace, *, dry_run: bool) -> Ejected:
    store = workspace.repo
    with workspace.changing(*([] if dry_run else [store])):
        transaction = Transaction(workspace, store, "eject")
        files = read_files(workspace, transaction, Settings.of(store.config))
        if files.problems:
            raise Declined(str(files.problems[0]).rstrip("."), "Nothing was changed.")
        changes = []
        for path, owned in files.owned.items():
            shape, cut = shape_of(owned.document.source), owned.cut
            text = block.paste(
                replace(cut, items=[item for item in cut.items if item.text]), shape, markers=False
            )
            if (
                path not in files.unreadable
                and (after := line_endings.to_bytes(text, owned.spelling)) != owned.data
            ):
                changes.append(FileChange(path, owned.data, after))
        in_files = {print_of(record) for owned in files.owned.values() for record in owned.document.records}
        is_only_a_copy = not store.problems() and all(
            record.written_by == IMPORTER and not record.version and print_of(record) in in_files
            for record in transaction.records.values()
        )
        in_blocks = {item.tag for owned in files.owned.values() for item in owned.cut.items}
        in_no_file = sum(
            not (transaction.retirement(id_) or print_of(record) in in_files or tags_of(id_) & in_blocks)
            for id_, record in transaction.records.items()
        )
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
    return Ejected(changes, 0 if is_only_a_copy else max(len(transaction.records), 1), in_no_file)
