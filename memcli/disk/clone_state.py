"""One database for what a clone has seen and cannot work out again. It is never pushed."""

import errno
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from memcli.disk import clone_folder

_VERSION = 3
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sightings (signature TEXT, conversation TEXT, line TEXT, is_first INTEGER, time INTEGER,
    UNIQUE (signature, conversation));
CREATE TABLE IF NOT EXISTS noise (signature TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS asked (signature TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS recalls (time INTEGER, occasion TEXT, about TEXT, id TEXT);
CREATE TABLE IF NOT EXISTS reads (entry BLOB, is_sent INTEGER);
CREATE INDEX IF NOT EXISTS reads_unsent ON reads (is_sent) WHERE NOT is_sent;
CREATE TABLE IF NOT EXISTS proposals (id TEXT UNIQUE, fields TEXT);
CREATE TABLE IF NOT EXISTS texts (id TEXT, digest TEXT, name BLOB, data BLOB, UNIQUE (id, digest));
CREATE TABLE IF NOT EXISTS briefings (reader TEXT UNIQUE, seen TEXT);
CREATE TABLE IF NOT EXISTS transcripts (place TEXT UNIQUE, stamp TEXT, summary TEXT);
PRAGMA user_version = {_VERSION};
"""
_PATIENCE, _PATIENCE_TO_KEEP = 0.5, 60  # seconds, for another process's write


@contextmanager
def opened(folder: Path, *, must_keep: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction. Where it cannot be written, as in a sandbox or while it is busy, nothing is kept.

    With `must_keep` it waits, and then raises OSError.
    """
    path = folder / clone_folder.DATABASE
    try:
        with closing(_on_disk(path, _PATIENCE_TO_KEEP) if must_keep else _anywhere(path)) as db, db:
            yield db
    except sqlite3.Error as error:
        if must_keep:
            number = errno.ENOSPC if "is full" in str(error) else errno.EIO
            raise OSError(number, f"{os.strerror(number)} ({error})", str(path)) from None


def query(folder: Path, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
    """Needs no right to write, and creates nothing."""
    if exists(folder):
        with suppress(sqlite3.Error), closing(sqlite3.connect(folder / clone_folder.DATABASE)) as db:
            return db.execute(sql, parameters).fetchall()
    return []


def exists(folder: Path) -> bool:
    return os.path.exists(folder / clone_folder.DATABASE)


def keep_the_last(db: sqlite3.Connection, table: str, rows: int) -> None:
    db.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - ?", [rows])


def _anywhere(path: Path) -> sqlite3.Connection:
    try:
        return _on_disk(path, _PATIENCE)
    except (OSError, sqlite3.OperationalError):
        return _ready(":memory:")


def _on_disk(path: Path, patience: float) -> sqlite3.Connection:
    if not os.access(clone_folder.create(path.parent), os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    try:
        return _ready(path, patience)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        path.replace(path.with_suffix(".damaged"))
        return _ready(path, patience)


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
