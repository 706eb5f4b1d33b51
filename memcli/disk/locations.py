"""Where the stores are."""

import re
from pathlib import Path

from memcli.disk import git
from memcli.disk.clone_folder import ends_the_search
from memcli.disk.clone_folder import user_home as user_home
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput
from memcli.record.portable_paths import is_portable


def pools_home() -> Path:
    return user_home() / "pools"


def is_pool_name(name: str) -> bool:
    is_plain = bool(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name))
    return is_plain and name not in ("repo", "private") and is_portable(name)


def pool_names() -> list[str]:
    """The pools that this user has added. A repo's config has no say in it."""
    return sorted(filter(is_pool_name, Folder(user_home()).names("pools")))


def no_such_pool(name: str) -> BadInput:
    return BadInput(
        f"you have no pool named {name!r}", "`mem pool list` shows yours; `mem pool add` adds one."
    )


def find_root(start: Path) -> Path | None:
    """The nearest folder at or above `start` that has a store, within its repo or a superproject."""
    for folder in (start, *start.parents):
        store = folder / STORE_NAME
        if store.is_symlink():
            raise BadInput(f"{store} is a symlink", "A store must be a real folder: remove the link.")
        if Folder(store).exists() and store != user_home():
            return folder
        if ends_the_search(folder):
            break
    return None


def left_out_root(start: Path) -> Path | None:
    """As `find_root`, for a nearer store that the repo has and a sparse checkout leaves out."""
    for folder in (start, *start.parents):
        if Folder(folder / STORE_NAME).exists():
            break
        if (git.ask(folder, "ls-files", "-t", "--", f"{STORE_NAME}/config.toml") or "").startswith("S "):
            return folder
        if ends_the_search(folder) or not git.work_tree(folder):
            break
    return None


def in_worktree(root: Path, here: Path) -> Path:
    """The place of `root` in the worktree that `here` is in, if that is one of the same clone and has a store."""
    top, other = git.work_tree(root), git.work_tree(here)
    if top and other and (common := git.common_folder(top)) and common == git.common_folder(other):
        return find_root(other / root.relative_to(top)) or root
    return root
