"""One SQLite file per store: the parsed records and their postings.

It is only a cache. `refresh` compares it with the files' stat data, and an old, damaged or foreign
index is thrown away, never migrated.

A row of `files` is named by its file under records/. A lesson file's is `/PATH`, and each of its lessons
has one more, `/PATH/LINE`, with no stamp.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from memcli.disk.config import Config
from memcli.disk.files import destroy, read_bytes
from memcli.disk.store_folder import Folder, Stamp
from memcli.errors import BadInput, Problem, notice
from memcli.record import limits
from memcli.record.model import Record, from_valid_json
from memcli.record.names import canonical
from memcli.report import Reporter
from memcli.store.index import outlines, postings
from memcli.store.index.followed_files import FollowedFiles

Result = TypeVar("Result")
IN_LIST = "IN (SELECT value FROM json_each(?))"  # takes a list as one JSON parameter

_VERSION = 8
# A file changed this recently could change again within one tick of the file system's clock.
_RACY_NANOSECONDS = 20_000_000
_COARSE_RACY_NANOSECONDS = 2_000_000_000
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (row INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, stamp INTEGER);
CREATE TABLE problems (row INTEGER PRIMARY KEY, line INTEGER, message TEXT);
CREATE TABLE derived (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE records (row INTEGER PRIMARY KEY, id TEXT, key TEXT, version REAL, is_copy INTEGER, in_place INTEGER,
                      json TEXT);
CREATE INDEX records_id ON records (id);
CREATE INDEX records_key ON records (key);
CREATE INDEX records_copies ON records (is_copy) WHERE is_copy;
CREATE TABLE retirements (row INTEGER, old TEXT, new TEXT);
CREATE INDEX retirements_row ON retirements (row);
CREATE INDEX retirements_old ON retirements (old);
"""


class Index:
    def __init__(self, folder: Folder, reporter: Reporter, *, is_repo: bool = True) -> None:
        self.folder = folder
        self._is_repo = is_repo
        self._reporter = reporter
        self._db: sqlite3.Connection | None = None
        self._in_memory = False
        self._inode: int | None = None

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def discard(self) -> None:
        """Delete the index file and its journal."""
        self.close()
        for name in ("index.sqlite", "index.sqlite-journal"):
            with suppress(OSError):
                destroy(self.folder.part(f"local/{name}"))

    def refresh(self) -> None:
        if self._inode != self._inode_on_disk():  # another process has replaced it
            self.close()
        self._healing(self._follow_files)

    def start_from(self, other: "Index") -> None:
        """Become a copy of another index, in memory, so that `refresh` reads only the files that differ."""
        self.close()
        other.refresh()
        copy = self._db = sqlite3.connect(":memory:", isolation_level=None)
        other._healing(lambda db: db.backup(copy))

    def _inode_on_disk(self) -> int | None:
        try:
            return None if self._in_memory else os.stat(f"{self.folder.path}/local/index.sqlite").st_ino
        except OSError:
            return None

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._healing(lambda db: db.execute(sql, parameters).fetchall())

    def records(
        self, where: str = "1", parameters: Sequence[Any] = (), *, in_place: bool = False
    ) -> list[tuple[int, str, Record, bool]]:
        """Each matching row's number, file name and record, and whether another record supersedes it.

        The lessons that are read in place are among them only with `in_place`.
        """
        where = where if in_place else f"NOT in_place AND ({where})"
        sql = f"""SELECT row, name, json, EXISTS (SELECT 1 FROM retirements WHERE old = records.id)
                  FROM records JOIN files USING (row) WHERE NOT is_copy AND ({where})"""
        return self._healing(
            lambda db: [
                (row, os.fsdecode(name), from_valid_json(json.loads(text)), bool(superseded))
                for row, name, text, superseded in db.execute(sql, parameters)
            ]
        )

    def with_ids(self, ids: Iterable[str]) -> list[tuple[int, str, Record, bool]]:
        return self.records(f"id {IN_LIST}", [json.dumps(list(ids))])

    def digests(self) -> dict[str, str]:
        """By id, for each record that has a file of its own."""
        return dict(self.query(f"SELECT id, digest FROM {outlines.COUNTED}"))

    def size(self) -> int:
        return int(self._healing(lambda db: _meta(db, "size")) or 0)

    def write(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """One transaction. If the file is read-only, go on with a copy, whose rows are the same."""

        def attempt() -> None:
            db = self._db or self._open()
            db.execute("BEGIN IMMEDIATE")
            with db:
                work(db)

        try:
            attempt()
        except sqlite3.Error:
            self._move_to_memory()
            attempt()

    def pretend(self, records: dict[int, Record]) -> None:
        """Match these texts at these rows from now on, in a copy that is never saved."""
        self._move_to_memory()
        db = self._db or self._open()
        writer = postings.Writer(db)
        postings.remove(db, list(records))
        for row, record in records.items():
            writer.add(row, record)
        writer.finish()

    def _move_to_memory(self) -> None:
        copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._healing(lambda db: db.backup(copy))
        self.close()
        self._db, self._in_memory, self._inode = copy, True, None

    def problems(self) -> list[Problem]:
        """The files that are not valid records, by their names under records/."""
        broken = [found for found in self._failures() if not found[0].startswith(b"/")]
        copies = self.query("SELECT name, id FROM records CROSS JOIN files USING (row) WHERE is_copy")
        broken += [(name, f"another file has the id {id_}; remove one of them", None) for name, id_ in copies]
        return sorted(Problem(os.fsdecode(name), message, line) for name, message, line in broken)

    def unreadable_lesson_files(self) -> list[Problem]:
        """They are not the store's, so they are no reason to fail."""
        return sorted(
            notice(os.fsdecode(name[1:]), f"its lessons are left out: {message}", line)
            for name, message, line in self._failures()
            if name.startswith(b"/")
        )

    def _failures(self) -> list[tuple[bytes, str, int | None]]:
        return self.query("SELECT name, message, line FROM problems CROSS JOIN files USING (row)")

    def _healing(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Run `work`. If the index fails, rebuild it; if that fails too, as on a full disk, use memory."""
        for last_resort in (False, True):
            try:
                return work(self._db or self._open())
            except (sqlite3.Error, OSError, json.JSONDecodeError, UnicodeDecodeError):
                self.discard()
                self._in_memory = last_resort
        return work(self._open())

    def _open(self) -> sqlite3.Connection:
        target, identity = ":memory:", f"{_VERSION}.{postings.VERSION}"
        if not self._in_memory:
            target = str(self.folder.local("index.sqlite"))
            check_side_files(self.folder, "index.sqlite")
            # The inode ties the index to this checkout: one that came with a clone is not trusted.
            identity += f":{self.folder.part('local').stat().st_ino}"
        db = self._db = sqlite3.connect(target, timeout=300, isolation_level=None, check_same_thread=False)
        self._inode = self._inode_on_disk()
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA trusted_schema = OFF")
        check_schema(db)
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in (_SCHEMA + outlines.SCHEMA + postings.SCHEMA).split(";"):
                    db.execute(statement)
                db.execute("INSERT INTO meta VALUES ('identity', ?)", [identity])
            db.execute("COMMIT")
            self._follow_files(db)
        if _meta(db, "identity") != identity:
            raise sqlite3.DatabaseError("the index is of another version or checkout")
        return db

    def _follow_files(self, db: sqlite3.Connection) -> None:
        started = time.time_ns()
        followed = FollowedFiles(self.folder, Config(self.folder)) if self._is_repo else None
        lessons = {f"/{path}": stamp for path, stamp in followed.stamps().items()} if followed else {}
        around = f"{self.folder.records_stamp()}:{_summary(lessons)}"
        last_around, _, last_sum = (_meta(db, "glance") or "").partition(" ")
        if around == last_around and str(self.folder.sum_of_stamps()) == last_sum:
            return
        records = self.folder.record_stamps()
        stamps = records | lessons
        summary = _summary(stamps)
        if _meta(db, "summary") == summary:
            return
        # A glance cannot see into a subfolder, and would count an editor's leftovers.
        glance = f"{around} {sum(map(hash, records.values()))}" if self.folder.holds_only(records) else ""
        db.execute("PRAGMA cache_size = -64000")  # so that a rebuild does not write each page many times
        db.execute("BEGIN IMMEDIATE")
        with db:
            listing = db.execute("SELECT * FROM files WHERE stamp NOT NULL")
            known = {os.fsdecode(name): (row, stamp) for row, name, stamp in listing}
            changed = [name for name, stamp in stamps.items() if known.get(name, (0, 0))[1] != hash(stamp)]
            gone = [known[name][0] for name in [*changed, *(known.keys() - stamps.keys())] if name in known]
            racy = {name for name in changed if _is_racy(stamps[name], started)}
            ids, writer = _remove(db, gone), postings.Writer(db)
            for name in self._reporter.track(sorted(changed), "Indexing"):
                row = _add_file(db, name, 0 if name in racy else hash(stamps[name]))
                try:
                    if followed and name.startswith("/"):
                        for line, lesson in followed.read(name[1:]):
                            ids += _add(db, writer, _add_file(db, f"{name}/{line}"), lesson, in_place=True)
                    else:
                        ids += _add(db, writer, row, self._parse(name))
                except BadInput as error:
                    db.execute("INSERT INTO problems VALUES (?, ?, ?)", [row, error.line, str(error)])
            writer.finish()
            _mark_copies(db, ids)
            db.execute("REPLACE INTO meta VALUES ('size', (SELECT count(*) FROM records))")
            db.execute("REPLACE INTO meta VALUES ('summary', ?)", ["" if racy else summary])
            db.execute("REPLACE INTO meta VALUES ('glance', ?)", ["" if racy else glance])

    def _parse(self, name: str) -> Record:
        from memcli.record.file import parse

        path = self.folder.record_path(name)
        if os.path.islink(path):
            raise BadInput("this is a symlink, and a store holds only real files")
        return parse(read_bytes(path, limits.RECORD_BYTES))


def place_in_file(name: str) -> tuple[str, int] | None:
    """The path and line of a lesson that is read in place, from its name in the index."""
    path, _, line = name.rpartition("/")
    return (path[1:], int(line)) if name.startswith("/") else None


def _add_file(db: sqlite3.Connection, name: str, stamp: int | None = None) -> int:
    return db.execute("INSERT INTO files VALUES (NULL, ?, ?)", [os.fsencode(name), stamp]).lastrowid or 0


def _add(
    db: sqlite3.Connection, writer: postings.Writer, row: int, record: Record, *, in_place: bool = False
) -> list[str]:
    fields = [
        row,
        record.id,
        canonical(record.key),
        float(record.version or 1),
        in_place,
        json.dumps(record.to_json()),
    ]
    db.execute("INSERT INTO records VALUES (?, ?, ?, ?, 0, ?, ?)", fields)
    if retired := [(row, old, record.id) for old in record.retires]:
        db.executemany("INSERT INTO retirements VALUES (?, ?, ?)", retired)
    if not in_place:
        outlines.add(db, row, record)
    writer.add(row, record)
    return [record.id]


def _meta(db: sqlite3.Connection, name: str) -> Any:
    return (db.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone() or [None])[0]


def _summary(stamps: dict[str, Stamp]) -> str:
    return f"{len(stamps)}:{sum(map(hash, stamps.values()))}:{sum(map(len, stamps))}"


def _is_racy(stamp: Stamp, now: int) -> bool:
    changed = stamp[1] if os.name == "posix" else stamp[0]
    window = _RACY_NANOSECONDS if changed % 1_000_000_000 else _COARSE_RACY_NANOSECONDS
    return abs(now - changed) < window


def _remove(db: sqlite3.Connection, rows: list[int]) -> list[str]:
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


def _mark_copies(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    """Where files share an id, a lesson file counts, then the highest version, then the shortest name."""
    db.execute(
        """UPDATE records SET is_copy = NOT is_copy
           WHERE id IN (SELECT value FROM json_each(?)) AND is_copy = (row = (
               SELECT row FROM records AS duplicate JOIN files USING (row) WHERE duplicate.id = records.id
               ORDER BY in_place DESC, version DESC, length(name), name LIMIT 1))""",
        [json.dumps(list(ids))],
    )


_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


def check_side_files(folder: Folder, database: str) -> None:
    """Refuse symlinks, and a journal that ends by naming another file: SQLite deletes that file, anywhere."""
    journal, *_ = [folder.part(f"local/{database}-{name}") for name in ("journal", "wal", "shm")]
    ending = b""
    with suppress(OSError), open(journal, "rb") as file:
        file.seek(-len(_JOURNAL_MAGIC), os.SEEK_END)
        ending = file.read()
    if ending == _JOURNAL_MAGIC:
        raise sqlite3.DatabaseError("the journal is not ours")


def check_schema(db: sqlite3.Connection) -> None:
    """A view or a trigger is a program, and may never end."""
    if db.execute("SELECT 1 FROM sqlite_master WHERE lower(type) NOT IN ('table', 'index')").fetchone():
        raise sqlite3.DatabaseError("the index is not ours")
