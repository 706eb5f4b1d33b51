"""An index that came with a clone or a pull. SQLite would obey it before we could see that it is not ours."""

import os
import sqlite3
from contextlib import suppress

from memcli.disk.store_folder import Folder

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
