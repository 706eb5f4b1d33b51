"""The rules of a repo's agent files, in the index. They are read in place, and joined with their annotations.

Every command asks whether they have changed, so the answer comes from stat data. Git lists the repo's files
only when a folder has changed, and the agent files are read only when one of them, or that list, has.
The user's index also gets the notes in Claude Code's own folder for the repo.
"""

import json
import os
import re
import sqlite3
import time
import zlib
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from posixpath import dirname
from typing import TYPE_CHECKING

from memcli.disk import claude_memory, git, repo_identity
from memcli.disk.config import Config
from memcli.disk.store_folder import Folder, stamp_of
from memcli.record.model import Json, Record, from_valid_json
from memcli.record.names import id_as_name
from memcli.store.index import postings, rows
from memcli.store.index.rows import AGENT_FILE, CLAUDE_NOTE, IN_LIST, JOINED, LEFT_ITS_FILE

if TYPE_CHECKING:
    from memcli.formats.model import Document

STATE, SOURCES = "agent files", "agent sources"  # in `meta`
VERSIONS = "rule-versions"  # a cache, since a file has no place for how often mem has edited a rule
_MOST_FOLDERS = 2000  # that are watched, the shallowest first; git's index tells of a file added elsewhere
_MOST_NEW_FOLDERS = 50  # below each folder that git does not track
_MAY_BE_ONE = r"(?i)\.(?:md|mdc|mdx|markdown|txt|rst|jsonl?)$|rules|memor"
_STORED = "home NOT NULL AND NOT in_place AND NOT is_copy"


def follow(db: sqlite3.Connection, repo: Folder, own: Folder) -> None:
    """`own` is the store that this index is of: the repo's, or the user's for the repo's personal files."""
    root, kept = os.fspath(repo.path.parent), json.loads(rows.meta(db, STATE) or "{}")
    state = kept | {
        "stored": [*db.execute(f"SELECT count(*), total(row) FROM records WHERE {_STORED}").fetchone()]
    }
    if not _is_current(root, kept.get("folders")):
        state |= _listed(repo)
    folder, notes = claude_memory.notes_of(repo.path.parent) if own.path != repo.path else (Path(), [])
    state["notes"] = [os.fspath(folder), notes]
    is_same = all(state[name] == kept.get(name) for name in ("stored", "listing", "notes"))
    is_same = is_same and _is_current(os.fspath(folder), kept.get("note files"))
    is_same = is_same and _is_current(root, kept.get("files"))
    if is_same and state == kept:
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        # Another process may have written before we had the lock.
        state["digests"] = json.loads(rows.meta(db, STATE) or "{}").get("digests", {})
        if not is_same:
            state |= _read_again(db, repo, own, state["digests"], folder, notes)
        rows.set_meta(db, STATE, json.dumps(state))


def _stamped(root: str, paths: list[str], since: int) -> list[object]:
    """The paths, and a sum of their stat data. There is none while a change could still go unseen."""
    stamps = [stamp_of(os.stat(f"{root}/{path}")) for path in paths if os.path.exists(f"{root}/{path}")]
    is_racy = any(rows.is_racy(stamp, since) or stamp[1] > since for stamp in stamps)
    return [paths, None if is_racy else sum(map(hash, stamps))]


def _sum(root: str, paths: list[str]) -> int:
    total = 0
    for path in paths:
        try:
            total += hash(stamp_of(os.stat(f"{root}/{path}")))
        except OSError:
            continue
    return total


def _is_current(root: str, stamped: list[object] | None) -> bool:
    return bool(stamped and isinstance(stamped[0], list) and stamped[1] == _sum(root, stamped[0]))


def _listed(repo: Folder) -> Json:
    from memcli.disk.file_listing import list_files

    root, started = repo.path.parent, time.time_ns()
    paths = list_files(root)
    folders = {"."}
    for folder in map(dirname, paths):
        while folder and folder not in folders:
            folders.add(folder)
            folder = dirname(folder)
    # A folder that is still empty may get an agent file next.
    untracked = git.ask(root, "ls-files", "-z", "--others", "--exclude-standard", "--directory") or ""
    for top in (path for path in untracked.split("\0") if path.endswith("/")):
        below = islice(os.walk(root / top), _MOST_NEW_FOLDERS)
        folders |= {os.path.relpath(folder, root) for folder, _, _ in below}
    folders = {folder for folder in folders if not f"{folder}/".startswith(f"{repo.path.name}/")}
    candidates = [
        path for path in filter(re.compile(_MAY_BE_ONE).search, paths) if os.path.lexists(root / path)
    ]
    personal = [f"{folder}/CLAUDE.local.md" for folder in folders]
    candidates += sorted(path for path in personal if os.path.lexists(root / path))
    watched = sorted(folders, key=lambda folder: (folder.count("/"), folder))[:_MOST_FOLDERS]
    watched += [path for path in paths if path.endswith(".gitignore")]
    watched += [os.path.relpath(git.index_file(root), root)]
    return {"folders": _stamped(os.fspath(root), watched, started), "listing": _digest(candidates)}


def _read_again(
    db: sqlite3.Connection, repo: Folder, own: Folder, digests: dict[str, int], folder: Path, notes: list[str]
) -> Json:
    from memcli.agent_files import claude_notes, in_place
    from memcli.agent_files.past_exports import COPIES
    from memcli.record.secrets.masking import Masker

    root, started = repo.path.parent, time.time_ns()
    config = Config(repo)
    address = config.address if own.path == repo.path else repo_identity.private_address(config)
    masker = Masker(own.names("allowed"))
    everything, others = in_place.rules(repo, masker, address)
    documents = [document for document in everything if document.private == (own.path != repo.path)]
    native = claude_notes.read(folder, notes, masker, address)
    by_path = _joined(db, own, [*documents, *native], {address.value, config.address.value})
    now = {path: _digest([record.to_json() for record in records]) for path, records in by_path.items()}
    changed = [path for path in now.keys() | digests.keys() if now.get(path) != digests.get(path)]
    sql = f"SELECT row FROM records WHERE in_place >= {AGENT_FILE} AND home {IN_LIST}"
    rows.remove(db, [row for (row,) in db.execute(sql, [json.dumps(changed)])])
    writer = postings.Writer(db)
    for path in sorted(changed):
        for at, record in enumerate(by_path.get(path, ()), 1):
            is_note = bool(record.text("mem.outside"))
            file = (folder / record.text("mem.thread")).as_posix() if is_note else path
            row = rows.add_file(db, f"/{file}/0{at}")
            rows.add(db, writer, row, record, CLAUDE_NOTE if is_note else AGENT_FILE)
    writer.finish()
    rows.count(db)
    rows.set_meta(db, SOURCES, json.dumps([asdict(document.source) for document in documents]))
    settings = [repo.path / "config.toml", repo.path / "sources"]
    settings += [own.path / name for name in ("allowed", "archived", "erased")]
    settings += [own.own / f"{VERSIONS}.cache", repo.own / f"{COPIES}.cache"]
    watched = [
        *(one.source.path for one in everything),
        *others,
        *(os.path.relpath(one, root) for one in settings),
    ]
    has_personal = any(document.private for document in everything)
    return {
        "files": _stamped(os.fspath(root), watched, started),
        "note files": _stamped(os.fspath(folder), notes, started),
        "digests": now,
        "has_personal": has_personal,
    }


def _joined(
    db: sqlite3.Connection, own: Folder, documents: list["Document"], addresses: set[str | None]
) -> dict[str, list[Record]]:
    """Also marks the stored records that a file now speaks for."""
    from memcli.agent_files import annotations
    from memcli.formats.matching import ANNOTATES, BASE, is_edited, match, text_digest_of

    found = [record for document in documents for record in document.records]
    paths = {one.source.path for one in documents if not one.source.outside} | set(map(rows.home_of, found))
    listing = db.execute(f"SELECT row, json FROM records WHERE {_STORED}").fetchall()
    stored = {row: from_valid_json(json.loads(text)) for row, text in listing}
    ours = {
        row: record
        for row, record in stored.items()
        if record.address.value in addresses
        and (rows.home_of(record) in paths or ANNOTATES in record.attributes)
    }
    replaced = {old for record in ours.values() for old in record.retires}
    # An archived text is not the rule that has since taken its heading.
    texts, archived = set(map(text_digest_of, found)), own.names("archived")
    replaced |= {
        record.id
        for record in ours.values()
        if id_as_name(record.id) in archived
        and (record.body or record.text("mem.outside"))
        and text_digest_of(record) not in texts
    }
    standing = [record for record in ours.values() if record.id not in replaced]
    pairs = match(found, standing, lambda record: rows.home_of(record) not in paths)
    paired = {record.id for record in pairs.values()}
    joined = {row for row, record in stored.items() if record.id in paired or ANNOTATES in record.attributes}
    _hide(db, stored, joined, left=ours.keys() - joined)
    elsewhere = "(home IS NULL OR home LIKE '/%') AND NOT in_place AND NOT is_hidden"
    written = f"SELECT id, key FROM records WHERE {elsewhere} AND key {IN_LIST}"
    holders = db.execute(written, [json.dumps([record.key for record in found])])
    keys = {key for id_, key in holders if id_as_name(id_) not in archived}
    keys |= {record.key for record in pairs.values()}
    ids, by_path = paired | replaced | own.names("erased"), dict[str, list[Record]]()
    versions = own.cached(VERSIONS) or {}
    for record in found:
        if (copy := pairs.get(record.id)) is None:
            rule = annotations.distinct(record, ids, keys)
        elif is_edited(copy) and copy.text(BASE) == record.text(BASE):
            rule = copy  # it was edited while the file was away, and the file has not changed since
        else:
            rule = annotations.joined(record, copy)
        if (version := versions.get(rule.id, 1)) > (rule.version or 1):
            rule = replace(rule, version=version)
        keys.add(rule.key)
        by_path.setdefault(rows.home_of(record) or "", []).append(rule)
    return by_path


def _hide(db: sqlite3.Connection, stored: dict[int, Record], joined: set[int], left: set[int]) -> None:
    """A record that is joined to a rule is found through that rule alone."""
    before = {
        row for (row,) in db.execute(f"SELECT row FROM records WHERE is_hidden AND is_hidden = {JOINED}")
    }
    marks = [(JOINED if row in joined else LEFT_ITS_FILE if row in left else 0, row) for row in stored]
    db.executemany("UPDATE records SET is_hidden = ? WHERE row = ?", marks)
    postings.remove(db, sorted(joined - before))
    writer = postings.Writer(db)
    for row in sorted(before & stored.keys() - joined):
        writer.add(row, stored[row])
    writer.finish()


def _digest(value: object) -> int:
    return zlib.crc32(json.dumps(value).encode())
