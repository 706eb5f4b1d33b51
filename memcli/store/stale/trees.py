"""What the repo has now: in the working tree, or in the next commit. Paths are from its top."""

import os
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

from memcli.disk import git, git_history
from memcli.disk.files import inside, read_bytes
from memcli.disk.store_folder import STORE_NAME
from memcli.record import limits

_NOT_THE_STORE = ("--", ".", f":(exclude,glob)**/{STORE_NAME}/**")


class WorkingTree:
    def __init__(self, top: Path) -> None:
        self.top = top
        self.has = cache(self._has)

    def _has(self, path: str) -> bool:
        return os.path.lexists(f"{self.top}/{path}")

    def read(self, path: str) -> bytes:
        return read_bytes(inside(self.top, path), limits.RECORD_BYTES)

    @cached_property
    def _listing(self) -> list[str]:
        listing = git.ask(
            self.top, "ls-files", "-zt", "--cached", "--others", "--exclude-standard", *_NOT_THE_STORE
        )
        return (listing or "").split("\0")[:-1]

    @cached_property
    def files(self) -> list[str]:
        """As git lists them, so also one that has just been deleted."""
        return [line[2:] for line in self._listing]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in with_folders(self.files):
            found[path.rpartition("/")[2]].append(path)
        return found

    def ending_in(self, ending: str) -> list[str]:
        paths = self._by_name.get(ending.rpartition("/")[2], [])
        return [path for path in paths if f"/{path}".endswith(f"/{ending}") and self.has(path)]

    def left_out(self, paths: list[str]) -> set[str]:
        """Those that a checkout need not have: git ignores them, or the checkout is sparse."""
        if not paths:
            return set()
        sparse = with_folders([line[2:] for line in self._listing if line[0] == "S"])
        ignored = git.ignored(self.top, [*paths, *(f"{path}/" for path in paths)], tracked_too=True)
        return {path.removesuffix("/") for path in ignored} | sparse.intersection(paths)


class StagedTree(WorkingTree):
    @cached_property
    def _listing(self) -> list[str]:
        listing = git.ask(self.top, "ls-files", "-zt", *_NOT_THE_STORE, hook_index=True)
        return (listing or "").split("\0")[:-1]

    def _has(self, path: str) -> bool:
        return path in self._by_name.get(path.rpartition("/")[2], [])

    def read(self, path: str) -> bytes:
        return git_history.read_small(self.top, [f":0:{path}"]).get(f":0:{path}", b"")


def with_folders(paths: list[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found
