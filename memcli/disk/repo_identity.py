"""Telling apart repos that have only a folder's name, so that each keeps its own private memories."""

import os
import re
from dataclasses import replace
from pathlib import Path

from memcli.disk import clone_folder, git
from memcli.disk.config import Config
from memcli.disk.files import write_file
from memcli.record.model import Address
from memcli.record.names import digest

_DIGITS = 10


def is_only_a_name(repo: str) -> bool:
    return "/" not in repo


def for_a_new_store(root: Path) -> str:
    """Not random, so that two branches, or a checkout and its clone, write the same config."""
    origin = (git.ask(root, "config", "--get", "remote.origin.url") or "").removeprefix("file://")
    source = (root / origin).resolve() if origin else root
    first_commits = git.ask(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or ""
    return digest(f"{_by_place(source)} {first_commits}", _DIGITS)


def private_address(config: Config) -> Address:
    """The address of this repo's records in the user's store."""
    repo = config.address.value or ""
    if not is_only_a_name(repo):
        return config.address
    root = config.path.parent.parent
    return Address("repo", f"{repo}@{config.get('address.id', '') or _kept(root) or _by_place(root)}")


def keep(config: Config) -> None:
    """An older store's config has no id. Note the one in use, so that the folder can move."""
    root = config.path.parent.parent
    if not is_only_a_name(config.address.value or "") or config.get("address.id", "") or _kept(root):
        return
    if git.work_tree(root):  # a private write changes no tracked file
        clone_folder.create(_note(root).parent)
        write_file(_note(root), _by_place(root).encode())
    else:
        write_file(config.path, config.edited({"address.id": _by_place(root)}))


def without_id(repo: str) -> str:
    """The address under which earlier releases stored its private memories."""
    return re.sub(rf"@[0-9a-f]{{{_DIGITS}}}\Z", "", repo) if is_only_a_name(repo) else repo


def portable(address: Address) -> Address:
    """Without the id, so that an export comes back in whichever repo of that name imports it."""
    repo, mark, branch = (address.value or "").partition("#")
    return replace(address, value=without_id(repo) + mark + branch) if address.value else address


def _note(root: Path) -> Path:
    """Beside the clone's state, which `mem eject` clears."""
    return clone_folder.for_agents(root).with_suffix(".id")


def _kept(root: Path) -> str:
    try:
        return _note(root).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def _by_place(root: Path) -> str:
    """The same in all of a clone's worktrees."""
    top = git.work_tree(root)
    common = top and git.common_folder(top)
    return digest(os.fsencode(common / root.relative_to(top) if top and common else root), _DIGITS)
