"""Where a clone keeps its state: never in the working tree.

Hooks ask on every tool call, so this imports next to nothing.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from memcli.disk import git

DATABASE = "state.sqlite"


def user_home() -> Path:
    """The user's own store: `MEM_HOME`, or the platform's data folder."""
    if chosen := os.environ.get("MEM_HOME"):
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("mem", appauthor=False)


def for_agents(root: Path) -> Path:
    """What all worktrees share. It lies in the git folder, which no clone brings along."""
    top = git.work_tree(root)
    common = top and git.common_folder(top)
    if not (top and common):
        return outside_git(root)
    return common / "mem" / f"agents-{short_name(root.relative_to(top).as_posix())}"


def outside_git(root: Path) -> Path:
    import hashlib

    return user_home() / "local" / f"folder-{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}"


def for_checkout(root: Path) -> Path:
    """What follows one worktree's files, such as the index. Git removes it with the worktree."""
    shared, top = for_agents(root), git.work_tree(root)
    if not (top and (top / ".git").is_file() and git.common_folder(top)):
        return shared
    own = top / (top / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
    return own.resolve() / "mem" / shared.name


def of_every_checkout(shared: Path) -> list[Path]:
    return [shared, *shared.parent.parent.glob(f"worktrees/*/mem/{shared.name}")]


def mark(root: Path, client: str) -> Path:
    """The file that turns a client's hooks on in this clone."""
    return for_agents(root) / client


def store_root(start: Path) -> Path | None:
    """As `locations.find_root`, which imports the whole record model."""
    for folder in (start, *start.parents):
        if os.path.isfile(folder / ".mem/config.toml") or os.path.isdir(folder / ".mem/records"):
            return folder
        if ends_the_search(folder):
            break
    return None


def ends_the_search(folder: Path) -> bool:
    """A store is not looked for above a repo's root, unless that repo is a submodule of the one above."""
    if not os.path.exists(folder / ".git"):
        return False
    parent = git.work_tree(folder.parent)
    if parent is None or parent == folder or not os.path.isfile(parent / ".gitmodules"):
        return True
    paths = git.ask(parent, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    return f"\n{folder.relative_to(parent).as_posix()}\0" not in (paths or "")


def short_name(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def create(folder: Path) -> Path:
    """It and each new folder above it are for the user's eyes only."""
    if not folder.is_dir():
        create(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
    return folder


def remove(root: Path) -> None:
    """All but the database, which may hold the last copy of a text."""
    import shutil

    for folder in of_every_checkout(for_agents(root)):
        for path in folder.glob("*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.name != DATABASE:
                with suppress(OSError):  # on Windows, an agent's MCP server may have the index open
                    path.unlink()
        with suppress(OSError):
            folder.rmdir()
            folder.parent.rmdir()
