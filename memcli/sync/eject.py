"""`mem eject`: the way out. Markers go, and every memory stays as plain Markdown."""

import shutil
from dataclasses import dataclass

from memcli.errors import Declined
from memcli.formats import line_endings
from memcli.formats.documents import IMPORTER
from memcli.formats.registry import shape_of
from memcli.store.workspace import Catalog
from memcli.sync.managed_block import block
from memcli.sync.matching import print_of
from memcli.sync.settings import Settings
from memcli.sync.sync import write_changes
from memcli.sync.sync_plan import FileChange
from memcli.sync.target_files import read_files
from memcli.sync.transaction import Ledger


@dataclass
class Ejected:
    files: list[FileChange]
    records_left: int  # 0 if the store held nothing that the agent files lack, and was removed
    in_no_file: int  # the live ones among them that no agent file holds


def eject(catalog: Catalog, *, dry_run: bool) -> Ejected:
    shelf = catalog.repo
    with catalog.changing(*([] if dry_run else [shelf])):
        ledger = Ledger(catalog, shelf, "eject")
        files = read_files(catalog, ledger, Settings.of(shelf.config))
        if files.problems:
            raise Declined(str(files.problems[0]).rstrip("."), "Nothing was changed.")
        changes = []
        for path, owned in files.owned.items():
            shape, cut = shape_of(owned.document.source), owned.cut
            text = block.paste(
                cut.own, [item for item in cut.items if item.text], shape, cut.followed_by, markers=False
            )
            if (
                path not in files.unreadable
                and (after := line_endings.to_bytes(text, owned.spelling)) != owned.data
            ):
                changes.append(FileChange(path, owned.data, after))
        in_files = {print_of(record) for owned in files.owned.values() for record in owned.document.records}
        is_only_a_copy = not shelf.problems() and all(
            record.written_by == IMPORTER and not record.version and print_of(record) in in_files
            for record in ledger.records.values()
        )
        in_blocks = {item.tag for owned in files.owned.values() for item in owned.cut.items}
        in_no_file = sum(
            not (ledger.retirement(id_) or print_of(record) in in_files or block.tag_of(id_) in in_blocks)
            for id_, record in ledger.records.items()
        )
        if not dry_run:
            ledger.change.files |= {f"synced/{mark}": None for mark in ledger.marks if mark.endswith(".in")}
            catalog.commit(shelf, ledger.change)
            write_changes(catalog, changes)
    if not dry_run:
        catalog.close()
        shutil.rmtree(shelf.folder.path if is_only_a_copy else shelf.folder.part("local"))
    return Ejected(changes, 0 if is_only_a_copy else max(len(ledger.records), 1), in_no_file)
