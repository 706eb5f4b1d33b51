"""Checking a commit that touches the store or an agent file."""

from pathlib import Path

from memcli.checks.agent_files import agent_files
from memcli.checks.staged_files import CONFIG, Snapshot
from memcli.checks.whole_store import in_store, out_of_step
from memcli.disk import git, git_history
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Problem, notice
from memcli.operations.parted_copies import find_parted
from memcli.report import Reporter
from memcli.store.workspace import Workspace
from memcli.sync import default_branch
from memcli.sync.settings import Settings

_RECORDS = f"{STORE_NAME}/records/"


def in_commit(root: Path, commit: git_history.Staged, reporter: Reporter) -> list[Problem]:
    snapshot = Snapshot(root, commit)
    touched = snapshot.touched
    store_touched = any(path.startswith(f"{STORE_NAME}/") for path in touched)
    try:
        with snapshot.workspace(reporter) as workspace:
            imported = set(workspace.sources(workspace.repo).in_the_repo)
            if not store_touched and not agent_files(touched, imported):
                return []
            record_files = {path.removeprefix(_RECORDS) for path in touched if path.startswith(_RECORDS)}
            snapshot.write_out(workspace.root, agent_files(snapshot.files, imported))
            found = [problem for problem in in_store(workspace, record_files) if problem.path in touched]
            if agent_files(touched, imported):
                parted = find_parted(workspace, checkout=snapshot.root)
                found += [one.problem for one in parted if touched & {one.edited.path, one.behind.path}]
            # A change to the store can leave any agent file behind.
            behind = [
                problem for problem in out_of_step(workspace) if store_touched or problem.path in touched
            ]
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
    default = default_branch.follow(
        snapshot.root, Settings.of(workspace.repo.config).branch, workspace.branch
    )
    if default in ("", None, workspace.branch) or workspace.branch is None or CONFIG in snapshot.touched:
        return []
    index = ("diff", "--cached", "--name-only", "--relative", "-z", "-G", "^<!-- mem:index ")
    paths = set((git.ask(snapshot.root, *index, hook_index=True) or "").split("\0")) & snapshot.touched
    return [
        notice(
            path,
            f"its list of lessons is synced on {default}; changing it here can conflict",
            code="block-on-branch",
        )
        for path in paths
    ]


def _unreadable(snapshot: Snapshot, error: BadInput, reporter: Reporter) -> list[Problem]:
    """A store that cannot be opened blocks only the commit that breaks it."""
    # The message starts with the place, which may be in the temporary copy.
    _, found, rest = str(error).partition(f"/{STORE_NAME}")
    message = f"{STORE_NAME}{rest}" if found else str(error)
    culprit = next((path for path in sorted(snapshot.touched) if message.startswith(path)), None)
    if culprit or (CONFIG in snapshot.touched and message.startswith(f"{STORE_NAME} ")):
        return [Problem(culprit or CONFIG, message.removeprefix(f"{culprit}: "), code="invalid-store")]
    reporter.warn(Problem("", f"this commit was not checked: {message}"))
    return []
