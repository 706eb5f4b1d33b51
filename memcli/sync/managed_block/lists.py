"""The lists in a repo's agent files, and the records that they stand for."""

import json
import re
from dataclasses import replace

from memcli.agent_files.synced_file import Owned
from memcli.formats.block import block, list_syntax
from memcli.formats.block.items import SHORT, Cut, tag_of
from memcli.formats.shapes.sections import Sections
from memcli.store.index.rows import IN_LIST
from memcli.store.upgrade import as_list
from memcli.store.workspace import Workspace
from memcli.sync.managed_block.list_edits import is_stored
from memcli.sync.target_files import Files
from memcli.sync.transaction import Transaction

_EJECTED = re.compile(r"(?ms)^#{1,2} (?:Team|More team) memory\n.*?(?=\n*^#{1,2} |\n*\Z)")
_SYMPTOM = re.compile(r"(?m)\n\n +Symptom: `.*`$")


def lists_of(workspace: Workspace, files: Files) -> tuple[Transaction, dict[str, Cut]]:
    """By path. While no list was touched by hand, the transaction loads only the records that are listed."""
    store, cuts = workspace.repo, {path: owned.cut for path, owned in files.owned.items()}
    is_untouched = not store.problems() and all(
        not cut.unread and all(item.tag and item.text for item in cut.items) and not _EJECTED.search(cut.own)
        for cut in cuts.values()
    )
    transaction = Transaction(workspace, store, "sync", partly=is_untouched)
    if is_untouched:
        tags = json.dumps([tag for cut in cuts.values() for tag in cut.tags])
        sql = f"SELECT id FROM outlines WHERE substr(id_in_name, 1, {SHORT}) {IN_LIST}"
        transaction.load(id_ for (id_,) in store.index.query(sql, [tags]))
    for path, owned in files.owned.items():
        if not owned.cut.has_entries and path in files.targets:
            cuts[path] = _taken_up_again(owned, transaction)
        cuts[path] = as_list(cuts[path], owned.context, transaction.records.values(), store.erased)
    return transaction, {path: cut for path, cut in cuts.items() if cut.items}


def _taken_up_again(owned: Owned, transaction: Transaction) -> Cut:
    """A list that `mem eject` left as plain text is the block again, and not the owner's text beside a new one."""
    if not (found := _EJECTED.search(own := owned.cut.own)):
        return owned.cut
    list_syntax.read(text := _SYMPTOM.sub("", found[0]), plain := Cut(""))
    if not any(is_stored(item, [*transaction.records.values()], owned.context) for item in plain.items):
        return owned.cut
    wrapped = f"{own[: found.start()]}{block.BEGIN}\n{text}\n{block.END}{own[found.end() :]}"
    cut = block.cut(wrapped, Sections())
    owned.cut = replace(cut, items=[])
    # What was retired since is tagged as its record, or it would come back as a lesson that someone typed.
    retired = [record for record in transaction.records.values() if transaction.retirement(record.id)]
    for at, item in enumerate(cut.items):
        if old := next((record for record in retired if is_stored(item, [record], owned.context)), None):
            cut.items[at] = item._replace(tag=tag_of(old.id), base=list_syntax.base_of(item.text, item.group))
    return cut
