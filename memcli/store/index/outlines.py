"""The few facts about each record that work on a whole store needs, so that it parses only some."""

import json
import sqlite3
from typing import NamedTuple

from memcli.disk.store_folder import id_in_name
from memcli.record.model import Record
from memcli.store.audit.event import record_digest

SCHEMA = """
CREATE TABLE outlines (row INTEGER PRIMARY KEY, id TEXT, id_in_name TEXT, digest TEXT, is_imported INTEGER,
    level TEXT, key TEXT, kind TEXT, pinned INTEGER, importance REAL, created REAL, size INTEGER, paths TEXT,
    key_origin TEXT);
"""
COUNTED = "outlines WHERE row NOT IN (SELECT row FROM records WHERE is_copy)"
COLUMNS = "id, key, kind, pinned, importance, created, size, paths, key_origin"


class Outline(NamedTuple):
    """Its fields have the names and values of a `Record`'s."""

    id: str
    key: str
    kind: str
    pinned: bool
    importance: float
    created: float
    size: int  # the characters of its body, without the white space around it
    paths_as_json: str | None
    key_origin: str  # only for a decision

    @property
    def paths(self) -> list[str]:
        return json.loads(self.paths_as_json) if self.paths_as_json else []


def add(db: sqlite3.Connection, row: int, record: Record) -> None:
    names = [record.id, id_in_name(record.id), record_digest(record)]
    place = ["mem.origin" in record.attributes, record.address.level, record.key, record.kind]
    rank = [record.pinned, record.importance, record.created, len(record.body.strip())]
    values = [row, *names, *place, *rank, json.dumps(record.paths) if record.paths else None]
    values.append(record.key_origin if record.kind == "decision" else "")
    db.execute(f"INSERT INTO outlines VALUES ({', '.join('?' * len(values))})", values)
