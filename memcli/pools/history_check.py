"""The commits of a pool that broke its roles."""

from pathlib import Path

from memcli.disk import git, git_history
from memcli.disk.config import Config
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import Problem, notice
from memcli.store import pool_roles

_MEMBERS = f"{STORE_NAME}/members/"


def role_violations(root: Path) -> list[Problem]:
    """Empty if `root` is no pool."""
    folder = Folder(root / STORE_NAME)
    # A repo's own store has an address. Its history can be long, and is not searched.
    if not folder.names("members") and Config(folder).get("address.repo", ""):
        return []
    if git.work_tree(root) != root or not git.ask(root, "log", "-1", "--format=%H", "--", _MEMBERS):
        return []
    if git_history.is_shallow(root):
        message = "roles cannot be checked in a shallow clone; `git fetch --unshallow` gets the history"
        return [Problem(STORE_NAME, message, code="shallow_pool")]
    from memcli.pools.ledger import Ledger

    found = [
        Problem(path, f"{breach}. An admin can revert that commit", code="beyond_role")
        for path, breach in Ledger(root, "HEAD").breaches.items()
    ]
    if "admin" not in pool_roles.members(pool_roles.grants(folder)).values():
        found.append(notice(_MEMBERS, "this pool has no admin", code="no_admin"))
    return found
