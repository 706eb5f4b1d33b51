"""One SQLite file per store: the parsed records and their postings.

It is only a cache. `refresh` compares it with the files' stat data, and an old or damaged
index is thrown away, never migrated.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar

from memcli.disk.files import destroy
from memcli.disk.store_folder import Folder
from memcli.errors import Problem, notice
from memcli.record.model import Json, Record, from_valid_json
from memcli.record.names import digest
from memcli.report import Reporter
from memcli.store.index import agent_rules, outlines, postings, record_files, rows
from memcli.store.index.rows import AGENT_FILE, CLAUDE_NOTE, IN_LIST, JOINED, LEFT_ITS_FILE

Result = TypeVar("Result")
Standing = Literal["", "superseded", "in its file", "left its file"]

_VERSION = 12


class Index:
    def __init__(self, folder: Folder, reporter: Reporter, *, is_repo: bool = True) -> None:
        self.folder = folder
        self.is_repo = is_repo
        self.repo = folder if is_repo else None  # the store of the repo whose agent files are read in place
        self._name = "index.sqlite"
        self._reporter = reporter
        self._db: sqlite3.Connection | None = None
        self._in_memory = False
        self._may_start_warm = is_repo
        self._inode: int | None = None

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def discard(self) -> None:
        """Delete the index files and their journals. The next one is built from the files alone."""
        self.close()
        self._may_start_warm = False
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
            if self._may_start_warm and not os.path.exists(target):
                from memcli.store.index import warm_start

                warm_start.copy_from_another_worktree(self.folder, self._name, identity)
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
        record_files.follow(db, self.folder, self._reporter, is_repo=self.is_repo)
        if self.repo:
            agent_rules.follow(db, self.repo, self.folder)
