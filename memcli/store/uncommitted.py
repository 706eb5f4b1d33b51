"""A copy of each written record in the clone's git folder, until a commit holds it.

So a write outlives `git worktree remove --force`, `git clean` and `git reset --hard`.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git, git_history
from memcli.disk.files import read_bytes, write_cache
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput
from memcli.record.model import Record
from memcli.record.names import digest


class Copy(NamedTuple):
    path: Path
    record: Record


def _folder(root: Path) -> Path | None:
    top = git.work_tree(root)
    common = top and git.common_folder(top)
    return (
        common / "mem" / f"written-{digest(root.relative_to(top).as_posix(), 6)}" if top and common else None
    )


def keep(root: Path, files: dict[str, bytes]) -> None:
    """By the files' names. Some agents' sandboxes make the git folder read-only; the write stands all the same."""
    if files and (folder := _folder(root)):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            for name, data in files.items():
                write_cache(folder / Path(name).name, data)


def names(root: Path) -> list[str]:
    folder = _folder(root)
    return sorted(path.name for path in folder.glob("[!.]*")) if folder else []


def copies(root: Path, wanted: list[str] | None = None) -> list[Copy]:
    from memcli.record.file import parse

    found, folder = [], _folder(root) or root
    for name in names(root) if wanted is None else wanted:
        with suppress(BadInput):
            found.append(Copy(folder / name, parse(read_bytes(folder / name))))
    return found


def lost(root: Path) -> list[Copy]:
    """The records that no checkout and no commit of this clone has, or has only in an earlier version."""
    top, folder = git.work_tree(root), _folder(root)
    if not (top and folder and (waiting := names(root))):
        return []
    records = (root / STORE_NAME / "records").relative_to(top).as_posix()
    # What has been pushed is safe for good.
    pushed = git.ask(top, "ls-tree", "-z", "--name-only", f"@{{upstream}}:{records}") or ""
    on_disk: dict[str, list[bytes]] = {name: [] for name in waiting}
    for checkout in git.checkouts(top):
        for name in waiting:
            with suppress(BadInput):
                on_disk[name].append(read_bytes(checkout / records / name))
    same = {name for name in waiting if read_bytes(folder / name) in on_disk[name]}
    unchanged = (
        same - set(map(_name, git_history.changed_since(top, "@{upstream}", [records]))) if pushed else ()
    )
    for name in set(pushed.split("\0")).intersection(unchanged):
        with suppress(OSError):
            (folder / name).unlink()
    doubtful = [
        copy
        for copy in copies(root, sorted(set(waiting) - same))
        if not _is_among(copy, on_disk[copy.path.name])
    ]
    changes = git_history.file_events(top, ["--all"], [records]) if doubtful and git.commit(top) else []
    wanted = {copy.path.name for copy in doubtful}
    changes = [change for change in changes if change.after and _name(change.path) in wanted]
    blobs = git_history.read_blobs(top, (change.after for change in changes if change.after))
    for change in changes:
        on_disk[_name(change.path)] += [blobs[change.after]] if change.after else []
    return [copy for copy in doubtful if not _is_among(copy, on_disk[copy.path.name])]


def forget(root: Path) -> None:
    """All but the copies that are the last of their text."""
    last = {copy.path for copy in lost(root)}
    for copy in copies(root):
        if copy.path not in last:
            copy.path.unlink()
    if folder := _folder(root):
        with suppress(OSError):
            folder.rmdir()
            folder.parent.rmdir()


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_among(copy: Copy, files: list[bytes]) -> bool:
    from memcli.record.file import parse

    for data in files:
        with suppress(BadInput):
            if (parse(data).version or 1) >= (copy.record.version or 1):
                return True
    return False
