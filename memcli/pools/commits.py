"""Who changed which of a store's files, commit by commit."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput
from memcli.record import limits

_LOG = (
    *("-c", "log.diffMerges=separate", "log", "--full-history", "--sparse", "--topo-order", "--reverse"),
    *("--root", "-m", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--no-color"),
    *("--no-show-signature", "--format=%H,%P,%ae"),
)


class Commit(NamedTuple):
    name: str
    author: str
    is_merge: bool
    changes: list[tuple[str, str | None]]  # against any of its parents: a path, and its blob afterwards


def history(top: Path, revision: str) -> list[Commit]:
    """Oldest first."""
    commits: list[Commit] = []
    fields = iter(_answer(top, *_LOG, revision, "--", f":(icase){STORE_NAME}").split("\0")[:-1])
    for field in (field.lstrip("\n") for field in fields):
        if field.startswith(":"):
            blob = field.split()[3]
            commits[-1].changes.append((next(fields), blob if blob.strip("0") else None))
            continue
        name, parents, author = field.split(",", 2)
        if not commits or commits[-1].name != name:
            commits.append(Commit(name, author.lower(), " " in parents, []))
    return commits


def contents(top: Path, blobs: Collection[str]) -> dict[str, bytes]:
    """Leaves out what is too large to be a record."""
    if not blobs:
        return {}
    listing = _answer(top, "cat-file", "--batch-check", feed="\n".join(blobs))
    known = (line.split() for line in listing.split("\n") if " blob " in line)
    sizes = {name: int(size) for name, _, size in known if int(size) <= limits.RECORD_BYTES}
    data = _answer(top, "cat-file", "--batch", feed="\n".join(sizes)).encode(errors="surrogateescape")
    found, end = {}, -1
    for name, size in sizes.items():
        start = data.index(b"\n", end + 1) + 1
        found[name], end = data[start : start + size], start + size
    return found


def _answer(top: Path, *arguments: str, feed: str = "") -> str:
    answer = git.ask(top, *arguments, feed=feed)
    if answer is None:
        raise BadInput(f"git cannot read the history in {top}", "`git fsck` there looks for damage.")
    return answer
