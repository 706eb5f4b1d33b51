"""The second round: what a hit is tied to, though the query did not name it."""

import json
from collections.abc import Sequence
from itertools import pairwise

from memcli.record.model import Record
from memcli.record.names import canonical
from memcli.search.keywords import Place
from memcli.store.index import analysis
from memcli.store.index.database import Index
from memcli.store.index.postings import opening_of, thread_of
from memcli.store.index.rows import IN_LIST

_MOST_LINKS = 30
_WORDS_READ = 600


def neighbours(index: Index, row: int, record: Record, reach: int) -> dict[int, int]:
    """The rows beside a record in its thread, by their offset from it."""
    if (thread := thread_of(record)) is None:
        return {}
    found = {}
    for sign, comparison, order in ((-1, "<", "DESC"), (1, ">", "ASC")):
        sql = f"""SELECT row FROM threads WHERE thread = ? AND (position, row) {comparison} (?, ?)
                  ORDER BY position {order}, row {order} LIMIT ?"""
        for step, (other,) in enumerate(index.query(sql, [thread, record.position, row, reach]), 1):
            found[sign * step] = other
    return found


def linked(indexes: Sequence[Index], record: Record) -> dict[Place, tuple[str, bool]]:
    """The records that this one links to or that link to it: the link's type, and whether it leads out."""
    found: dict[Place, tuple[str, bool]] = {}
    names = json.dumps([canonical(name) for name in (record.id, record.key, record.title) if name])
    for which, index in enumerate(indexes):
        incoming = index.query(
            f"SELECT row, type FROM links WHERE target {IN_LIST} LIMIT {_MOST_LINKS}", [names]
        )
        found |= {(which, row): (type_, False) for row, type_ in incoming}
        for link in record.links[:_MOST_LINKS]:
            name = analysis.name_of(link["to"])
            rows = index.query(
                "SELECT row FROM records WHERE id = ?1 OR key = ?1", [canonical(link["to"])]
            ) or index.query(
                "SELECT row FROM names WHERE opening = ? AND name = ? AND is_title", [opening_of(name), name]
            )
            found |= {(which, row): (str(link.get("type", "")), True) for (row,) in rows[:_MOST_LINKS]}
    return found


def mentioned(indexes: Sequence[Index], text: str) -> dict[Place, str]:
    """The records whose title or key stands in a text, each with that name."""
    words = [analysis.folded(word) for word in analysis.words(text[: _WORDS_READ * 12])]
    openings = json.dumps([*set(words), *{f"{one} {two}" for one, two in pairwise(words)}])
    said = f" {' '.join(words)} "
    found: dict[Place, str] = {}
    for which, index in enumerate(indexes):
        for row, name, is_title in index.query(
            f"SELECT row, name, is_title FROM names WHERE opening {IN_LIST} LIMIT 2000", [openings]
        ):
            # A key of one word is too easily met by chance.
            if (
                (is_title or " " in name)
                and f" {name} " in said
                and len(name) > len(found.get((which, row), ""))
            ):
                found[which, row] = name
    # "New York" in "New York Times" is no mention of its own.
    longer = set(found.values())
    return {
        place: name
        for place, name in found.items()
        if said.count(f" {name} ")
        > sum(said.count(f" {other} ") for other in longer if other != name and f" {name} " in f" {other} ")
    }
