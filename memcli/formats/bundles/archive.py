"""A bundle's files, from a folder or an archive. They are read into memory, never unpacked to disk."""

import gzip
import io
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.formats.bundles.model import MANIFEST, Files
from memcli.record import limits

_Member = tuple[str, int, Callable[[], bytes]]  # its name, its size, and how to read it
_LITTER = frozenset([".git", ".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"])
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def read_folder(folder: Path) -> Files:
    return _collected(_in_folder(folder))


def unpack(data: bytes) -> Files:
    """A zip or tar archive's files, without the one folder that may wrap them all."""
    files = _collected(_in_zip(data) if data.startswith(b"PK") else _in_tar(data))
    tops = {name.partition("/")[0] for name in files}
    if len(tops) == 1 and f"{tops.pop()}/{MANIFEST}" in files:
        return {name.partition("/")[2]: content for name, content in files.items()}
    return files


def zipped(files: Files) -> bytes:
    """Not compressed, since the bytes would vary with zlib's version."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            info = zipfile.ZipInfo(name)
            info.create_system = 3
            info.external_attr = (0o40755 if info.is_dir() else 0o100644) << 16
            archive.writestr(info, data)
    return buffer.getvalue()


def _collected(members: Iterator[_Member]) -> Files:
    files: Files = {}
    total = 0
    try:
        for count, (spelled, size, read) in enumerate(members, 1):
            path = _contained(spelled)
            _check_size(total := total + size)
            if count > limits.BUNDLE_FILES:
                raise BadInput(f"it holds more than {limits.BUNDLE_FILES:,} files")
            if str(path) in files:
                raise BadInput(f"it holds {path} twice")
            if not (_LITTER & set(path.parts) or path.name.startswith("._")):
                files[str(path)] = read()
    except BadInput:
        raise
    except _DAMAGE as error:
        raise BadInput(f"it is damaged, or neither a folder nor an archive ({error})") from None
    return files


def _contained(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or PureWindowsPath(name).drive:
        raise BadInput(f"{name} leads outside the folder")
    return path


def _check_size(size: int) -> None:
    if size > limits.BUNDLE_BYTES:
        raise BadInput(f"it unpacks to more than {limits.BUNDLE_BYTES // limits.MIB} MiB")


def _not_a_file(name: str) -> BadInput:
    return BadInput(f"{name} is a link or a device, and a bundle holds only files")


def _in_folder(folder: Path) -> Iterator[_Member]:
    waiting = [folder]
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            name, status = path.relative_to(folder).as_posix(), os.lstat(path)
            if stat.S_ISREG(status.st_mode):
                yield name, status.st_size, partial(read_bytes, path)
            elif not stat.S_ISDIR(status.st_mode):
                raise _not_a_file(name)
            elif path.name not in _LITTER:
                waiting.append(path)


def _in_zip(data: bytes) -> Iterator[_Member]:
    def read(info: zipfile.ZipInfo) -> bytes:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # the stated size may be a lie

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for info in archive.infolist():
            if stat.S_ISLNK(info.external_attr >> 16):
                raise _not_a_file(info.filename)
            # zipfile puts no bound on what the other methods expand to.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInput(f"{info.filename} is compressed by a method other than deflate")
            if info.filename.endswith(("/", "\\")):  # PowerShell writes the latter
                _contained(info.filename)
            else:
                yield info.filename, info.file_size, partial(read, info)


def _in_tar(data: bytes) -> Iterator[_Member]:
    def read(info: tarfile.TarInfo) -> bytes:
        file = archive.extractfile(info)
        return file.read() if file else b""

    if data.startswith(b"\x1f\x8b"):
        # Bounded before tarfile sees it, since a header alone can be of any size.
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.BUNDLE_BYTES + 1)
        _check_size(len(data))
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for info in archive:
            if info.isdir():
                _contained(info.name)
            elif info.isfile() and info.size >= 0:
                yield info.name, info.size, partial(read, info)
            else:
                raise _not_a_file(info.name)
