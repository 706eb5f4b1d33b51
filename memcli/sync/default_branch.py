"""The branch that agent files are synced on."""

import re
from pathlib import Path

from memcli.disk import git

_USUAL = ("main", "master", "trunk")


def guess(root: Path) -> str:
    """For a new store, also in a folder outside git, which may get there later."""
    branches, current = _branches(root), git.branch(root) or "main"
    if known := _known_default(root, branches):
        return known
    moves = git.ask(root, "reflog", "--format=%gs", "HEAD") or ""
    left: list[str] = re.findall(r"^checkout: moving from (\S+) to ", moves, re.MULTILINE)
    return next((name for name in reversed(left) if name in branches), current)  # where the clone began


def follow(root: Path, named: str, current: str | None) -> str | None:
    """What the branch that the config names is called now. None if it is gone, and nothing says where to."""
    if named in ("", current) or not git.work_tree(root):
        return named
    if git.ask(root, "rev-parse", "--quiet", "--verify", f"refs/heads/{named}"):
        return named
    moves = git.ask(root, "reflog", "--format=%gs", f"refs/heads/{current}", "--") if current else None
    if f"renamed refs/heads/{named} to " in (moves or ""):
        return current
    branches = _branches(root)
    if named in branches:
        return named
    return _known_default(root, branches) or (named if _sees_only_some_branches(root) else None)


def _branches(root: Path) -> set[str]:
    """The clone's own and its remotes'. One with no commit yet counts too."""
    local = git.ask(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or ""
    remote = git.ask(root, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes") or ""
    return {*local.split(), *remote.split(), git.branch(root) or "HEAD"} - {"HEAD"}


def _known_default(root: Path, branches: set[str]) -> str | None:
    heads = ("refs/remotes/origin/HEAD", "refs/remotes/upstream/HEAD")
    remote = git.ask(root, "for-each-ref", "--format=%(symref:lstrip=3)", *heads) or ""
    current = git.branch(root)
    usual = sorted(_USUAL, key=lambda name: name != current)
    return next((name for name in (*remote.split(), *usual) if name in branches), None)


def _sees_only_some_branches(root: Path) -> bool:
    """As a CI job's checkout does, where a branch that is not there may well exist."""
    fetched = git.ask(root, "config", "--get-all", "remote.origin.fetch") or "*"
    return "*" not in fetched or git.ask(root, "rev-parse", "--is-shallow-repository") == "true"
