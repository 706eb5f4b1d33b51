"""Where a clone keeps what its agents did. Hooks ask on every tool call, so this imports next to nothing."""

import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from memcli.disk import git


def for_agents(root: Path) -> Path:
    """In the git folder, which all worktrees share and no clone brings along. Outside git, in the store."""
    top = git.work_tree(root)
    common = top and git.common_folder(top)
    if not (top and common):
        return root / ".mem/local/agents"
    return common / "mem" / f"agents-{short_name(root.relative_to(top).as_posix())}"


def mark(root: Path, client: str) -> Path:
    """The file that turns a client's hooks on in this clone."""
    return for_agents(root) / client


def store_root(start: Path) -> Path | None:
    """As `locations.find_root`, which imports the whole record model."""
    for folder in (start, *start.parents):
        if os.path.isfile(folder / ".mem/config.toml") or os.path.isdir(folder / ".mem/records"):
            return folder
        if os.path.exists(folder / ".git"):
            break
    return None


def short_name(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def prepare(path: Path) -> None:
    """Outside git the store may have come in an archive, with links to anywhere."""
    folder = path.parent
    if os.path.realpath(folder) != os.fspath(folder) or path.is_symlink():
        raise OSError(f"a symlink leads to {path}")
    folder.mkdir(0o700, parents=True, exist_ok=True)


def appending(path: Path) -> BinaryIO:
    prepare(path)
    return open(path, "a+b")


def remove(root: Path) -> None:
    import shutil

    folder = for_agents(root)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()
