"""Reading and writing files: bounded, atomic, and inside the folder that was given."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from memcli.errors import BadInput
from memcli.record import limits

_FILES_SYNCED_ONE_BY_ONE = 200
_NEVER_AGENT_FILES = frozenset([".git", "git~1", ".mem"])


def read_bytes(path: Path | str, limit: int = limits.INPUT_FILE_BYTES) -> bytes:
    """A regular file's bytes. A pipe or device would block, and is refused."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise BadInput("this is not a regular file")
        if status.st_size > limit:
            raise BadInput(f"the file is larger than {limit // limits.MIB} MiB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}") from None


def inside(root: Path, relative: str) -> Path:
    """`root / relative`, provided that neither its spelling nor a symlink leads out, or into .git or .mem."""
    spelled = PurePosixPath(relative.replace("\\", "/"))
    drive = len(relative) > 1 and relative[1] == ":" and (os.name == "nt" or relative[2:3] in ("/", "\\"))
    if "\0" in relative or not spelled.parts or spelled.is_absolute() or ".." in spelled.parts or drive:
        raise BadInput("the path leads outside the folder")
    path = root / relative
    real, real_root = Path(os.path.realpath(path)), Path(os.path.realpath(root))
    if not real.is_relative_to(real_root):
        raise BadInput("a symlink leads outside the folder")
    for part in (*spelled.parts, *real.relative_to(real_root).parts):
        if part.lower().rstrip(". ") in _NEVER_AGENT_FILES:
            raise BadInput(f"the path leads into {part}")
    return path


def write_file(path: Path, data: bytes) -> None:
    write_files([(path, data)])


def write_cache(path: Path, data: bytes) -> None:
    """Whole or not at all, but not waited for: losing it to a power cut costs nothing."""
    aside = path.with_name(f".mem-{os.urandom(8).hex()}.tmp")
    try:
        aside.write_bytes(data)
        os.replace(aside, path)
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
            with open(aside, "xb") as file:
                file.write(data)
                if len(staged) <= _FILES_SYNCED_ONE_BY_ONE or not hasattr(os, "sync"):
                    file.flush()
                    os.fsync(file.fileno())
            with suppress(OSError):
                os.chmod(aside, stat.S_IMODE(os.stat(path).st_mode))
        if len(staged) > _FILES_SYNCED_ONE_BY_ONE and hasattr(os, "sync"):
            os.sync()
        for aside, path in staged:
            os.replace(aside, path)
    except BaseException:
        for aside, _ in staged:
            aside.unlink(missing_ok=True)
        raise
    for folder in folders:
        _sync_folder(folder)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
