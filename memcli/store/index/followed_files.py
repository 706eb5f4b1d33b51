"""The lesson files that a repo's index reads in place. Their lessons have no file under records/."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISLNK, S_ISREG

from memcli.disk.config import Config
from memcli.disk.files import inside, read_bytes
from memcli.disk.store_folder import Folder, Stamp, source_file_name, stamp_of
from memcli.errors import BadInput
from memcli.formats.lesson_files import USUAL_PLACES, could_hold_lessons, is_lesson_file, is_within, place_of
from memcli.record import limits
from memcli.record.model import Record

_NOTHING: list[str] = []


class FollowedFiles:
    """All the usual places are followed, so that a new one needs no change to the config."""

    def __init__(self, folder: Folder, config: Config) -> None:
        self._root = folder.path.parent
        self.added, self.removed = config.get("lessons.add", _NOTHING), config.get("lessons.remove", _NOTHING)
        self.places = [*USUAL_PLACES, *self.added]
        self._address = config.address
        self._folder = folder

    @cached_property
    def _allowed(self) -> set[str]:
        return self._folder.names("allowed")

    @cached_property
    def _sources(self) -> set[str]:
        return self._folder.names("sources")

    def is_imported(self, path: str) -> bool:
        """As an agent file, which it is then read as."""
        return source_file_name(None, "", path) in self._sources

    def follows(self, path: str) -> bool:
        return is_within(path, self.places) and not is_within(path, self.removed)

    def stamps(self) -> dict[str, Stamp]:
        """By path. A stamp also changes with the settings that shape the file's records."""
        found = lesson_files(self._root, self.places)
        settings = [self._address.value, *sorted(self._allowed), *sorted(self._sources)] if found else []
        salt = zlib.crc32(ascii(settings).encode())
        return {
            path: (modified, changed, size + salt, inode)
            for path, (modified, changed, size, inode) in found.items()
            if not (self.removed and is_within(path, self.removed))
        }

    def read(self, path: str, *, masked: bool = True) -> list[tuple[int, Record]]:
        """Each lesson with its line. Masking comes first, so that no key or id is made from a secret."""
        from memcli.formats import lessons, line_endings
        from memcli.record.secrets.masking import Masker

        if self.is_imported(path):
            return []
        text, spelling = line_endings.to_text(read_bytes(inside(self._root, path), limits.RECORD_BYTES))
        if not masked:
            return list(lessons.read(path, text, spelling, self._address))
        masker, bare = Masker(self._allowed), dict.fromkeys(lessons.AROUND)
        found = []
        for line, record in lessons.read(path, masker.text(text), spelling, self._address):
            # A header's escapes can hide one more.
            has_escapes = "\\" in record.text(lessons.BEFORE)
            record = record.with_attributes(bare)
            found.append(
                (line, record.with_attributes(masker.value(record.attributes) if has_escapes else {}))
            )
        return found


def lesson_files(root: Path, places: list[str]) -> dict[str, Stamp]:
    """The files at or below these places, each once, however many names lead to it."""
    found: dict[str, Stamp] = {}
    seen: set[tuple[int, int] | str] = set()
    skills: set[str] = set()
    for place in dict.fromkeys(place.rstrip("/") for place in places):
        is_part_of_a_place = place not in USUAL_PLACES and is_within(place, USUAL_PLACES)
        for path, status in _skills(root, place, skills) if place.endswith("/skills") else _at(root, place):
            if is_part_of_a_place and not is_lesson_file(path):
                continue
            identity = (status.st_dev, status.st_ino) if status.st_ino else path
            if identity not in seen and path.isprintable():
                seen.add(identity)
                found[path] = stamp_of(status)
    return found


def _status(root: Path, path: str) -> os.stat_result | None:
    """None for what is absent, and for what lies outside the repo."""
    with suppress(OSError, ValueError, BadInput):
        status = os.stat(f"{root}/{path}")
        inside(root, path)
        return status
    return None


def _at(root: Path, place: str) -> Iterator[tuple[str, os.stat_result]]:
    if (status := _status(root, place)) and S_ISREG(status.st_mode):
        yield place, status
    # A disk that ignores case has `.Jules` under both names, and every clone must choose the same.
    elif status and ("/" in place or place in os.listdir(root)):
        is_flat = (usual := place_of(f"{place}/any.md")) and usual.holds == "journals"
        yield from _below(root, place, 0 if is_flat else limits.FOLDER_DEPTH)


def _below(root: Path, folder: str, depth: int) -> Iterator[tuple[str, os.stat_result]]:
    for entry in _entries(root, folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _below(root, f"{folder}/{entry.name}", depth - 1) if depth else ()
        elif could_hold_lessons(entry.name) and entry.is_file(follow_symlinks=False):
            with suppress(OSError):
                yield f"{folder}/{entry.name}", entry.stat(follow_symlinks=False)


def _skills(root: Path, folder: str, known: set[str], depth: int = 1) -> Iterator[tuple[str, os.stat_result]]:
    """Teams copy or link each skill into the folder of every agent, so a name counts once."""
    for entry in _entries(root, folder) if _status(root, folder) else ():
        path = f"{folder}/{entry.name}/SKILL.md"
        if entry.name in known:
            continue
        try:
            status: os.stat_result | None = os.lstat(f"{root}/{path}")
        except OSError:
            is_group = depth and entry.is_dir(follow_symlinks=False)
            yield from _skills(root, f"{folder}/{entry.name}", set(), 0) if is_group else ()
            continue
        if status and (entry.is_symlink() or S_ISLNK(status.st_mode)):
            status = _status(root, path)
        if status and S_ISREG(status.st_mode):
            known.add(entry.name)
            yield path, status


def _entries(root: Path, folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
        return [entry for entry in entries if entry.name[0] != "."]
    return []
