"""One SQLite file per store: the parsed records and their postings.

It is only a cache. `refresh` compares it with the files' stat data, and an old or damaged
index is thrown away, never migrated.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar

from memcli.disk.config import Config
from memcli.disk.files import destroy, read_bytes
from memcli.disk.store_folder import Folder, Stamp
from memcli.errors import BadInput, Problem, notice
from memcli.record import limits
from memcli.record.model import Json, Record, from_valid_json
from memcli.record.names import digest
from memcli.report import Reporter
from memcli.store.index import agent_rules, outlines, postings, rows
from memcli.store.index.followed_files import FollowedFiles
from memcli.store.index.rows import AGENT_FILE, CLAUDE_NOTE, IN_LIST, JOINED, LEFT_ITS_FILE

Result = TypeVar("Result")
Standing = Literal["", "superseded", "in its file", "left its file"]

_VERSION = 11


class Index:
    def __init__(self, folder: Folder, reporter: Reporter, *, is_repo: bool = True) -> None:
        self.folder = folder
        self.is_repo = is_repo
        self.repo = folder if is_repo else None  # the store of the repo whose agent files are read in place
        self._name = "index.sqlite"
        self._reporter = reporter
        self._db: sqlite3.Connection | None = None
        self._in_memory = False
        self._inode: int | None = None

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def discard(self) -> None:
        """Delete the index files and their journals."""
        self.close()
        for path in self.folder.own.glob("index*"):
            with suppress(OSError):
                destroy(path)

    def follow_personal_files_of(self, repo: Folder | None) -> None:
        """The user's store serves every repo, so one that has personal files gets an index of its own."""
        name = f"index-{digest(str(repo.path), 12)}.sqlite" if repo else "index.sqlite"
        if name != self._name:
            self.close()
        self.repo, self._name = repo, name

    def has_personal_files(self) -> bool:
        return bool(
            json.loads(self._healing(lambda db: rows.meta(db, agent_rules.STATE)) or "{}").get("has_personal")
        )

    def agent_sources(self) -> list[Json]:
        """The fields of a `Source` for each agent file that is read in place."""
        return list(json.loads(self._healing(lambda db: rows.meta(db, agent_rules.SOURCES)) or "[]"))

    def rules(self, ids: Iterable[str]) -> dict[str, Record]:
        """Those of the ids that are rules of agent files."""
        found = self.records(
            f"id {IN_LIST} AND in_place = {AGENT_FILE}", [json.dumps(list(ids))], in_place=True
        )
        return {record.id: record for _, _, record, _ in found}

    def claude_notes(self, ids: Iterable[str]) -> dict[str, tuple[str, Record]]:
        """Those of the ids that are notes in Claude Code's own folder, each with its file."""
        where = f"id {IN_LIST} AND in_place = {CLAUDE_NOTE}"
        found = self.records(where, [json.dumps(list(ids))], in_place=True)
        return {record.id: (name[1:].rpartition("/")[0], record) for _, name, record, _ in found}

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
            return None if self._in_memory else os.stat(self.folder.own / self._name).st_ino
        except OSError:
            return None

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._healing(lambda db: db.execute(sql, parameters).fetchall())

    def records(
        self, where: str = "1", parameters: Sequence[Any] = (), *, in_place: bool = False
    ) -> list[tuple[int, str, Record, Standing]]:
        """Each matching row's number, file name, record and standing.

        These are the store's own files. With `in_place` they are what a reader sees: lessons and rules from
        the repo's files too, and not the annotations that those rules hold already.
        """
        where = f"is_hidden != {JOINED} AND ({where})" if in_place else f"NOT in_place AND ({where})"
        sql = f"""SELECT row, name, json, CASE WHEN in_place = {AGENT_FILE} THEN 'in its file'
                      WHEN EXISTS (SELECT 1 FROM retirements WHERE old = records.id) THEN 'superseded'
                      WHEN is_hidden = {LEFT_ITS_FILE} THEN 'left its file' ELSE '' END
                  FROM records JOIN files USING (row) WHERE NOT is_copy AND ({where})"""
        return self._healing(
            lambda db: [
                (row, os.fsdecode(name), from_valid_json(json.loads(text)), standing)
                for row, name, text, standing in db.execute(sql, parameters)
            ]
        )

    def with_ids(self, ids: Iterable[str]) -> list[tuple[int, str, Record, Standing]]:
        return self.records(f"id {IN_LIST}", [json.dumps(list(ids))])

    def digests(self) -> dict[str, str]:
        """By id, for each record that has a file of its own."""
        return dict(self.query(f"SELECT id, digest FROM {outlines.COUNTED}"))

    def size(self) -> int:
        return int(self._healing(lambda db: rows.meta(db, "size")) or 0)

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
            target = str(self.folder.local(self._name))
        db = self._db = sqlite3.connect(target, timeout=300, isolation_level=None, check_same_thread=False)
        self._inode = self._inode_on_disk()
        db.execute("PRAGMA synchronous = OFF")
        if not self._in_memory and not os.access(self.folder.own, os.W_OK):  # as in an agent's sandbox
            self._move_to_memory()
            db = self._db
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in (rows.SCHEMA + outlines.SCHEMA + postings.SCHEMA).split(";"):
                    db.execute(statement)
                db.execute("INSERT INTO meta VALUES ('identity', ?)", [identity])
            db.execute("COMMIT")
            self._follow_files(db)
        if rows.meta(db, "identity") != identity:
            raise sqlite3.DatabaseError("the index is of another version")
        return db

    def _follow_files(self, db: sqlite3.Connection) -> None:
        self._follow_records(db)
        if self.repo:
            agent_rules.follow(db, self.repo, self.folder)

    def _follow_records(self, db: sqlite3.Connection) -> None:
        started = time.time_ns()
        followed = FollowedFiles(self.folder, Config(self.folder)) if self.is_repo else None
        lessons = {f"/{path}": stamp for path, stamp in followed.stamps().items()} if followed else {}
        around = f"{self.folder.records_stamp()}:{_summary(lessons)}"
        last_around, _, last_sum = (rows.meta(db, "glance") or "").partition(" ")
        if around == last_around and str(self.folder.sum_of_stamps()) == last_sum:
            return
        records = self.folder.record_stamps()
        stamps = records | lessons
        summary = _summary(stamps)
        if rows.meta(db, "summary") == summary:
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
            racy = {name for name in changed if rows.is_racy(stamps[name], started)}
            ids, writer = rows.remove(db, gone), postings.Writer(db)
            for name in self._reporter.track(sorted(changed), "Indexing"):
                row = rows.add_file(db, name, 0 if name in racy else hash(stamps[name]))
                try:
                    if followed and name.startswith("/"):
                        for line, lesson in followed.read(name[1:]):
                            ids += rows.add(
                                db, writer, rows.add_file(db, f"{name}/{line}"), lesson, rows.LESSON_FILE
                            )
                    else:
                        ids += rows.add(db, writer, row, self._parse(name))
                except BadInput as error:
                    db.execute("INSERT INTO problems VALUES (?, ?, ?)", [row, error.line, str(error)])
            writer.finish()
            _mark_copies(db, ids)
            rows.count(db)
            db.execute("REPLACE INTO meta VALUES ('summary', ?)", ["" if racy else summary])
            db.execute("REPLACE INTO meta VALUES ('glance', ?)", ["" if racy else glance])

    def _parse(self, name: str) -> Record:
        from memcli.record.file import parse

        path = self.folder.record_path(name)
        if os.path.islink(path):
            raise BadInput("this is a symlink, and a store holds only real files")
        return parse(read_bytes(path, limits.RECORD_BYTES))


def _summary(stamps: dict[str, Stamp]) -> str:
    return f"{len(stamps)}:{sum(map(hash, stamps.values()))}:{sum(map(len, stamps))}"


def _mark_copies(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    """Where files share an id, a lesson file counts, then the highest version, then the shortest name."""
    db.execute(
        f"""UPDATE records SET is_copy = NOT is_copy
           WHERE id {IN_LIST} AND in_place < {AGENT_FILE} AND is_copy = (row = (
               SELECT row FROM records AS duplicate JOIN files USING (row)
               WHERE duplicate.id = records.id AND in_place < {AGENT_FILE}
               ORDER BY in_place DESC, version DESC, length(name), name LIMIT 1))""",
        [json.dumps(list(ids))],
    )
