"""The days on which a repo had a commit."""

from pathlib import Path

from memcli.disk import git, git_history
from memcli.disk.store_folder import Folder
from memcli.record.times import DAY

_CACHE = "commit-days"


def commit_days(root: Path, folder: Folder) -> list[int]:
    """Since the epoch, for HEAD's history, of which only the new commits are read."""
    if (top := git.work_tree(root)) is None:
        return []
    read, kept = folder.cached(_CACHE) or ([], [])
    read, commits = git_history.unread_commits(top, read)
    days: list[int] = [] if commits == read[0] else kept
    if commits:
        times = git.ask(top, "log", "--no-show-signature", "--format=%ct", commits, "--") or ""
        days = sorted({*days, *(int(time) // DAY for time in times.split() if time.isdecimal())})
        folder.cache(_CACHE, [read, days])
    return days
