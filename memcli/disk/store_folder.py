"""The layout of a store. The repo's, the user's and a pool's are all alike."""

import errno
import json
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from memcli.disk import clone_folder
from memcli.disk.files import read_bytes, remove, write_cache, write_files
from memcli.errors import BadInput, Declined
from memcli.record import limits
from memcli.record.model import Record
from memcli.record.names import digest, file_stem

STORE_NAME = ".mem"
Stamp = tuple[int, int, int, int]  # stat data that changes whenever a file's content does
stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_LOCK_WAIT_SECONDS = 120
READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)  # as the git folder is in some agents' sandboxes
_EDITOR_LEFTOVERS = ("~", ".bak", ".orig", ".rej", ".swp", ".tmp", "#", "Thumbs.db", "desktop.ini")
_SCAFFOLD = {
    # `-text` is the only setting that keeps every byte under core.autocrlf.
    ".gitattributes": b"* -text\naudit/** linguist-generated\n",
    ".gitignore": b"/local/\n",
}


class Folder:
    def __init__(self, path: Path, *, holds_its_state: bool = False) -> None:
        self.path = path
        self.holds_its_state = holds_its_state  # as the user's does, which is in no working tree

    @cached_property
    def state(self) -> Path:
        """The folder of the database that all of a clone's worktrees share."""
        return self.path / "local" if self.holds_its_state else clone_folder.for_agents(self.path.parent)

    @cached_property
    def own(self) -> Path:
        """The folder of this worktree's index, caches and unfinished work."""
        return self.state if self.holds_its_state else clone_folder.for_checkout(self.path.parent)

    @property
    def checkout(self) -> str:
        """Tells this worktree from the clone's others."""
        return "" if self.own == self.state else clone_folder.short_name(self.own.parent.parent.name)

    def exists(self) -> bool:
        return (self.path / "config.toml").is_file() or (self.path / "records").is_dir()

    def part(self, name: str) -> Path:
        """A file or folder of the store. A cloned repo could point one elsewhere, so no link is followed."""
        path = self.path
        for step in name.split("/"):
            path = path / step
            if path.is_symlink():
                raise BadInput(f"{path} is a symlink", "A store holds only real files: remove it.")
        return path

    def local(self, name: str) -> Path:
        """A file in `own`, ready to be written."""
        return clone_folder.create(self.own) / name

    def cached(self, name: str) -> Any:
        """What `cache` kept; None if it is gone or damaged."""
        with suppress(BadInput):
            checksum, _, data = read_bytes(self.own / f"{name}.cache").partition(b"\n")
            if checksum == b"%d" % zlib.crc32(data):
                return json.loads(data)
        return None

    def cache(self, name: str, value: Any) -> None:
        data = json.dumps(value, separators=(",", ":")).encode()
        with suppress(OSError):
            write_cache(self.local(f"{name}.cache"), b"%d\n" % zlib.crc32(data) + data)

    def create(self, config: bytes, mode: int = 0o777) -> None:
        self.path.mkdir(mode, parents=True, exist_ok=True)
        files = {**_SCAFFOLD, "config.toml": config}
        write_files((self.path / name, data) for name, data in files.items() if not self.part(name).exists())
        self.part("records").mkdir(exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the store's write lock, which the operating system drops if the process dies."""
        try:
            if sys.platform == "win32":
                from filelock import FileLock

                with FileLock(self.local("lock"), timeout=_LOCK_WAIT_SECONDS):
                    yield
            else:
                with _locked_folder(self.path):
                    yield
        except TimeoutError:
            raise Declined(f"another process has been writing to {self.path} for two minutes") from None

    def names(self, part: str) -> set[str]:
        try:
            return {name for name in os.listdir(self.part(part)) if not name.startswith(".")}
        except (FileNotFoundError, NotADirectoryError):
            return set()

    def record_path(self, name: str) -> str:
        return f"{self.path}/records/{name}"

    def record_stamps(self) -> dict[str, Stamp]:
        """For each file under records/, stat data that changes whenever its content does."""
        stamps: dict[str, Stamp] = {}
        if self.part("records").is_dir():
            _stamp_tree(str(self.part("records")), "", stamps)
        return stamps

    def records_stamp(self) -> int | None:
        """The stamp of records/ itself, which changes whenever a file is added, removed or replaced."""
        with suppress(OSError):
            return hash(stamp_of(os.stat(self.part("records"))))
        return None

    def sum_of_stamps(self) -> int | None:
        """Of all that is directly in records/. With no names and no loop, it costs little more than the stats."""
        with suppress(OSError), _scanned(str(self.part("records"))) as entries:
            return sum(map(hash, map(stamp_of, map(os.DirEntry.stat, entries))))
        return None

    def holds_only(self, names: Iterable[str]) -> bool:
        """Whether records/ has nothing directly in it but these."""
        with suppress(OSError):
            return set(names).issuperset(os.listdir(self.part("records")))
        return False

    def apply(self, files: dict[str, bytes | None]) -> None:
        """Write files of the store, in order, then delete those given as None."""
        for folder in (self.own / "tmp", self.path):
            for leftover in folder.glob(".mem-*.tmp"):  # of a writer that was killed; the lock is ours now
                with suppress(OSError):
                    leftover.unlink()
        for parent in {name.rpartition("/")[0] for name in files} - {""}:
            self.part(parent)
        written = [(self.path / name, data) for name, data in files.items() if data is not None]
        try:
            write_files(written, clone_folder.create(self.own / "tmp"))
        except OSError as error:
            if error.errno not in (errno.EXDEV, *READ_ONLY):
                raise
            write_files(written, self.path)  # a rename cannot leave its file system
        for name, data in files.items():
            if data is None:
                remove(self.path / name)


def record_file_name(record: Record, id_length: int = 8) -> str:
    """The id is in the name so that two branches can write one key without a conflict."""
    return f"{file_stem(record.key)}.{id_in_name(record.id, id_length)}.md"


def source_file_name(repo: str | None, outside: str, path: str) -> str:
    """Under sources/. Only the user's own store names the repo."""
    return f"{file_stem(path[-60:])}.{digest(json.dumps([repo, outside, path]), 8)}.json"


def id_in_name(record_id: str, length: int = 8) -> str:
    start = record_id.replace("-", "")[:length]
    is_uuid = len(record_id) == 36 and len(start) == length and not start.strip("0123456789abcdef")
    return start if is_uuid else digest(record_id, length)


def is_record_name(name: str) -> bool:
    return name[0] != "." and not name.endswith(_EDITOR_LEFTOVERS)


@contextmanager
def _locked_folder(folder: Path) -> Iterator[None]:
    """Locking the folder itself needs no file, so a writer in a sandbox takes turns with one outside it."""
    assert sys.platform != "win32"
    import fcntl

    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + _LOCK_WAIT_SECONDS
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _scanned(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Every command looks at every file. Scanning a descriptor saves a path lookup for each."""
    descriptor = os.open(folder, os.O_RDONLY) if os.scandir in os.supports_fd else None
    try:
        with os.scandir(folder if descriptor is None else descriptor) as entries:
            yield entries
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _stamp_tree(folder: str, prefix: str, stamps: dict[str, Stamp]) -> None:
    if prefix.count("/") > limits.FOLDER_DEPTH:
        raise BadInput(f"{folder}: folders are nested more than {limits.FOLDER_DEPTH} deep")
    with _scanned(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == "." or (name[-3:] != ".md" and not is_record_name(name)):
                continue
            if entry.is_dir(follow_symlinks=False):
                _stamp_tree(os.path.join(folder, name), f"{prefix}{name}/", stamps)
                continue
            try:
                stamps[prefix + name] = stamp_of(entry.stat(follow_symlinks=False))
            except FileNotFoundError:
                continue
