"""The store and the agent files as the next commit will hold them.

Copying and indexing a large store takes seconds. So only the files that differ from the working tree are
written out, and the index starts as a copy of the working tree's.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from memcli.disk import git, git_history
from memcli.disk.links import make_scratch_link
from memcli.disk.store_folder import STORE_NAME, Folder, is_record_name
from memcli.record import limits
from memcli.report import Reporter
from memcli.store import environment
from memcli.store.index.database import Index
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace

CONFIG = f"{STORE_NAME}/config.toml"


class Snapshot:
    """Paths are from `root`, the folder that holds the store."""

    def __init__(self, root: Path, staged: git_history.Staged) -> None:
        self.root = root
        self._top = git_history.top_of(root)
        prefix = git.prefix_of(root, self._top)
        self.files = {
            path.removeprefix(prefix): blob for path, blob in staged.files.items() if path.startswith(prefix)
        }
        self.touched = _below(prefix, staged.touched)
        self._unlike_disk = _below(prefix, staged.unlike_disk)

    @contextmanager
    def workspace(self, reporter: Reporter) -> Iterator[Workspace]:
        """A workspace whose root is a temporary folder. Agent files are there once `write_out` has put them."""
        real = Folder(self.root / STORE_NAME)
        names = _below(f"{STORE_NAME}/", self.files)
        differing = names & _below(f"{STORE_NAME}/", self._unlike_disk)
        with TemporaryDirectory(prefix="mem-staged-") as scratch:
            copy = Path(scratch).resolve() / (self.root.name or "root")
            (copy / STORE_NAME / "records").mkdir(parents=True)
            self.write_out(copy, [CONFIG, *(f"{STORE_NAME}/{name}" for name in differing)])
            folder = _StagedFolder(copy / STORE_NAME, real, names, names - differing - {"config.toml"})
            with closing(_StagedWorkspace(folder, real, reporter)) as workspace:
                yield workspace

    def write_out(self, copy: Path, paths: Iterable[str]) -> None:
        """Put these files, where they are staged, below `copy`."""
        blobs = {path: self.files[path] for path in paths if path in self.files}
        alike = {path: self._from_disk(path) for path in blobs}
        read = git_history.read_blobs(
            self._top, (blobs[path] for path, data in alike.items() if data is None)
        )
        for path, blob in blobs.items():
            data = read[blob] if (found := alike[path]) is None else found
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            if blob.is_symlink:
                make_scratch_link(copy / path, os.fsdecode(data))
            else:
                (copy / path).write_bytes(data)

    def _from_disk(self, path: str) -> bytes | None:
        file = self.root / path
        if path not in self._unlike_disk:
            with suppress(OSError):
                if self.files[path].is_symlink:
                    return os.fsencode(os.readlink(file))
                if file.stat().st_size <= limits.INPUT_FILE_BYTES:
                    return file.read_bytes()
        return None


class _StagedFolder(Folder):
    """Lists what is staged, and reads a file from the real store where that has the same bytes."""

    def __init__(self, path: Path, real: Folder, names: set[str], alike: set[str]) -> None:
        super().__init__(path, holds_its_state=True)
        self._real = real
        self._names = names
        self._alike = alike

    def part(self, name: str) -> Path:
        return self._real.part(name) if name in self._alike else super().part(name)

    def record_path(self, name: str) -> str:
        return self._real.record_path(name) if f"records/{name}" in self._alike else super().record_path(name)

    def names(self, part: str) -> set[str]:
        return {name.partition("/")[0] for name in _below(f"{part}/", self._names) if is_record_name(name)}

    def record_stamps(self) -> dict[str, tuple[int, int, int, int]]:
        return self._stamps

    @cached_property
    def _stamps(self) -> dict[str, tuple[int, int, int, int]]:
        on_disk = self._real.record_stamps().items()
        return {
            name: stamp for name, stamp in on_disk if f"records/{name}" in self._alike
        } | super().record_stamps()


class _StagedWorkspace(Workspace):
    def __init__(self, folder: Folder, real: Folder, reporter: Reporter) -> None:
        super().__init__(folder.path.parent, reporter)
        self._real = real
        self.sees_pools = False
        self._repo = MemoryStore("repo", folder, reporter)
        # No commit holds the user's own store.
        self.user = MemoryStore(
            "private", Folder(folder.path / "local" / "private", holds_its_state=True), reporter
        )

    def refresh(self, *, warn: bool = True) -> None:
        # Not before it is needed: most commits touch no memory, and need no index.
        if not self.stores and self._real.exists():
            with closing(Index(self._real, self.reporter)) as index:
                self.repo.index.start_from(index)
        super().refresh(warn=False)

    @cached_property
    def branch(self) -> str | None:
        return environment.current_branch(self._real.path.parent)


def _below(prefix: str, paths: Iterable[str]) -> set[str]:
    return {path.removeprefix(prefix) for path in paths if path.startswith(prefix)}
