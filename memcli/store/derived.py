"""Something worked out from each record, and kept in the index, so that only new and changed ones are read."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memcli.record.model import Record, from_valid_json
from memcli.store.memory_store import MemoryStore


def by_row(store: MemoryStore, name: str, derive: Callable[[Record, str], Any]) -> dict[int, Any]:
    """`derive` gets a record and its file's name, and gives JSON. Empty values are left out.

    It must depend on nothing but that file. Rows that have gone since may still be among the keys.
    """
    index, last, values = store.index, 0, dict[int, Any]()
    for (text,) in index.query("SELECT value FROM derived WHERE name = ?", [name]):
        with suppress(ValueError, TypeError):
            kept_last, rows, kept = json.loads(text)
            last, values = int(kept_last), dict(zip(rows, kept, strict=True))
    # Rows are never reused.
    new = index.query("SELECT row, name, json FROM records JOIN files USING (row) WHERE row > ?", [last])
    for row, file, text in new:
        if value := derive(from_valid_json(json.loads(text)), os.fsdecode(file)):
            values[row] = value

    def save(db: sqlite3.Connection) -> None:
        rows = [row for (row,) in db.execute("SELECT row FROM files") if row in values]
        kept = [max(row for row, _, _ in new), rows, [values[row] for row in rows]]
        db.execute("REPLACE INTO derived VALUES (?, ?)", [name, json.dumps(kept)])

    if len(new) > min(20, last // 100):  # a few are derived again sooner than all are saved
        index.write(save)
    return values
