"""The commits of a pool that broke its roles."""

from itertools import groupby
from pathlib import Path

from memcli.disk import git, git_history
from memcli.disk.config import Config
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import Problem, notice
from memcli.store import pool_roles

_MEMBERS = f"{STORE_NAME}/members/"


def role_violations(root: Path) -> list[Problem]:
    """Replays the history, so that a grant counts only if an admin made it. Empty if `root` is no pool."""
    folder = Folder(root / STORE_NAME)
    # A repo's own store has an address. Its history can be long, and is not searched.
    if not folder.names("members") and Config(folder).get("address.repo", ""):
        return []
    if git.work_tree(root) != root or not git.ask(root, "log", "-1", "--format=%H", "--", _MEMBERS):
        return []
    if git_history.is_shallow(root):
        message = "roles cannot be checked in a shallow clone; `git fetch --unshallow` gets the history"
        return [Problem(STORE_NAME, message)]
    events = git_history.file_events(root, ["HEAD"], [STORE_NAME])[::-1]
    log = git.ask(root, "log", "--no-show-signature", "--format=%H %ae") or ""
    authors = {
        commit: email.lower() for commit, _, email in (line.partition(" ") for line in log.split("\n"))
    }
    blobs = git_history.read_blobs(root, (e.after for e in events if e.after and e.path.startswith(_MEMBERS)))
    given: dict[str, pool_roles.Grant | None] = {}
    found: dict[str, Problem] = {}
    for commit, changes in groupby(events, key=lambda event: event.commit):
        author = authors[commit]
        role = pool_roles.members(filter(None, given.values())).get(author, "reader") if given else "admin"
        for _, path, before, after in changes:
            needed = pool_roles.role_needed(path, existed=bool(before), exists=bool(after))
            if not pool_roles.allows(role, needed):
                message = (
                    f"{author} changed this in {commit[:12]} with the role {role}, and it takes {needed}"
                )
                found[path] = Problem(path, f"{message}. An admin can revert that commit")
            elif role == "admin":
                found.pop(path, None)
                if path.startswith(_MEMBERS):
                    given[path] = pool_roles.parse(blobs[after]) if after else None
    has_admin = "admin" in pool_roles.members(pool_roles.grants(folder)).values()
    return [*found.values(), *([] if has_admin else [notice(_MEMBERS, "this pool has no admin")])]
