"""Keeping a person's own config files out of `git status`, through .git/info/exclude."""

import os
import re
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes, write_file
from memcli.record.names import digest


def is_tracked(root: Path, path: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and bool(git.ask(root, "ls-files", "--", f":(literal){real.as_posix()}"))


def is_personal(root: Path, relative: str) -> bool:
    """Whether a path of this machine may go into the file: nobody is about to commit it."""
    if is_tracked(root, root / relative):
        return False
    return (
        not os.path.lexists(root / relative) or not git.work_tree(root) or bool(git.ignored(root, [relative]))
    )


def set_hidden(root: Path, path: Path, hidden: bool) -> None:
    top, place = git.work_tree(root), git.ask(root, "rev-parse", "--git-path", "info/exclude")
    if top is None or place is None:
        return
    exclude = Path(os.path.realpath(root / place))
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", path.relative_to(top).as_posix())
    # Worktrees share the file, so each has lines of its own.
    block = os.fsencode(f"# mem setup {digest(root.as_uri(), 8)}\n/{pattern}\n")
    old = read_bytes(exclude) if exclude.exists() else b""
    if hidden != (block in old):
        write_file(exclude, block + old if hidden else old.replace(block, b""))
