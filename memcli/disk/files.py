"""Reading and writing files: bounded, atomic, and inside the folder that was given."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TypeVar

from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.portable_paths import is_portable

Result = TypeVar("Result")
_IS_WINDOWS = sys.platform == "win32"
_PAUSES = (0.001, 0.01, 0.05, 0.1, 0.3, 0.6)  # seconds
_FILES_SYNCED_ONE_BY_ONE = 200
_NEVER_AGENT_FILES = frozenset([".git", "git~1", ".mem"])


def _patiently(action: Callable[..., Result], *arguments: object) -> Result:
    """Windows refuses a file while another process reads or replaces it. A virus scanner does so all the time."""
    for pause in _PAUSES if _IS_WINDOWS else ():
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(pause)
    return action(*arguments)


def remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        _patiently(os.unlink, path)


def destroy(path: Path) -> None:
    """Remove a file that a server may be holding open. Windows refuses that, but lets it be emptied."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        os.truncate(path, 0)


def read_bytes(path: Path | str, limit: int = limits.INPUT_FILE_BYTES) -> bytes:
    """A regular file's bytes. A pipe or device would block, and is refused."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise BadInput("this is not a regular file")
        if status.st_size > limit:
            raise BadInput(f"the file is larger than {limit // limits.MIB} MiB")
        return _patiently(_contents, path)
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}") from None


def _contents(path: Path | str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def inside(root: Path, relative: str) -> Path:
    """`root / relative`, provided that neither its spelling nor a symlink leads out, or into .git or .mem."""
    spelled = PurePosixPath(relative.replace("\\", "/"))
    drive = len(relative) > 1 and relative[1] == ":" and (_IS_WINDOWS or relative[2:3] in ("/", "\\"))
    if "\0" in relative or not spelled.parts or spelled.is_absolute() or ".." in spelled.parts or drive:
        raise BadInput("the path leads outside the folder")
    if _IS_WINDOWS and not is_portable(str(spelled)):  # it would be a device, or a stream of another file
        raise BadInput("Windows allows no file of this name")
    path = root / relative
    real, real_root = Path(os.path.realpath(path)), Path(os.path.realpath(root))
    if not real.is_relative_to(real_root):
        raise BadInput("a symlink leads outside the folder")
    for part in (*spelled.parts, *real.relative_to(real_root).parts):
        if part.lower().rstrip(". ") in _NEVER_AGENT_FILES:
            raise BadInput(f"the path leads into {part}")
    return path


def existing(root: Path, path: str) -> bytes | None:
    """The bytes at a path below `root`; None if there is no file that may be read."""
    try:
        return read_bytes(inside(root, path))
    except BadInput:
        return None


def write_file(path: Path, data: bytes) -> None:
    write_files([(path, data)])


def write_cache(path: Path, data: bytes) -> None:
    """Whole or not at all, but not waited for: losing it to a power cut costs nothing."""
    aside = path.with_name(f".mem-{os.urandom(8).hex()}.tmp")
    try:
        with _named(path):
            aside.write_bytes(data)
        _patiently(os.replace, aside, path)
    finally:
        aside.unlink(missing_ok=True)


def write_files(files: Iterable[tuple[Path, bytes]], scratch: Path | None = None) -> None:
    """Write every file aside, make it durable, and only then rename each into place, in order.

    A full disk therefore changes nothing, and a crash leaves each file either old or new.
    """
    staged: list[tuple[Path, Path]] = []
    folders: set[Path] = set()
    try:
        for path, data in files:
            if path.parent not in folders:
                path.parent.mkdir(parents=True, exist_ok=True)
                folders.add(path.parent)
            aside = (scratch or path.parent) / f".mem-{os.urandom(8).hex()}.tmp"
            staged.append((aside, path))
            # Only on Linux does one call wait for all the files.
            is_synced = len(staged) <= _FILES_SYNCED_ONE_BY_ONE or sys.platform != "linux"
            with _named(path), open(aside, "xb") as file:
                file.write(data)
                if is_synced:
                    file.flush()
                    os.fsync(file.fileno())
            with suppress(OSError):
                os.chmod(aside, stat.S_IMODE(os.stat(path).st_mode))
        if sys.platform == "linux" and len(staged) > _FILES_SYNCED_ONE_BY_ONE:
            os.sync()
        for aside, path in staged:
            _patiently(os.replace, aside, path)
    except BaseException:
        for aside, _ in staged:
            with suppress(OSError):
                aside.unlink()
        raise
    for folder in folders:
        _sync_folder(folder)


@contextmanager
def _named(path: Path) -> Iterator[None]:
    """An error names the file that was meant, and not its scratch copy."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
