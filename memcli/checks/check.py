"""Everything that `mem check` reports, for the working tree or for the next commit."""

from collections.abc import Iterable
from pathlib import Path
from posixpath import dirname

from memcli.checks.leaked_secrets import leaks
from memcli.checks.records import check_records
from memcli.checks.staged_files import CONFIG, Snapshot
from memcli.disk import git, git_history
from memcli.disk.locations import find_root
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Problem, notice
from memcli.formats.registry import claimant
from memcli.pools.history_check import role_violations
from memcli.report import Reporter
from memcli.store.workspace import Workspace
from memcli.sync.settings import Settings
from memcli.sync.sources import Sources

_RECORDS = f"{STORE_NAME}/records/"


def find_problems(start: Path, reporter: Reporter, *, staged: bool = False) -> list[Problem]:
    """The problems of the store that `start` sees. Paths in a git repo are from its top."""
    start = start.resolve()
    if not staged:
        workspace = Workspace(start, reporter)
        workspace.sees_pools = False  # each is checked in its own repository
        found = _in_store(workspace) + _drift(workspace) + role_violations(workspace.root)
        return _from_top(workspace.root, found + _left_unstaged(workspace.root))
    commit = git_history.staged(git_history.top_of(start))
    return [
        problem
        for root in _roots(start, commit)
        for problem in _from_top(root, _in_commit(Snapshot(root, commit), reporter) + _left_unstaged(root))
    ]


def _in_store(workspace: Workspace, record_files: set[str] | None = None) -> list[Problem]:
    return (
        check_records(workspace, record_files)
        + leaks(workspace, record_files)
        + Sources(workspace, workspace.repo).problems
    )


def _drift(workspace: Workspace) -> list[Problem]:
    from memcli.sync.sync_plan import drift

    # Sync also names the store's broken files, which `_in_store` has judged.
    found = drift(workspace, only_broken=workspace.repo.config.is_adopted)
    return [problem for problem in found if not problem.path.startswith(f"{STORE_NAME}/")]


def _roots(start: Path, commit: git_history.Staged) -> list[Path]:
    """The nearest store. A hook starts at the top, so without one there, each store further down."""
    if root := find_root(start):
        return [root]
    top = git_history.top_of(start)
    return [top / dirname(dirname(path)) for path in commit.files if f"/{path}".endswith(f"/{CONFIG}")]


def _in_commit(snapshot: Snapshot, reporter: Reporter) -> list[Problem]:
    touched = snapshot.touched
    store_touched = any(path.startswith(f"{STORE_NAME}/") for path in touched)
    try:
        with snapshot.workspace(reporter) as workspace:
            imported = {path for outside, path in Sources(workspace, workspace.repo).known if not outside}
            if not store_touched and not _agent_files(touched, imported):
                return []
            record_files = {path.removeprefix(_RECORDS) for path in touched if path.startswith(_RECORDS)}
            snapshot.write_out(workspace.root, _agent_files(snapshot.files, imported))
            found = [problem for problem in _in_store(workspace, record_files) if problem.path in touched]
            # A change to the store can leave any agent file behind.
            behind = [problem for problem in _drift(workspace) if store_touched or problem.path in touched]
            # The copy is outside git, so sync cannot tell there which files it would never create.
            ignored = git.ignored(snapshot.root, [problem.path for problem in behind if problem.path])
            return (
                found
                + _block_on_a_branch(snapshot, workspace)
                + [problem for problem in behind if problem.path not in ignored - snapshot.files.keys()]
            )
    except BadInput as error:
        return _unreadable(snapshot, error, reporter)


def _block_on_a_branch(snapshot: Snapshot, workspace: Workspace) -> list[Problem]:
    """As after a sync on the default branch and then `git switch -c`."""
    default = Settings.of(workspace.repo.config).branch
    if default in ("", workspace.branch) or workspace.branch is None or CONFIG in snapshot.touched:
        return []
    index = ("diff", "--cached", "--name-only", "--relative", "-z", "-G", "^<!-- mem:index ")
    paths = set((git.ask(snapshot.root, *index, hook_index=True) or "").split("\0")) & snapshot.touched
    return [
        notice(path, f"its list of lessons is synced on {default}; changing it here can conflict")
        for path in paths
    ]


def _agent_files(paths: Iterable[str], imported: set[str]) -> list[str]:
    outside_store = (path for path in paths if not path.startswith(f"{STORE_NAME}/"))
    return [path for path in outside_store if path in imported or claimant(path)]


def _unreadable(snapshot: Snapshot, error: BadInput, reporter: Reporter) -> list[Problem]:
    """A store that cannot be opened blocks only the commit that breaks it."""
    # The message starts with the place, which may be in the temporary copy.
    _, found, rest = str(error).partition(f"/{STORE_NAME}")
    message = f"{STORE_NAME}{rest}" if found else str(error)
    culprit = next((path for path in sorted(snapshot.touched) if message.startswith(path)), None)
    if culprit or (CONFIG in snapshot.touched and message.startswith(f"{STORE_NAME} ")):
        return [Problem(culprit or CONFIG, message.removeprefix(f"{culprit}: "))]
    reporter.warn(Problem("", f"this commit was not checked: {message}"))
    return []


def _left_unstaged(root: Path) -> list[Problem]:
    top = git.work_tree(root)
    if (
        top is None or git.ask(top, "rev-parse", "--git-dir") is None
    ):  # git may be missing, or refuse the repo
        return []
    paths = git_history.never_staged(top, (root / STORE_NAME).relative_to(top).as_posix())
    if not paths:
        return []
    first = (top / next((path for path in paths if _RECORDS in path), paths[0])).relative_to(root).as_posix()
    others = f"and {len(paths) - 1:,} more in {STORE_NAME}/ are" if len(paths) > 1 else "is"
    return [notice(first, f"this new file {others} not staged; `git add {STORE_NAME}` puts that right")]


def _from_top(root: Path, problems: list[Problem]) -> list[Problem]:
    prefix = root.relative_to(git.work_tree(root) or root)
    return [one._replace(path=(prefix / one.path).as_posix()) if one.path else one for one in problems]
