"""Symlinks, also where git cannot make them: on Windows it checks one out as a file that holds its target."""

import os
from contextlib import suppress
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.errors import BadInput

_LONGEST_TARGET = 1024
_SCRATCH_MARK = "\0link to "


def link_target(file: Path) -> str | None:
    """Where a symlink leads, with slashes. None for any other file."""
    if file.is_symlink():
        return os.readlink(file).replace(os.sep, "/")
    with suppress(BadInput, UnicodeDecodeError):
        text = read_bytes(file, _LONGEST_TARGET).decode()
        if text.startswith(_SCRATCH_MARK):
            return text.removeprefix(_SCRATCH_MARK)
        # Git is asked last, so that an ordinary file costs no process.
        if text and text.isprintable() and os.path.lexists(file.parent / text):
            entry = git.ask(file.parent, "--literal-pathspecs", "ls-files", "--stage", "--", file.name)
            return text if entry and entry.startswith("120000") else None
    return None


def make_scratch_link(file: Path, target: str) -> None:
    """A link that only `link_target` has to understand. A real one takes a privilege on Windows."""
    if os.name == "nt":
        file.write_bytes((_SCRATCH_MARK + target).encode())
    else:
        file.symlink_to(target)
