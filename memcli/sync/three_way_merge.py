"""Bringing what files say into the store, three ways: the file, the record, and what they last agreed on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from memcli.errors import Problem
from memcli.formats.documents import IMPORTER, derived_id, fingerprint
from memcli.formats.formatting import is_reformatted
from memcli.formats.line_diff import longest_rising
from memcli.formats.model import RAW, Document, home_of, in_file_order
from memcli.record.model import Record, corrected
from memcli.sync import overwritten
from memcli.sync.git_moves import GitMoves
from memcli.sync.matching import BASE, COPY, holds_of, is_copy, match, print_of
from memcli.sync.transaction import OUT, Transaction

Side = Literal["file", "store"]
_PLACE = ("mem.origin", "mem.outside", "mem.thread", "mem.position")


class Conflict(NamedTuple):
    """Both sides changed. None stands for a side that deleted the memory."""

    path: str
    key: str
    stored: Record | None
    in_file: Record | None


@dataclass
class Reconciled:
    conflicts: list[Conflict] = field(default_factory=list)
    erased: list[Record] = field(default_factory=list)  # found again, under an id that was erased
    problems: list[Problem] = field(default_factory=list)
    overwritten: set[str] = field(default_factory=set)  # the paths of files that were not taken in


def reconcile(
    transaction: Transaction,
    documents: list[Document],
    prefer: Side | None = None,
    movable: Sequence[Record] = (),
    spared: Collection[object] = (),
    written: Sequence[Record] = (),
    moves: GitMoves | None = None,
) -> Reconciled:
    """Plan the store's side of it.

    `movable` are records from elsewhere that a file may have taken in, and `written` ones that it may
    repeat word for word. What the `spared` files lack is
    not taken as deleted, and nor is what git's `moves` took out.
    """
    homes = {document.source.identity for document in documents}
    members = in_file_order([record for record in transaction.records.values() if home_of(record) in homes])
    replaced = {old for record in members for old in record.retires}
    members = [record for record in members if record.id not in replaced and BASE in record.attributes]
    members.sort(key=lambda record: transaction.retirement(record.id) is not None)
    standing = [record for record in members if not transaction.has_mark(record.id, OUT)]
    merger = _Merger(transaction, prefer)
    live = [record for record in standing if not transaction.retirement(record.id)]
    # A file that is gone was deleted on purpose.
    there = [doc for doc in documents if doc.records or "empty" in doc.source.spelling]
    for path, lost in overwritten.lost_text(live, there).items() if moves else ():
        if prefer is None and moves and not moves.is_an_earlier_state(path):
            merger.result.problems.append(overwritten.problem(path))
            merger.result.overwritten.add(path)
            documents = [document for document in documents if document.source.identity != ("", path)]
            standing = [record for record in standing if home_of(record) != ("", path)]
        elif prefer == "store":
            standing = [record for record in standing if record not in lost]
    departed = [
        record
        for record in members
        if transaction.has_mark(record.id, OUT) and transaction.retirement(record.id) in (None, "archived")
    ]
    pairs = match(
        [record for doc in documents for record in doc.records], [*standing, *movable], departed, written
    )
    for document in documents:
        for found, position in zip(document.records, _positions(document, pairs), strict=True):
            copies = (
                transaction.exported.copies.get(document.source.path) if not document.source.outside else None
            )
            copy = print_of(found) if copies and print_of(found) in copies else None
            found = found.with_attributes({"mem.position": position, COPY: copy})
            if found.id in pairs:
                merger.merge(pairs[found.id], found)
            else:
                merger.create(found)
    kept = {record.id for record in pairs.values()}
    gone = [record for record in standing if record.id not in kept and home_of(record) not in spared]
    for record in gone:
        beside = [other for other in standing if other.id in kept and home_of(other) == home_of(record)]
        several = sum(home_of(other) == home_of(record) for other in gone) > 1
        if transaction.retirement(record.id) or not (
            moves and moves.took_out(record, beside, several=several)
        ):
            merger.remove(record)
    return merger.result


def unfiled(record: Record) -> Record:
    """The record without its ties to the file that it was imported from."""
    return record.with_attributes(
        {name: None for name in record.attributes if name.startswith((*_PLACE, BASE, RAW))}
    )


class _Merger:
    def __init__(self, transaction: Transaction, prefer: Side | None) -> None:
        self.result = Reconciled()
        self._transaction = transaction
        self._prefer = prefer
        self._keys = {
            record.key for record in transaction.records.values() if not transaction.retirement(record.id)
        }

    def create(self, found: Record) -> None:
        transaction, record_id = self._transaction, found.id
        if transaction.retirement(record_id) == "erased" and self._prefer != "file":
            self.result.erased.append(found)
            return
        while record_id in transaction.records or transaction.retirement(record_id):
            record_id = derived_id(record_id)
        key = found.key if found.key not in self._keys else f"{found.key}-{record_id[:4]}"
        self._keys.add(key)
        transaction.put(replace(found, id=record_id, key=key).with_attributes({BASE: print_of(found)}))

    def merge(self, stored: Record, found: Record) -> None:
        transaction, holds = self._transaction, holds_of(stored)
        in_file, in_store = fingerprint(found, holds), fingerprint(stored, holds)
        base = stored.text(BASE) or in_store
        retired = transaction.retirement(stored.id)
        was_formatted = stored.id in transaction.reformatted or (in_store != base and not stored.version)
        if was_formatted and in_file != in_store and _differ_in_layout(stored, found):
            transaction.assume(stored := _as_in_file(stored, found))
            base = in_store = in_file
        if transaction.has_mark(stored.id, OUT):
            transaction.set_archived(stored.id, False)
            transaction.set_mark(stored.id, OUT, False)
        elif retired and in_file != base:
            if self._prefer is None:
                self.result.conflicts.append(Conflict(found.text("mem.thread"), stored.key, None, found))
                return
            if self._prefer == "file" and retired != "archived":
                transaction.set_mark(stored.id, OUT, True)
                self.create(found)
                return
            transaction.set_archived(stored.id, self._prefer == "store" and retired == "archived")
        elif retired:
            return
        both_changed = len({base, in_file, in_store}) == 3
        if both_changed and self._prefer is None:
            self.result.conflicts.append(Conflict(found.text("mem.thread"), stored.key, stored, found))
        elif in_store in (base, in_file) or (both_changed and self._prefer == "file"):
            taken = _as_in_file(stored, found)
            transaction.put(taken if in_file == in_store else corrected(stored, taken))
        else:
            spelled = _respelled(stored, found, _PLACE)
            transaction.put(spelled.with_attributes({BASE: print_of(found)}))

    def remove(self, stored: Record) -> None:
        edited = not self._transaction.retirement(stored.id) and print_of(stored) != stored.text(BASE)
        if edited and self._prefer is None:
            self.result.conflicts.append(Conflict(stored.text("mem.thread"), stored.key, stored, None))
            return
        self._transaction.set_mark(stored.id, OUT, True)
        if not self._transaction.retirement(stored.id) and not (edited and self._prefer == "store"):
            self._transaction.set_archived(stored.id, True)


def _differ_in_layout(stored: Record, found: Record) -> bool:
    is_same_scope = print_of(replace(stored, body=found.body)) == print_of(found)
    return is_same_scope and home_of(stored) == home_of(found) and is_reformatted(stored.body, found.body)


def _as_in_file(stored: Record, found: Record) -> Record:
    """The file's text and spelling, with the id, key and attributes that only the store knows."""
    moved = home_of(stored) != home_of(found) and (stored.written_by == IMPORTER or found.paths)
    names = (*_PLACE, "mem.title", *holds_of(found), *(["mem.paths"] if moved else []))
    merged = replace(_respelled(stored, found, names), body=found.body, content_type=found.content_type)
    merged = merged.with_attributes(
        {BASE: print_of(found), COPY: found.attributes.get(COPY, merged.attributes.get(COPY))}
    )
    return merged if is_copy(merged) else merged.with_attributes({COPY: None})


def _respelled(stored: Record, found: Record, names: tuple[str, ...]) -> Record:
    raw = [name for name in {**stored.attributes, **found.attributes} if name.startswith(RAW)]
    return stored.with_attributes({name: found.attributes.get(name) for name in [*names, *raw]})


def _positions(document: Document, pairs: dict[str, Record]) -> list[float | None]:
    """Records that are still in order keep their numbers. The others get fractions in between."""
    if not document.records or "mem.position" not in document.records[0].attributes:
        return [None] * len(document.records)
    old = {
        at: pairs[record.id].position
        for at, record in enumerate(document.records)
        if record.id in pairs and home_of(pairs[record.id]) == document.source.identity
    }
    places = list(old)
    anchors = [places[at] for at in longest_rising(list(old.values()))]
    positions: list[float] = []
    for anchor in [*anchors, len(document.records)]:
        count = anchor - len(positions)
        if anchor not in old:
            low = int(positions[-1]) if positions else 0
            positions += [low + step for step in range(1, count + 1)]
            continue
        high = old[anchor]
        positions += [*_between(positions[-1] if positions else high - count - 1, high, count), high]
    if len(set(positions)) < len(positions):  # the fractions have run out
        positions = list(range(1, len(positions) + 1))
    return [int(position) if position == int(position) else position for position in positions]


def _between(low: float, high: float, count: int) -> list[float]:
    step = (high - low) / (count + 1)
    digits = next((digits for digits in range(12) if step >= 10**-digits), 12)
    return [round(low + step * number, digits) for number in range(1, count + 1)]
