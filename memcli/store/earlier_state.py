"""Moves in the state that releases with format 1 or 2 left in `.mem/local/` and in the git folder."""

import json
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from memcli.disk import clone_folder, clone_state, git
from memcli.disk.files import read_bytes
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput
from memcli.record.names import digest
from memcli.store.audit import pending
from memcli.store.audit.event import canonical

_MALFORMED = (BadInput, ValueError, LookupError, TypeError, RecursionError)


def move_in(folder: Folder) -> None:
    """What git tracks came with the clone, so it is neither believed nor touched."""
    root, local = folder.path.parent, folder.path / "local"
    top = None if folder.holds_its_state else git.work_tree(root)
    places = [folder.state / "recalls.jsonl"]
    if folder.holds_its_state:
        places += [local / "reads.jsonl", local / "versions"]
    else:
        places.append(local)
    if top:
        places.append(folder.state.with_name(f"written-{digest(root.relative_to(top).as_posix(), 6)}"))
        places += {clone_folder.outside_git(root)} - {folder.state}  # from before `git init`
    if not (places := [path for path in places if os.path.exists(path) and not path.is_symlink()]):
        return
    import shutil

    tracked = (git.ask(folder.path, "ls-files", "-z", "local") or "").split("\0") if top else []
    found = [path for place in places for path in (place, *sorted(place.rglob("*")))]
    found = sorted(set(found) - {folder.path / name for name in tracked})
    files = [path for path in found if path.is_file() and not path.is_symlink()]
    marks = (local / "agents", clone_folder.outside_git(root))
    with suppress(OSError):  # in a sandbox, it all waits for a command outside
        for file in files:
            if file.name == clone_folder.DATABASE and local not in file.parents:
                if not clone_state.exists(folder.state):
                    shutil.copy(file, clone_folder.create(folder.state))
            elif file.name.startswith("edit-") or (file.parent in marks and not file.suffix):
                shutil.copy(file, clone_folder.create(folder.state))
            elif (
                file.parent.name.startswith("pending-")
                and file.parent.name == f"pending-{local.stat().st_ino}"
            ):
                shutil.copy(file, folder.local(pending.PREFIX + file.name))
        with clone_state.opened(folder.state, must_keep=True) as db:
            for file in files:
                with suppress(*_MALFORMED):
                    _take(db, file, folder)
        for path in reversed(found):
            with suppress(OSError):
                path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()


def _take(db: sqlite3.Connection, file: Path, folder: Folder) -> None:
    """Taking a file twice, as after a kill, changes nothing."""
    from memcli.record.file import dump, parse
    from memcli.record.validate import from_json
    from memcli.store import uncommitted
    from memcli.store.index.analysis import flat

    if file.parent.name == "versions":
        record = from_json(json.loads(read_bytes(file)))
        uncommitted.add(db, [uncommitted.Copy("", record, dump(record))])
    elif file.parent.name.startswith("written-") and file.parent.parent == folder.state.parent:
        uncommitted.add(db, [uncommitted.Copy(file.name, parse(data := read_bytes(file)), data)])
    elif file.name.startswith("briefed-"):
        reader = f"{folder.checkout} {file.name.removeprefix('briefed-')}"
        db.execute("INSERT OR IGNORE INTO briefings VALUES (?, ?)", [reader, read_bytes(file).decode()])
    elif file.name == "exported.json":
        folder.cache("exported", dict(json.loads(read_bytes(file))["digests"]))
    elif file.name == "proposals.json":
        queue = json.loads(read_bytes(file))
        if queue["checkout"] == file.parent.stat().st_ino:
            rows = [(digest(flat(one["text"]), 8), json.dumps(one)) for one in queue["waiting"]]
            db.executemany("INSERT OR IGNORE INTO proposals VALUES (?, ?)", rows)
            db.executemany("REPLACE INTO proposals VALUES (?, NULL)", zip(queue["settled"]))
    elif file.name == "recalls.jsonl":
        for line in read_bytes(file).splitlines():
            with suppress(*_MALFORMED):
                one = json.loads(line)
                recalls = [(int(one["time"]), one["occasion"], one["about"], id_) for id_ in one["ids"]]
                db.executemany("INSERT INTO recalls SELECT ?, ?, ?, ? EXCEPT SELECT * FROM recalls", recalls)
    elif file.name == "reads.jsonl":
        _take_reads(db, read_bytes(file))


def _take_reads(db: sqlite3.Connection, data: bytes) -> None:
    """A `sent` line said how many bytes of the file had been carried. The chain goes on from the clone's."""
    entries, at, sent = [], 0, 0
    for line in data.splitlines(keepends=True):
        with suppress(*_MALFORMED):
            entry = json.loads(line)
            if entry["operation"] == "sent":
                sent = int(entry["through"])
            elif 0 <= entry["time"] < 1e11 and "".join([entry["operation"], *entry["ids"]]):
                entries.append((at, entry | {"moved": digest(line, 16)}))
        at += len(line)
    known = [line for (line,) in db.execute("SELECT entry FROM reads ORDER BY rowid")]
    moved, last = {json.loads(line).get("moved") for line in known}, known[-1] if known else b""
    for at, entry in entries:
        if entry["moved"] not in moved:
            last = canonical(entry | {"previous": digest(last, 16)})
            db.execute("INSERT INTO reads VALUES (?, ?)", [last, at < sent])
