"""Changing agent files, unless someone else has meanwhile."""

import os
from pathlib import Path
from typing import NamedTuple

from memcli.disk.files import existing, inside, write_files
from memcli.errors import Declined


class FileChange(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


def write_changes(root: Path, changes: list[FileChange]) -> None:
    for change in changes:
        if existing(root, change.path) != change.before:
            raise Declined(f"{change.path} changed while mem was working on it", "Run the command again.")
    write_files((inside(root, change.path), change.after) for change in changes if change.after is not None)
    for change in changes:
        if change.after is None:
            file = inside(root, change.path)
            file.unlink()
            if not os.listdir(file.parent):
                os.removedirs(file.parent)
