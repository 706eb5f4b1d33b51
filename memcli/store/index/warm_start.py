"""A new worktree's index starts as a copy of another's, since most of their files are the same."""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from memcli.disk import clone_folder
from memcli.disk.store_folder import Folder
from memcli.store.index import rows


def copy_from_another_worktree(folder: Folder, name: str, identity: str) -> None:
    """The largest is tried first, as the likeliest to be whole. If none will do, nothing happens."""
    sizes = {}
    for checkout in clone_folder.of_every_checkout(folder.state):
        with suppress(OSError):
            sizes[checkout / name] = (checkout / name).stat().st_size
    for other in sorted(sizes, key=sizes.__getitem__, reverse=True):
        with suppress(OSError, sqlite3.Error):
            if (folder.own / name).exists():
                return
            with closing(sqlite3.connect(f"{other.absolute().as_uri()}?mode=rw", uri=True)) as source:
                if rows.meta(source, "identity") == identity:
                    _copy(source, folder.own / name)


def _copy(source: sqlite3.Connection, target: Path) -> None:
    """Built aside, and linked rather than renamed, so that it never replaces an index that is in use."""
    descriptor, aside = tempfile.mkstemp(".tmp", ".mem-", clone_folder.create(target.parent / "tmp"))
    os.close(descriptor)
    try:
        with closing(sqlite3.connect(aside)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            source.backup(copy)
        os.link(aside, target)
    finally:
        os.unlink(aside)
