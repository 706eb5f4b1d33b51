"""Bringing hand edits of managed blocks into the store."""

import json
from dataclasses import replace

from memcli.formats.contained_text import content_lines
from memcli.formats.documents import IMPORTER, derived_id
from memcli.formats.formatting import is_reformatted
from memcli.formats.model import present
from memcli.record.carry_over import CUES, as_heir
from memcli.record.kinds import DEFAULT_KIND, appends
from memcli.record.model import Address, Record, corrected
from memcli.record.names import digest, id_as_name, key_from
from memcli.store.index.database import IN_LIST
from memcli.store.versions import earlier_versions
from memcli.sync.git_moves import GitMoves, Holds
from memcli.sync.managed_block import bullets, entries, list_edits, list_syntax
from memcli.sync.managed_block.entries import Context
from memcli.sync.managed_block.items import SHORT, Cut, Item, tag_of
from memcli.sync.matching import text_below_heading
from memcli.sync.three_way_merge import Conflict, Side, unfiled
from memcli.sync.transaction import Transaction


def load_entries(transaction: Transaction, tags: set[str]) -> None:
    """Load the records that the entries with these tags stand for."""
    if transaction.is_partial and tags:
        sql = f"SELECT id FROM outlines WHERE substr(id_in_name, 1, {SHORT}) {IN_LIST}"
        transaction.load(id_ for (id_,) in transaction.store.index.query(sql, [json.dumps(list(tags))]))
        if unknown := {tag for tag in tags if len(tag) > SHORT} - set(map(tag_of, transaction.records)):
            transaction.load(id_ for id_ in transaction.stored_ids() if tag_of(id_) in unknown)


class Blocks:
    def __init__(
        self, transaction: Transaction, address: Address, prefer: Side | None, moves: GitMoves
    ) -> None:
        self.conflicts: list[Conflict] = []
        self.overwritten: list[str] = []
        self._moves = moves
        self._transaction, self._address, self._prefer = transaction, address, prefer
        self._by_tag = {tag_of(record_id): record_id for record_id in transaction.records}
        by_name = {id_as_name(record_id): record_id for record_id in transaction.records}
        # By a digest of the file's path: the ids that stood in its block, each with its bases.
        self._placed: dict[str, dict[str, list[str]]] = {}
        for name, *rest in (mark.split(".") for mark in transaction.marks if mark.endswith(".in")):
            if len(rest) == 3 and name in by_name:
                self._placed.setdefault(rest[0], {}).setdefault(by_name[name], []).append(rest[1])
        self._typed: list[tuple[str, Context, Item]] = []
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

    def take_edits(self, path: str, context: Context, cut: Cut) -> None:
        """First step, for each block."""
        if cut.is_list:
            self._take_list(path, context._replace(in_list=True), cut.items)
        else:
            self._take_sections(path, context, cut.items)

    def _take_list(self, path: str, context: Context, items: list[Item]) -> None:
        found = list_edits.find(items, context, self._transaction, self._moves)
        if found.is_overwritten and self._prefer != "file":
            self.overwritten += [path] * (self._prefer is None)
            found = found._replace(deleted=[])
        for record, item in found.edited:
            if entries.is_pointer(record, context):
                self._typed.append((path, context, item))
            else:
                self._take_edit(path, context, record, item)
        self._typed += [(path, context, item) for item in found.typed]
        self._missing += [(path, context, record.id, [base]) for record, base in found.deleted]

    def _take_sections(self, path: str, context: Context, items: list[Item]) -> None:
        seen = set()
        for whole in items:
            record = self._transaction.records.get(self._by_tag.get(whole.tag, ""))
            untouched = entries.base_of(whole.text) == whole.base or bool(
                record and self._was_formatted(record, context, whole)
            )
            if record is None or (record.id in seen and not untouched):
                if not any(tag_of(name) == whole.tag for name in self._transaction.store.erased):
                    self._typed += [
                        (path, context, item) for item in entries.split_off(Item("", "", whole.text), "")
                    ]
            elif untouched:
                seen.add(record.id)
            elif entries.is_pointer(record, context):
                shown = entries.item_for(record, context).text
                self._typed.append((path, context, Item("", "", whole.text.replace(shown, "").strip())))
                seen.add(record.id)
            else:
                known = entries.item_for(record, context).text
                parts = [whole] if context.in_graph else entries.split_off(whole, known)
                if whole is items[-1] and len(parts) == 1 and not context.in_graph:
                    parts = entries.with_list_apart(whole, known)
                for item in parts:
                    if not item.tag or _is_another_memory(item, known):
                        self._typed.append((path, context, item))
                    elif self._take_edit(path, context, record, item):
                        seen.add(record.id)
        tags = {item.tag for item in items}
        others = [_holds(f"mem:entry {tag}") for tag in tags if tag]
        for id_, bases in self._placed.get(digest(path, 6), {}).items():
            key, tag = self._transaction.records[id_].key, tag_of(id_)
            if id_ in seen or self._transaction.retirement(id_):
                continue
            # A marker that was left behind shows a person's hand.
            if tag in tags or not self._moves.took(
                path, key, _holds(f"mem:entry {tag}"), others, several=True
            ):
                self._missing.append((path, context, id_, bases))

    def _was_formatted(self, record: Record, context: Context, item: Item) -> bool:
        shown, store = entries.item_for(record, context), self._transaction.store
        if shown.base != item.base and not is_reformatted(shown.text, item.text):
            files = {old.id: name for _, name, old, _ in store.index.with_ids([record.id])}
            earlier = (entries.item_for(old, context) for old in earlier_versions(store, files))
            shown = next((old for old in earlier if old.base == item.base), shown)
        return is_reformatted(shown.text, item.text)

    def missing(self) -> list[Record]:
        """The memories that are gone from a block: deleted, or moved to the owner's text."""
        ids = dict.fromkeys(record_id for _, _, record_id, _ in self._missing)
        return [self._transaction.records[id_] for id_ in ids if not self._transaction.retirement(id_)]

    def take_additions(self, deleted: list[Record]) -> set[str]:
        """Second step. `deleted` records may have been moved here, and those that were are returned."""
        moved = set()
        for path, context, item in self._typed:
            text = item.text
            if not content_lines(text):
                continue
            title, body = ("", text) if context.in_list else entries.title_and_body(text)
            said = "\n".join(content_lines(body))
            record = next((old for old in [*self.missing(), *deleted] if _is_same(old, text, said)), None)
            if record is None:
                self._create(context, title, body, item.group)
            elif record in deleted:
                moved.add(record.id)
                self._transaction.put(unfiled(record))
            else:
                self._missing = [gone for gone in self._missing if gone[2] != record.id]
                self._take_edit(
                    path, context, record, item._replace(base=entries.item_for(record, context).base)
                )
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
        if context.in_list:
            typed = bullets.edited(record, context.folder, item)
        elif entries.base_of(item.text) in (item.base, stored_base):
            return True
        else:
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
            typed = as_heir(typed, [transaction.records[id_] for id_ in retires], (*CUES, "mem.pinned"))
            transaction.put(
                replace(typed, id=derived_id(record.id, typed.body), version=None, supersedes=retires)
            )
        else:
            transaction.set_archived(record.id, False)
            transaction.put(corrected(record, typed))
        return True

    def _was_taken(self, record: Record, typed: Record) -> bool:
        return derived_id(record.id, typed.body) in self._transaction.records

    def _create(self, context: Context, title: str, body: str, group: str) -> None:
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
        paths = bullets.paths_under(group, context.folder)
        topic = "" if list_syntax.SCOPE.fullmatch(group) else group.removeprefix(list_syntax.TOPIC)
        attributes = present({"mem.title": title, "mem.paths": paths, "mem.tags": topic and [topic]})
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


def _holds(marker: str) -> Holds:
    return lambda text: marker in text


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
