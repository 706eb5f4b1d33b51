"""Something worked out from each record, and kept in the index, so that only new and changed ones are read."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memcli.record.model import Record, from_valid_json
from memcli.store.memory_store import MemoryStore


def by_row(
    store: MemoryStore, name: str, derive: Callable[[Record, str], Any], having: str = ""
) -> dict[int, Any]:
    """`derive` gets a record and its file's name, and gives JSON. Empty values are left out.

    Records whose JSON lacks the text `having` are not even parsed.

    It must depend on nothing but that file. Rows that have gone since may still be among the keys.
    """
    index, last, values = store.index, 0, dict[int, Any]()
    with suppress(ValueError, TypeError):
        kept_last, rows, found = kept(store, name)
        last, values = int(kept_last), dict(zip(rows, found, strict=True))
    # Rows are never reused.
    new = index.query("SELECT row, name, json FROM records JOIN files USING (row) WHERE row > ?", [last])
    for row, file, text in new:
        if having in text and (value := derive(from_valid_json(json.loads(text)), os.fsdecode(file))):
            values[row] = value
    if len(new) > min(20, last // 100):  # a few are derived again sooner than all are saved
        rows = [row for (row,) in index.query("SELECT row FROM files") if row in values]
        keep(store, name, [max(row for row, _, _ in new), rows, [values[row] for row in rows]])
    return values


def kept(store: MemoryStore, name: str) -> Any:
    """None if nothing is."""
    found = store.index.query("SELECT value FROM derived WHERE name = ?", [name])
    return json.loads(found[0][0]) if found else None


def keep(store: MemoryStore, name: str, value: Any) -> None:
    def save(db: sqlite3.Connection) -> None:
        db.execute("REPLACE INTO derived VALUES (?, ?)", [name, json.dumps(value)])

    store.index.write(save)
