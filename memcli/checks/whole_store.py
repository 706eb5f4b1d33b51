"""What `mem check` asks of a store, whether that is the working tree's or the next commit's."""

from memcli.checks.leaked_secrets import leaks
from memcli.checks.records import check_records
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import Problem
from memcli.pools.history_check import role_violations
from memcli.store.workspace import Workspace
from memcli.sync.sync_plan import drift, is_unmerged


def in_working_tree(workspace: Workspace) -> list[Problem]:
    return in_store(workspace) + out_of_step(workspace) + _coded(role_violations(workspace.root), "pool-role")


def in_store(workspace: Workspace, record_files: set[str] | None = None) -> list[Problem]:
    return (
        check_records(workspace, record_files)
        + leaks(workspace, record_files)
        + _coded(workspace.sources(workspace.repo).problems, "invalid-source")
    )


def out_of_step(workspace: Workspace) -> list[Problem]:
    # Sync also names the store's broken files, which `in_store` has judged.
    return [
        problem._replace(code="conflict-markers" if is_unmerged(problem) else problem.code or "out-of-step")
        for problem in drift(workspace, only_broken=bool(workspace.repo.config.get("sync.branch", "")))
        if problem.code == "out-of-step" or not problem.path.startswith(f"{STORE_NAME}/")
    ]


def _coded(problems: list[Problem], code: str) -> list[Problem]:
    return [problem._replace(code=problem.code or code) for problem in problems]
