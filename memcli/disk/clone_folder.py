"""Where a clone keeps what its agents did. Hooks ask on every tool call, so this imports next to nothing."""

import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from memcli.disk import git


def for_agents(root: Path) -> Path:
    """In the git folder, which all worktrees share and no clone brings along. Outside git, in the store."""
    top = git.work_tree(root)
    common = top and git.common_folder(top)
    if not (top and common):
        return root / ".mem/local/agents"
    return common / "mem" / f"agents-{short_name(root.relative_to(top).as_posix())}"


def short_name(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def make(folder: Path) -> None:
    """Outside git the store may have come in an archive, with links to anywhere."""
    if os.path.realpath(folder) != os.fspath(folder) or any(map(Path.is_symlink, folder.glob("*"))):
        raise OSError(f"{folder} holds a symlink")
    folder.mkdir(parents=True, exist_ok=True)


def remove(root: Path) -> None:
    folder = for_agents(root)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()
