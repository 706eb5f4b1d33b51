"""Everything that `mem check` reports, for the working tree or for the next commit.

Most commits touch no memory, and the hook must not hold them up. So what needs a store is imported late.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from posixpath import dirname

from memcli.checks.agent_files import agent_files
from memcli.disk import git, git_history
from memcli.disk.config import Config
from memcli.disk.files import read_bytes
from memcli.disk.locations import find_root
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput, Problem, notice
from memcli.report import Reporter
from memcli.store.stale import manifests


def find_problems(start: Path, reporter: Reporter, *, staged: bool = False) -> list[Problem]:
    """The problems of the store that `start` sees. Paths in a git repo are from its top."""
    start = start.resolve()
    if staged:
        return in_next_commit(start, reporter)[0]
    from memcli.checks.stale import notices
    from memcli.checks.whole_store import in_working_tree
    from memcli.operations.parted_copies import find_parted
    from memcli.store.workspace import Workspace

    workspace = Workspace(start, reporter)
    workspace.sees_pools = False  # each is checked in its own repository
    found = in_working_tree(workspace) + [one.problem for one in find_parted(workspace)]
    return _from_top(workspace.root, found + _left_unstaged(workspace.root)) + notices(workspace)


def in_next_commit(start: Path, reporter: Reporter) -> tuple[list[Problem], set[str] | None]:
    """Also gives the files that the commit touches, which are all that it can be blocked over. None is all."""
    start = start.resolve()
    top = git_history.top_of(start)
    # `pre-commit run --all-files` or `--from-ref` makes no commit and stages nothing. Git names its index to a hook.
    if "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ:
        return [problem for root in _roots(start, top) for problem in find_problems(root, reporter)], None
    changes, found = git_history.staged_changes(top), []
    for root in _roots(start, top):
        prefix = git.prefix_of(root, top)
        if _needs_the_store(root, [path.removeprefix(prefix) for path in changes if path.startswith(prefix)]):
            from memcli.checks.staged_store import in_commit

            found += _from_top(root, in_commit(root, git_history.staged(top, set(changes)), reporter))
        found += _from_top(root, _left_unstaged(root))
        if any(status == "D" or manifests.kind_of(path) for path, status in changes.items()):
            from memcli.checks.removals import removed_but_named

            found += removed_but_named(root, top, changes)
    return found, set(changes)


def _roots(start: Path, top: Path) -> list[Path]:
    """The nearest store. A hook starts at the top, so without one there, each store further down."""
    if (root := find_root(start)) and root.is_relative_to(
        top
    ):  # a submodule's commit holds none of its parent's
        return [root]
    configs = git.ask(top, "ls-files", "-z", "--", f":(glob)**/{STORE_NAME}/config.toml", hook_index=True)
    return [top / dirname(dirname(path)) for path in (configs or "").split("\0")[:-1]]


def _needs_the_store(root: Path, touched: list[str]) -> bool:
    folder, imported = Folder(root / STORE_NAME), set()
    try:
        Config(folder)
        sources = folder.names("sources")
    except BadInput:  # which the full check reports
        return True
    for name in sources:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            imported.add(json.loads(read_bytes(folder.part(f"sources/{name}")))["path"])
    return any(path.startswith(f"{STORE_NAME}/") for path in touched) or bool(agent_files(touched, imported))


def _left_unstaged(root: Path) -> list[Problem]:
    top = git.work_tree(root)
    paths = git_history.never_staged(top, git.prefix_of(root, top) + STORE_NAME) if top else []
    if not (top and paths):
        return []
    first = (
        (top / next((path for path in paths if f"{STORE_NAME}/records/" in path), paths[0]))
        .relative_to(root)
        .as_posix()
    )
    others = f"and {len(paths) - 1:,} more in {STORE_NAME}/ are" if len(paths) > 1 else "is"
    return [
        notice(
            first,
            f"this new file {others} not staged; `git add {STORE_NAME}` puts that right",
            code="not-staged",
        )
    ]


def _from_top(root: Path, problems: list[Problem]) -> list[Problem]:
    prefix = root.relative_to(git.work_tree(root) or root)
    return [one._replace(path=(prefix / one.path).as_posix()) if one.path else one for one in problems]
