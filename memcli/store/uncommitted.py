"""The texts that no commit may hold yet: each written record, and each version that a change replaced.

So a write outlives `git worktree remove --force`, `git clean` and `git reset --hard`, and `mem history` is whole.
A row has its file's name for as long as it is that file's latest write.
"""

import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcli.disk import clone_folder, clone_state, git, git_history
from memcli.disk.files import read_bytes
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput
from memcli.record.model import Record
from memcli.store.audit.event import record_digest

_AMONG = "IN (SELECT value FROM json_each(?))"


class Copy(NamedTuple):
    name: str  # empty for an earlier version
    record: Record
    data: bytes


def keep(state: Path, kept: list[Copy]) -> None:
    """Some agents' sandboxes make the git folder read-only; the write stands all the same."""
    if kept:
        with suppress(OSError), clone_state.opened(state, must_keep=True) as db:
            add(db, kept)


def add(db: sqlite3.Connection, kept: list[Copy]) -> None:
    for name, record, data in kept:
        row = [record.id, record_digest(record), os.fsencode(name) or None, data]
        if name:
            db.execute("UPDATE texts SET name = NULL WHERE id = ?", [record.id])
        db.execute(f"INSERT OR {'REPLACE' if name else 'IGNORE'} INTO texts VALUES (?, ?, ?, ?)", row)


def names(root: Path) -> list[str]:
    return sorted(_latest(root))


def copies(root: Path) -> list[Copy]:
    return _parsed(_latest(root).items())


def versions(state: Path, ids: Iterable[str]) -> list[Record]:
    rows = clone_state.query(state, f"SELECT '', data FROM texts WHERE id {_AMONG}", [json.dumps(list(ids))])
    return [copy.record for copy in _parsed(rows)]


def purge(state: Path, ids: Iterable[str]) -> None:
    if clone_state.exists(state):
        with clone_state.opened(state, must_keep=True) as db:
            db.execute(f"DELETE FROM texts WHERE id {_AMONG}", [json.dumps(list(ids))])


def _latest(root: Path) -> dict[str, bytes]:
    rows = clone_state.query(
        clone_folder.for_agents(root), "SELECT name, data FROM texts WHERE name NOT NULL"
    )
    return {os.fsdecode(name): data for name, data in rows}


def _parsed(files: Iterable[tuple[str, bytes]]) -> list[Copy]:
    found = []
    for name, data in files:
        from memcli.record.file import parse

        with suppress(BadInput):
            found.append(Copy(name, parse(data), data))
    return found


def lost(root: Path) -> list[Copy]:
    """The records that no checkout and no commit of this clone has, or has only in an earlier version."""
    if not ((top := git.work_tree(root)) and (waiting := _latest(root))):
        return []
    records = (root / STORE_NAME / "records").relative_to(top).as_posix()
    # What has been pushed is safe for good.
    pushed = git.ask(top, "ls-tree", "-z", "--name-only", f"@{{upstream}}:{records}") or ""
    on_disk: dict[str, list[bytes]] = {name: [] for name in waiting}
    for checkout in git.checkouts(top):
        for name in waiting:
            with suppress(BadInput):
                on_disk[name].append(read_bytes(checkout / records / name))
    same = {name for name in waiting if waiting[name] in on_disk[name]}
    unchanged = (
        same - set(map(_name, git_history.changed_since(top, "@{upstream}", [records]))) if pushed else ()
    )
    if safe := set(pushed.split("\0")).intersection(unchanged):
        with clone_state.opened(clone_folder.for_agents(root)) as db:
            db.executemany("DELETE FROM texts WHERE name = ?", [[os.fsencode(name)] for name in safe])
    differing = _parsed((name, waiting[name]) for name in sorted(waiting.keys() - same))
    doubtful = [copy for copy in differing if not _is_among(copy, on_disk[copy.name])]
    changes = git_history.file_events(top, ["--all"], [records]) if doubtful and git.commit(top) else []
    wanted = {copy.name for copy in doubtful}
    changes = [change for change in changes if change.after and _name(change.path) in wanted]
    blobs = git_history.read_blobs(top, (change.after for change in changes if change.after))
    for change in changes:
        on_disk[_name(change.path)] += [blobs[change.after]] if change.after else []
    return [copy for copy in doubtful if not _is_among(copy, on_disk[copy.name])]


def forget(root: Path) -> None:
    """The clone's whole state, but for the copies that are the last of their text."""
    last, state = lost(root), clone_folder.for_agents(root)
    if last:
        with clone_state.opened(state, must_keep=True) as db:
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                db.execute(f"DELETE FROM {table}")
            add(db, last)
    else:
        (state / clone_folder.DATABASE).unlink(missing_ok=True)
    clone_folder.remove(root)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_among(copy: Copy, files: list[bytes]) -> bool:
    from memcli.record.file import parse

    for data in files:
        with suppress(BadInput):
            if (parse(data).version or 1) >= (copy.record.version or 1):
                return True
    return False
