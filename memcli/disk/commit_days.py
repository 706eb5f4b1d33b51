"""The days on which a repo had a commit."""

from contextlib import suppress
from pathlib import Path

from memcli.disk import git
from memcli.disk.store_folder import Folder
from memcli.record.times import DAY

_CACHE = "commit-days.json"


def commit_days(root: Path, folder: Folder) -> list[int]:
    """Since the epoch, for HEAD's history. Kept until HEAD moves."""
    top = git.work_tree(root)
    head = top and git.head(top)
    if not top or not head:
        return []
    state = [head, (top / ".git/shallow").exists()]
    with suppress(ValueError, TypeError):
        cached_state, days = folder.cached(_CACHE)
        if cached_state == state:
            return [int(day) for day in days]
    times = git.ask(top, "log", "--no-show-signature", "--format=%ct", "HEAD", "--") or ""
    days = sorted({int(time) // DAY for time in times.split() if time.isdecimal()})
    folder.cache(_CACHE, [state, days])
    return days
