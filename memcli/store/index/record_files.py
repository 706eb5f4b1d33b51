"""Bringing the index up to date with the record files and the lesson files."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from memcli.disk.config import Config
from memcli.disk.files import read_bytes
from memcli.disk.store_folder import Folder, Stamp
from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.names import digest
from memcli.report import Reporter
from memcli.store.index import postings, rows
from memcli.store.index.followed_files import FollowedFiles
from memcli.store.index.rows import AGENT_FILE, IN_LIST

# More files than this are saved in steps, so that a hook that is cut off keeps what it has done.
# A step is a time and not a number of files, since a busy machine may manage few.
AT_ONCE, STEP_SECONDS = 100, 0.5


def follow(db: sqlite3.Connection, folder: Folder, reporter: Reporter, *, is_repo: bool) -> None:
    started = time.time_ns()
    followed = FollowedFiles(folder, Config(folder)) if is_repo else None
    lessons = {f"/{path}": stamp for path, stamp in followed.stamps().items()} if followed else {}
    around = f"{folder.records_stamp()}:{_summary(lessons)}"
    last_around, _, last_sum = (rows.meta(db, "glance") or "").partition(" ")
    if around == last_around and str(folder.sum_of_stamps()) == last_sum:
        return
    records = folder.record_stamps()
    stamps = records | lessons
    summary = _summary(stamps)
    if rows.meta(db, "summary") == summary:
        return
    # A glance cannot see into a subfolder, and would count an editor's leftovers.
    glance = f"{around} {sum(map(hash, records.values()))}" if folder.holds_only(records) else ""
    db.execute("PRAGMA cache_size = -64000")  # so that a rebuild does not write each page many times
    update = _Update(db, folder, followed, stamps, started)
    db.execute("BEGIN IMMEDIATE")
    with db:
        changed, gone = update.differences()
        if len(changed) > AT_ONCE:
            names = iter(reporter.track(changed, "Indexing"))
            for first in names:
                update.apply(_one_step(first, names), [])
                _vouch(db, "", "")
                db.execute("COMMIT")
                db.execute("BEGIN IMMEDIATE")
            changed, gone = update.differences()  # another process may have written between two steps
        update.apply(reporter.track(changed, "Indexing"), gone)
        is_racy = any(rows.is_racy(stamps[name], started) for name in changed)
        _vouch(db, "" if is_racy else summary, "" if is_racy else glance)


def _one_step(first: str, rest: Iterator[str]) -> Iterator[str]:
    end = time.monotonic() + STEP_SECONDS
    yield first
    while time.monotonic() < end and (name := next(rest, None)):
        yield name


def _summary(stamps: dict[str, Stamp]) -> str:
    return f"{len(stamps)}:{sum(map(hash, stamps.values()))}:{sum(map(len, stamps))}"


def _vouch(db: sqlite3.Connection, summary: str, glance: str) -> None:
    """Say which state of the files the index is true to. Empty values match none."""
    rows.set_meta(db, "summary", summary)
    rows.set_meta(db, "glance", glance)


class _Update:
    def __init__(
        self,
        db: sqlite3.Connection,
        folder: Folder,
        followed: FollowedFiles | None,
        stamps: dict[str, Stamp],
        started: int,
    ) -> None:
        self._db, self._folder, self._followed = db, folder, followed
        self._stamps, self._started = stamps, started

    def differences(self) -> tuple[list[str], list[int]]:
        """The names of the files that are new or changed, and the rows of those that are gone."""
        listing = self._db.execute("SELECT row, name, stamp FROM files WHERE stamp NOT NULL")
        known = {os.fsdecode(name): (row, stamp) for row, name, stamp in listing}
        changed = [name for name, stamp in self._stamps.items() if known.get(name, (0, 0))[1] != hash(stamp)]
        return sorted(changed), [known[name][0] for name in known.keys() - self._stamps.keys()]

    def apply(self, names: Iterable[str], gone: list[int]) -> None:
        db, stamps = self._db, self._stamps
        ids, writer = rows.remove(db, gone), postings.Writer(db)
        for name in names:
            stamp = 0 if rows.is_racy(stamps[name], self._started) else hash(stamps[name])
            old = db.execute("SELECT row, content FROM files WHERE name = ?", [os.fsencode(name)]).fetchone()
            if old and self._is_unchanged(name, old[1]):
                db.execute("UPDATE files SET stamp = ? WHERE row = ?", [stamp, old[0]])
                continue
            ids += rows.remove(db, [old[0]]) if old else []
            row = rows.add_file(db, name, stamp)
            try:
                ids += self._add(writer, row, name)
            except BadInput as error:
                db.execute("INSERT INTO problems VALUES (?, ?, ?)", [row, error.line, str(error)])
        writer.finish()
        _mark_copies(db, ids)
        rows.count(db)

    def _is_unchanged(self, name: str, content: str | None) -> bool:
        """A checkout or a new worktree changes a file's stat data, and seldom its bytes."""
        with suppress(BadInput):
            return content is not None and content == _digest(self._read(name))
        return False

    def _add(self, writer: postings.Writer, row: int, name: str) -> list[str]:
        db, ids = self._db, []
        if self._followed and name.startswith("/"):
            for line, lesson in self._followed.read(name[1:]):
                ids += rows.add(db, writer, rows.add_file(db, f"{name}/{line}"), lesson, rows.LESSON_FILE)
            return ids
        from memcli.record.file import parse

        ids = rows.add(db, writer, row, parse(data := self._read(name)))
        db.execute("UPDATE files SET content = ? WHERE row = ?", [_digest(data), row])
        return ids

    def _read(self, name: str) -> bytes:
        path = self._folder.record_path(name)
        if os.path.islink(path):
            raise BadInput("this is a symlink, and a store holds only real files")
        return read_bytes(path, limits.RECORD_BYTES)


def _digest(data: bytes) -> str:
    return digest(data, 16)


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
