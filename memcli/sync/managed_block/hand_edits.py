"""Bringing hand edits of managed blocks into the store."""

from dataclasses import replace

from memcli.formats.contained_text import content_lines
from memcli.formats.documents import IMPORTER, derived_id
from memcli.formats.model import present
from memcli.record.globs import folder_glob
from memcli.record.kinds import DEFAULT_KIND, appends
from memcli.record.model import Address, Record, corrected
from memcli.record.names import digest, id_as_name, key_from
from memcli.sync.managed_block import entries
from memcli.sync.managed_block.block import Item, tag_of
from memcli.sync.managed_block.entries import Context
from memcli.sync.matching import text_below_heading
from memcli.sync.three_way_merge import Conflict, Side, unfiled
from memcli.sync.transaction import Transaction


class Blocks:
    def __init__(self, transaction: Transaction, address: Address, prefer: Side | None) -> None:
        self.conflicts: list[Conflict] = []
        self._transaction, self._address, self._prefer = transaction, address, prefer
        self._by_tag = {tag_of(record_id): record_id for record_id in transaction.records}
        by_name = {id_as_name(record_id): record_id for record_id in transaction.records}
        # By a digest of the file's path: the ids that stood in its block, each with its bases.
        self._placed: dict[str, dict[str, list[str]]] = {}
        for name, *rest in (mark.split(".") for mark in transaction.marks if mark.endswith(".in")):
            if len(rest) == 3 and name in by_name:
                self._placed.setdefault(rest[0], {}).setdefault(by_name[name], []).append(rest[1])
        self._typed: list[tuple[str, Context, str]] = []
        self._missing: list[tuple[str, Context, str, list[str]]] = []

    def had_block(self, path: str) -> bool:
        return digest(path, 6) in self._placed

    def is_declined(self, record: Record, path: str) -> bool:
        return self._transaction.has_mark(record.id, _declined_mark(path))

    def set_placed(self, path: str, bases: dict[str, str], *, only_remove: bool = False) -> None:
        place = digest(path, 6)
        placed = self._placed.setdefault(place, {})
        for record_id, old_bases in placed.items():
            for base in old_bases:
                self._transaction.set_mark(record_id, f"{place}.{base}.in", bases.get(record_id) == base)
        for record_id, base in {} if only_remove else bases.items():
            self._transaction.set_mark(record_id, f"{place}.{base}.in", True)

    def take_edits(self, path: str, context: Context, items: list[Item]) -> None:
        """First step, for each block."""
        seen = set()
        for whole in items:
            record = self._transaction.records.get(self._by_tag.get(whole.tag, ""))
            untouched = entries.base_of(whole.text) == whole.base
            if record is None or (record.id in seen and not untouched):
                if not self._is_erased(whole.tag):
                    self._typed += [
                        (path, context, item.text) for item in entries.split_off(Item("", "", whole.text), "")
                    ]
            elif untouched:
                seen.add(record.id)
            elif entries.is_pointer(record, context):
                shown = entries.item_for(record, context).text
                self._typed.append((path, context, whole.text.replace(shown, "").strip()))
                seen.add(record.id)
            else:
                known = entries.item_for(record, context).text
                parts = [whole] if context.in_graph else entries.split_off(whole, known)
                if whole is items[-1] and len(parts) == 1 and not context.in_graph:
                    parts = entries.with_list_apart(whole, known)
                for item in parts:
                    if not item.tag or _is_another_memory(item, known):
                        self._typed.append((path, context, item.text))
                    elif self._take_edit(path, context, record, item):
                        seen.add(record.id)
        placed = self._placed.get(digest(path, 6), {})
        self._missing += [(path, context, id_, bases) for id_, bases in placed.items() if id_ not in seen]

    def missing(self) -> list[Record]:
        """The memories that are gone from a block: deleted, or moved to the owner's text."""
        ids = dict.fromkeys(record_id for _, _, record_id, _ in self._missing)
        return [self._transaction.records[id_] for id_ in ids if not self._transaction.retirement(id_)]

    def take_additions(self, deleted: list[Record]) -> set[str]:
        """Second step. `deleted` records may have been moved here, and those that were are returned."""
        moved = set()
        for path, context, text in self._typed:
            if not content_lines(text):
                continue
            title, body = entries.title_and_body(text)
            said = "\n".join(content_lines(body))
            record = next((old for old in [*self.missing(), *deleted] if _is_same(old, text, said)), None)
            if record is None:
                self._create(path, context, title, body)
            elif record in deleted:
                moved.add(record.id)
                self._transaction.put(unfiled(record))
            else:
                self._missing = [gone for gone in self._missing if gone[2] != record.id]
                self._take_edit(path, context, record, Item("", entries.item_for(record, context).base, text))
        return moved

    def take_deletions(self, moved: set[str]) -> None:
        """Last step."""
        for path, context, record_id, bases in self._missing:
            record = self._transaction.records[record_id]
            if record_id in moved or self._transaction.retirement(record_id):
                continue
            if not entries.is_written(record):  # another tool's rule, which stays in that tool's own file
                self._transaction.set_mark(record_id, _declined_mark(path), True)
                continue
            changed = entries.item_for(record, context).base not in bases
            if changed and self._prefer is None:
                self.conflicts.append(Conflict(path, record.key, record, None))
            elif not (changed and self._prefer == "store"):
                self._transaction.set_archived(record_id, True)

    def _take_edit(self, path: str, context: Context, record: Record, item: Item) -> bool:
        """False if nothing is left of the entry's text."""
        transaction, stored_base = self._transaction, entries.item_for(record, context).base
        if entries.base_of(item.text) in (item.base, stored_base):
            return True
        typed = entries.edited(record, context, item.text)
        if not typed.body.strip():
            return False
        if typed == record:
            return True
        retired = transaction.retirement(record.id)
        if (stored_base != item.base or retired) and self._prefer != "file":
            if self._prefer is None and not self._was_taken(record, typed):
                self.conflicts.append(Conflict(path, record.key, None if retired else record, typed))
        elif appends(record.kind) or retired == "superseded":
            # A decision is never edited, and a superseded record stays as it was: a new one replaces it.
            heirs = [
                other.id
                for other in transaction.records.values()
                if other.key == record.key and not transaction.retirement(other.id)
            ]
            retires = heirs if retired and heirs else [record.id]
            transaction.put(
                replace(typed, id=derived_id(record.id, typed.body), version=None, supersedes=retires)
            )
        else:
            transaction.set_archived(record.id, False)
            transaction.put(corrected(record, typed))
        return True

    def _was_taken(self, record: Record, typed: Record) -> bool:
        return derived_id(record.id, typed.body) in self._transaction.records

    def _is_erased(self, tag: str) -> bool:
        return any(tag_of(name) == tag for name in self._transaction.store.erased)

    def _create(self, path: str, context: Context, title: str, body: str) -> None:
        transaction = self._transaction
        title = "" if title.lower() == DEFAULT_KIND else title
        record_id = derived_id(self._address.value, context.folder, title, body)
        while transaction.retirement(record_id) or (
            record_id in transaction.records and transaction.records[record_id].body != body
        ):
            record_id = derived_id(record_id)
        if record_id in transaction.records:
            return
        key = key_from(title or body)
        if any(record.key == key for record in transaction.records.values()):
            key = f"{key}-{record_id[:4]}"
        attributes = present({"mem.title": title, "mem.paths": folder_glob(context.folder)})
        transaction.put(
            Record(
                id=record_id,
                address=self._address,
                key=key,
                kind=DEFAULT_KIND,
                written_by=IMPORTER,
                attributes=attributes,
                body=body,
            )
        )


def _is_another_memory(item: Item, known: str) -> bool:
    """A new heading over new words, below a marker that nobody saw."""
    (title, body), (old_title, old_body) = entries.title_and_body(item.text), entries.title_and_body(known)
    words, old_words = (set(text.lower().split()) for text in (body, old_body))
    return bool(title) and title != old_title and len(words & old_words) * 5 < len(words | old_words)


def _declined_mark(path: str) -> str:
    return f"{digest(path, 6)}.off"


def _is_same(record: Record, text: str, said: str) -> bool:
    return said == text_below_heading(record) or entries.title_and_body(text)[0] in {
        record.key,
        record.title,
    } - {""}
