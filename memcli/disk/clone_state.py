"""One database for what a clone has seen and cannot work out again. It is never pushed."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memcli.disk import clone_folder

_FILE = "state.sqlite"
_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sightings (signature TEXT, conversation TEXT, line TEXT, is_first INTEGER, time INTEGER,
    UNIQUE (signature, conversation));
CREATE TABLE IF NOT EXISTS noise (signature TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS asked (signature TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS recalls (time INTEGER, occasion TEXT, about TEXT, id TEXT);
PRAGMA user_version = {_VERSION};
"""
_PATIENCE, _PATIENCE_TO_KEEP = 0.5, 60  # seconds, for another process's write


@contextmanager
def opened(root: Path, *, must_keep: bool = False) -> Iterator[sqlite3.Connection]:
    """Commits at the end. Where it cannot be written, as in a sandbox or while it is busy, nothing is kept."""
    path = clone_folder.for_agents(root) / _FILE
    with closing(_ready(path, _PATIENCE_TO_KEEP) if must_keep else _connect(path)) as db, db:
        yield db


def exists(root: Path) -> bool:
    return (clone_folder.for_agents(root) / _FILE).exists()


def keep_the_last(db: sqlite3.Connection, table: str, rows: int) -> None:
    db.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - ?", [rows])


def _connect(path: Path) -> sqlite3.Connection:
    with suppress(OSError, sqlite3.OperationalError):
        clone_folder.prepare(path)
        if os.access(path.parent, os.W_OK):
            try:
                return _ready(path)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                path.replace(path.with_suffix(".damaged"))
                return _ready(path)
    return _ready(":memory:")


def _ready(target: Path | str, patience: float = _PATIENCE) -> sqlite3.Connection:
    db = sqlite3.connect(target, timeout=patience, isolation_level="IMMEDIATE")
    try:
        db.executescript(
            "PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA synchronous = NORMAL"
        )
        if db.execute("PRAGMA user_version").fetchone()[0] < _VERSION:
            db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT")
        db.execute("BEGIN IMMEDIATE")
    except sqlite3.Error:
        db.close()
        raise
    return db
