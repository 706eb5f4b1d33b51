"""Cheap signs of change in all that the dashboard shows beside the records: the log, pools, failures and code."""

import os
from contextlib import suppress
from pathlib import Path

from memcli.disk import clone_state, git
from memcli.disk.locations import pool_names, pools_home
from memcli.disk.store_folder import STORE_NAME, stamp_of
from memcli.pools.checkout import SYNCED
from memcli.store.workspace import Workspace

_CLONE_STATE = """SELECT (SELECT count(*) || ' ' || total(time) FROM sightings), (SELECT count(*) FROM noise),
    (SELECT max(rowid) || ' ' || count(*) FROM recalls),
    (SELECT group_concat(id || ifnull(fields, '')) FROM proposals)"""


def stamps(workspace: Workspace) -> list[object]:
    found: list[object] = [
        [name, _of_file(pool / ".git" / SYNCED), _of_folder(pool / STORE_NAME / "members")]
        for name in pool_names()
        for pool in [pools_home() / name]
    ]
    if workspace.found_root:
        folder = workspace.repo.folder
        found += [_of_folder(folder.path / part) for part in ("audit", "dismissed")]
        found += [_of_file(folder.path / "config.toml"), clone_state.query(folder.state, _CLONE_STATE)]
        found += _of_the_code(workspace.root)
    return found


def _of_the_code(root: Path) -> list[object]:
    """The commit, and each file that differs from it."""
    top = git.work_tree(root) or root
    outside_the_store = f":(exclude,literal){git.prefix_of(root, top)}{STORE_NAME}"
    status = (
        git.ask(top, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", outside_the_store) or ""
    )
    return [git.commit(top), *((line, _of_file(top / line[3:])) for line in status.split("\0")[:-1])]


def _of_folder(folder: Path) -> int:
    with suppress(OSError), os.scandir(folder) as entries:
        return sum(hash((entry.name, _of_file(entry.path))) for entry in entries)
    return 0


def _of_file(path: Path | str) -> int:
    with suppress(OSError):
        return hash(stamp_of(os.lstat(path)))
    return 0
