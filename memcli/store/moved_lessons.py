"""A lesson that is read in place has an id made from its path. One that is retired stays so when it moves.

The audit event that retires it holds a digest of its text, by which it is known in its new place.
"""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection

from memcli.record.model import Record
from memcli.record.names import digest, id_as_name
from memcli.store.audit.event import SHORT
from memcli.store.audit.hash_chain import Log
from memcli.store.index import rows
from memcli.store.index.database import Index

Moves = dict[str, tuple[str, bool]]  # by a lesson's id: its id when it was retired, and if it was superseded
_KEPT = "moved lessons"  # in the index's `meta`
_INPUTS = """SELECT count(*), total(row) FROM files
             WHERE name > CAST('/' AS BLOB) AND name < CAST('0' AS BLOB) AND stamp NOT NULL
             UNION ALL SELECT count(*), total(row) FROM retirements"""


def digests(index: Index, ids: Collection[str]) -> dict[str, str]:
    """For those of the ids that are such lessons. A text that stands twice gets none, or its twin would go too."""
    if not _lessons(index, f"id {rows.IN_LIST}", [json.dumps(list(ids))]):
        return {}
    texts = {lesson.id: _digest(lesson) for lesson in _lessons(index, "1", [])}
    counts = Counter(texts.values())
    return {id_: text for id_, text in texts.items() if id_ in ids and counts[text] == 1}


def find(index: Index, log: Log, archived: set[str]) -> Moves:
    """Every command asks, so the answer is kept until a lesson file or a retirement changes."""
    (files, _), (retirements, _) = inputs = index.query(_INPUTS)
    if not (files and (archived or retirements)):
        return {}
    key = f"{inputs} {zlib.crc32(ascii(sorted(archived)).encode())}"
    for (kept,) in index.query("SELECT value FROM meta WHERE name = ?", [_KEPT]):
        if (found := json.loads(kept))["key"] == key:
            return {new: (old, is_superseded) for new, (old, is_superseded) in found["moves"].items()}
    moves = _traced(index, log, archived)

    def keep(db: sqlite3.Connection) -> None:
        rows.set_meta(db, _KEPT, json.dumps({"key": key, "moves": moves}))

    index.write(keep)
    return moves


def _traced(index: Index, log: Log, archived: set[str]) -> Moves:
    from memcli.store.audit.ledger import Ledger

    present = {id_ for (id_,) in index.query("SELECT id FROM records")}
    superseded = {old for (old,) in index.query("SELECT old FROM retirements")}
    if superseded <= present and archived <= set(map(id_as_name, present)):
        return {}
    gone = {
        text: (old, old in superseded)
        for old, texts in sorted(Ledger.kept(log).retired.items())
        if old not in present and (old in superseded or id_as_name(old) in archived)
        for text in texts
    }
    return {one.id: gone[text] for one in _lessons(index, "1", []) if (text := _digest(one)) in gone}


def _lessons(index: Index, where: str, parameters: list[str]) -> list[Record]:
    found = index.records(f"in_place = {rows.LESSON_FILE} AND {where}", parameters, in_place=True)
    return [record for _, _, record, _ in found]


def _digest(lesson: Record) -> str:
    return digest(lesson.body.strip(), SHORT)
