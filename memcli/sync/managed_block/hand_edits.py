"""Bringing hand edits of the lists into the store."""

from dataclasses import replace
from typing import Literal, NamedTuple

from memcli.errors import Problem
from memcli.formats.block import bullets, entries, list_syntax
from memcli.formats.block.entries import Context
from memcli.formats.block.items import Cut, Item
from memcli.formats.contained_text import Texts, content_lines
from memcli.formats.documents import IMPORTER, derived_id
from memcli.formats.model import present
from memcli.record.carry_over import CUES, as_heir
from memcli.record.kinds import DEFAULT_KIND, appends
from memcli.record.model import Address, Record, corrected
from memcli.record.names import key_from
from memcli.store.allowed_secrets import masker_for
from memcli.sync.managed_block import list_edits
from memcli.sync.managed_block.contents import declined_mark
from memcli.sync.transaction import Transaction

Side = Literal["file", "store"]
_OVERWRITTEN = (
    "its list lost most of its entries, and was probably overwritten; nothing was archived. "
    "`mem resolve --keep store` brings them back, and `mem resolve` archives them"
)


class Conflict(NamedTuple):
    """Both sides changed. None stands for a side that deleted the memory."""

    path: str
    key: str
    stored: Record | None
    in_file: Record | None

    @property
    def problem(self) -> Problem:
        return Problem(self.path, f"{self.key} changed here and in the store; `mem resolve` settles it")


class HandEdits:
    def __init__(self, transaction: Transaction, address: Address, prefer: Side | None) -> None:
        self.conflicts: list[Conflict] = []
        self.problems: list[Problem] = []
        self.paths: set[str] = set()  # of the lists that were touched
        self._transaction, self._address, self._prefer = transaction, address, prefer
        self._mask = masker_for(transaction.store).text
        self._typed: list[tuple[str, Context, Item]] = []
        self._missing: list[tuple[str, Context, Record, str]] = []

    def take(self, path: str, context: Context, cut: Cut, *, includes_rules: bool) -> None:
        found = list_edits.find(cut.items, context, self._transaction, includes_rules=includes_rules)
        if found.has_a_broken_record:
            self.problems.append(
                Problem(path, "skipped, because one of its records is broken; `mem check` names it")
            )
            return
        if found.is_overwritten and self._prefer != "file":
            self.problems += [Problem(path, _OVERWRITTEN)] * (self._prefer is None)
            found = found._replace(deleted=[])
        self.paths |= {path} if found.edited or found.typed or found.deleted else set()
        for record, item in found.edited:
            if entries.is_pointer(record, context):
                self._typed.append((path, context, item))
            else:
                self._take_edit(path, context, record, item)
        self._typed += [(path, context, item) for item in found.typed]
        self._missing += [(path, context, record, base) for record, base in found.deleted]

    def finish(self, owners_texts: list[str]) -> None:
        """An entry that left one list may have come to another, or to the owner's own text."""
        for path, context, item in (typed for typed in self._typed if content_lines(typed[2].text)):
            said = content_lines(item.text)
            if moved := next(
                (gone[2] for gone in self._missing if content_lines(gone[2].body) == said), None
            ):
                self._missing = [gone for gone in self._missing if gone[2] != moved]
                self._take_edit(
                    path, context, moved, item._replace(base=entries.item_for(moved, context).base)
                )
            else:
                self._create(context, item)
        transaction, own = self._transaction, Texts(owners_texts if self._missing else [])
        for path, context, listed, base in self._missing:
            record = transaction.records[listed.id]
            if not entries.is_written(record):  # another tool's rule, which stays in that tool's own file
                transaction.change.files[f"synced/{declined_mark(record, path)}"] = b""
            elif not (transaction.retirement(record.id) or entries.stands_in(own, record, context)):
                is_changed = entries.item_for(record, context).base != base
                if is_changed and self._prefer is None:
                    self.conflicts.append(Conflict(path, record.key, record, None))
                elif not (is_changed and self._prefer == "store"):
                    transaction.set_archived(record.id, True)

    def _take_edit(self, path: str, context: Context, record: Record, item: Item) -> None:
        transaction, record = self._transaction, self._transaction.records[record.id]
        typed = bullets.edited(record, context.folder, item._replace(text=self._mask(item.text)))
        if typed == record or not typed.body.strip():
            return
        retired, heir_id = transaction.retirement(record.id), derived_id(record.id, typed.body)
        if (entries.item_for(record, context).base != item.base or retired) and self._prefer != "file":
            if self._prefer is None and heir_id not in transaction.records:
                self.conflicts.append(Conflict(path, record.key, None if retired else record, typed))
        elif appends(record.kind) or retired == "superseded":
            # A decision is never edited, and a superseded record stays as it was: a new one replaces it.
            heirs = [
                other.id
                for other in transaction.live()
                if other.key == record.key and other.identity == record.identity
            ]
            retires = heirs if retired and heirs else [record.id]
            typed = as_heir(typed, [transaction.records[id_] for id_ in retires], (*CUES, "mem.pinned"))
            heir = replace(typed, id=heir_id, version=None, supersedes=retires)
            transaction.put(heir.with_key_origin(record.key_origin))
        else:
            transaction.set_archived(record.id, False)
            transaction.put(corrected(record, typed))

    def _create(self, context: Context, item: Item) -> None:
        transaction, body, group = self._transaction, self._mask(item.text), self._mask(item.group)
        record_id = derived_id(self._address.value, context.folder, "", body)
        while transaction.retirement(record_id) or (
            record_id in transaction.records and transaction.records[record_id].body != body
        ):
            record_id = derived_id(record_id)
        if record_id in transaction.records:
            return
        key = key_from(body)
        if any(record.key == key for record in transaction.records.values()):
            key = f"{key}-{record_id[:4]}"
        topic = "" if list_syntax.SCOPE.fullmatch(group) else group.removeprefix(list_syntax.TOPIC)
        attributes = {"mem.paths": bullets.paths_under(group, context.folder), "mem.tags": topic and [topic]}
        transaction.put(
            Record(
                id=record_id,
                address=self._address,
                key=key,
                kind=DEFAULT_KIND,
                written_by=IMPORTER,
                attributes=present(attributes),
                body=body,
            )
        )
