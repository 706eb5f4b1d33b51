"""The index's tables of files and records.

A row of `files` is named by its file under records/. A lesson file's is `/PATH`. What is read in place has a row
with no stamp: `/PATH/LINE` for a lesson, and `/PATH/0NUMBER` for a rule of an agent file. The path of a note
in Claude Code's own folder is absolute.
"""

import json
import os
import sqlite3
from typing import Any

from memcli.disk.store_folder import Stamp
from memcli.record.model import Record
from memcli.record.names import canonical
from memcli.store.index import outlines, postings

IN_LIST = "IN (SELECT value FROM json_each(?))"  # takes a list as one JSON parameter
LESSON_FILE, AGENT_FILE, CLAUDE_NOTE = 1, 2, 3  # as `in_place`
# As `is_hidden`, for a stored record whose home is an agent file: it annotates a rule, or the file has lost it.
JOINED, LEFT_ITS_FILE = 1, 2
# A file changed this recently could change again within one tick of the file system's clock.
_RACY_NANOSECONDS = 20_000_000
_COARSE_RACY_NANOSECONDS = 2_000_000_000
SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (row INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, stamp INTEGER, content TEXT);
CREATE TABLE problems (row INTEGER PRIMARY KEY, line INTEGER, message TEXT);
CREATE TABLE derived (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE records (row INTEGER PRIMARY KEY, id TEXT, key TEXT, version REAL, is_copy INTEGER, is_hidden INTEGER,
                      in_place INTEGER, home TEXT, json TEXT);
CREATE INDEX records_homes ON records (home, in_place, is_copy) WHERE home NOT NULL;
CREATE INDEX records_hidden ON records (is_hidden) WHERE is_hidden;
CREATE INDEX records_id ON records (id);
CREATE INDEX records_key ON records (key);
CREATE INDEX records_copies ON records (is_copy) WHERE is_copy;
CREATE TABLE retirements (row INTEGER, old TEXT, new TEXT);
CREATE INDEX retirements_row ON retirements (row);
CREATE INDEX retirements_old ON retirements (old);
"""


def place_in_file(name: str) -> tuple[str, int] | None:
    """The path of what is read in place, from its name in the index; and a lesson's line or a rule's number."""
    path, _, line = name.rpartition("/")
    return (path[1:], int(line)) if name.startswith("/") else None


def agent_file_of(record: Record) -> str | None:
    """The path of the repo's agent file that is a record's home, if it has one."""
    is_of_one = record.text("mem.origin") not in ("", "lessons") and not record.text("mem.outside")
    return record.text("mem.thread") if is_of_one else None


def home_of(record: Record) -> str | None:
    """Its agent file in the repo, or a name for its file elsewhere."""
    outside, origin, path = (record.text(name) for name in ("mem.outside", "mem.origin", "mem.thread"))
    return f"/{outside}/{origin}/{path}" if outside else agent_file_of(record)


def add_file(db: sqlite3.Connection, name: str, stamp: int | None = None) -> int:
    added = db.execute("INSERT INTO files (name, stamp) VALUES (?, ?)", [os.fsencode(name), stamp])
    return added.lastrowid or 0


def add(
    db: sqlite3.Connection, writer: postings.Writer, row: int, record: Record, in_place: int = 0
) -> list[str]:
    fields = [
        row,
        record.id,
        canonical(record.key),
        float(record.version or 1),
        in_place,
        home_of(record),
        json.dumps(record.to_json()),
    ]
    db.execute("INSERT INTO records VALUES (?, ?, ?, ?, 0, 0, ?, ?, ?)", fields)
    if retired := [(row, old, record.id) for old in record.retires]:
        db.executemany("INSERT INTO retirements VALUES (?, ?, ?)", retired)
    if not in_place:
        outlines.add(db, row, record)
    writer.add(row, record)
    return [record.id]


def meta(db: sqlite3.Connection, name: str) -> Any:
    return (db.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone() or [None])[0]


def set_meta(db: sqlite3.Connection, name: str, value: str) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", [name, value])


def count(db: sqlite3.Connection) -> None:
    db.execute("REPLACE INTO meta VALUES ('size', (SELECT count(*) FROM records))")


def is_racy(stamp: Stamp, now: int) -> bool:
    changed = stamp[1] if os.name == "posix" else stamp[0]
    window = _RACY_NANOSECONDS if changed % 1_000_000_000 else _COARSE_RACY_NANOSECONDS
    return abs(now - changed) < window


def remove(db: sqlite3.Connection, rows: list[int]) -> list[str]:
    lessons = f"""SELECT lesson.row FROM files AS file JOIN files AS lesson
                  ON lesson.name > CAST(file.name || '/' AS BLOB) AND lesson.name < CAST(file.name || '0' AS BLOB)
                  WHERE file.row {IN_LIST} AND lesson.stamp IS NULL"""
    rows = rows + [row for (row,) in db.execute(lessons, [json.dumps(rows)])]
    parameters = [json.dumps(rows)]
    ids = [
        record_id for (record_id,) in db.execute(f"SELECT id FROM records WHERE row {IN_LIST}", parameters)
    ]
    for table in ("files", "problems", "records", "outlines", "retirements"):
        db.execute(f"DELETE FROM {table} WHERE row {IN_LIST}", parameters)
    postings.remove(db, rows)
    return ids
