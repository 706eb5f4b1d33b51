"""What someone has edited, typed or deleted in a list."""

import re
from typing import NamedTuple

from memcli.disk import git
from memcli.disk.store_folder import STORE_NAME
from memcli.formats.block.entries import Context, is_written, item_for
from memcli.formats.block.items import SHORT, Item, tag_of
from memcli.formats.formatting import is_reformatted
from memcli.record.model import Record
from memcli.store import uncommitted
from memcli.store.index import analysis
from memcli.store.memory_store import MemoryStore
from memcli.sync.transaction import Transaction

_LEAST_SHARED = 0.25  # of its words, for a new text to be an edit of one that is gone
_MOST, _FEWEST = 0.7, 4  # of its entries, for a list to count as overwritten
_OF_ANY_RULE = {"always", "never", "prefer", "run", "use"}


class Edits(NamedTuple):
    edited: list[tuple[Record, Item]]  # the item has the base that the entry had
    typed: list[Item]
    deleted: list[tuple[Record, str]]  # with that base
    is_overwritten: bool
    has_a_broken_record: bool


def find(items: list[Item], context: Context, transaction: Transaction, *, includes_rules: bool) -> Edits:
    by_tag: dict[str, list[Record]] = {}
    for record in transaction.records.values():
        by_tag.setdefault(tag_of(record.id), []).append(record)

    def record_of(item: Item) -> Record | None:
        """Tags are short, so where two records share one the text decides."""
        sharing = by_tag.get(item.tag, [])
        if len(sharing) > 1:
            sharing = [record for record in sharing if item_for(record, context).base == item.base]
        return sharing[0] if len(sharing) == 1 else None

    # An entry that could be either of two records stands for both.
    there = [(item.tag, record_of(item)) for item in items if item.text]
    shown = {record.id for tag, one in there for record in ([one] if one else by_tag.get(tag, []))}
    gone = [
        (old, item.base)
        for item in items
        if not item.text and (old := record_of(item)) and old.id not in shown
    ]
    typed = [item for item in items if not item.tag]
    # An entry whose record this repo never had came with a copied file, and is a memory of its own.
    # Where rules are included, it is rather one that has left its own file, as a rule does without a trace.
    unknown = [item for item in items if item.tag and item.text and item.tag not in by_tag]
    if unknown and not includes_rules:
        removed = {
            *map(tag_of, transaction.store.erased),
            *(id_[:SHORT] for id_ in _ids_ever_stored(transaction.store)),
        }
        typed += [item for item in unknown if item.tag not in removed]

    edited = []
    old_words = {record.id: _subject(item_for(record, context).text) for record, _ in gone}
    pairs = [(_shared(old_words[old[0].id], _subject(new.text)), old, new) for old in gone for new in typed]
    for shared, (record, base), new in sorted(pairs, key=lambda pair: -pair[0]):
        if shared >= _LEAST_SHARED and (record, base) in gone and new in typed:
            gone.remove((record, base))
            typed.remove(new)
            edited.append((record, new._replace(base=base)))
    if typed:
        transaction.load_all()
        live = transaction.live()
        typed = [item for item in typed if not is_stored(item, live, context)]
    listed = sum(bool(item.tag) for item in items)
    return Edits(
        edited,
        typed,
        gone,
        len(gone) >= max(_FEWEST, _MOST * listed),
        bool(unknown and transaction.store.problems()),
    )


def is_stored(item: Item, live: list[Record], context: Context) -> bool:
    """As when a merge brought the entry without its place in the index."""
    words = _words(item.text)
    last = max(words[-3:], key=len, default="")
    alike = (record for record in live if is_written(record) and last in record.body.lower())
    return any(
        is_reformatted(item.text, item_for(record, context).text)
        for record in alike
        if len(record.body) < 2 * len(item.text)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _subject(text: str) -> set[str]:
    """Without the words that any two rules may share."""
    words = set(_words(text))
    return words - analysis.stop_words(analysis.ENGLISH) - _OF_ANY_RULE or words


def _ids_ever_stored(store: MemoryStore) -> set[str]:
    """As they stand in the names of the record files that any commit or this clone has had."""
    root = store.folder.path.parent
    names = git.ask(root, "log", "--all", "--format=", "--name-only", "--", f"{STORE_NAME}/records") or ""
    return set(re.findall(r"(?m)\.([0-9a-f]+)\.\w+\"?$", "\n".join([names, *uncommitted.names(root)])))


def _shared(old: set[str], new: set[str]) -> float:
    """A text that was only added to is an edit, however much was added."""
    share = len(old & new) / (len(old | new) or 1)
    return max(share, _LEAST_SHARED) if len(old) > 1 and old <= new else share
