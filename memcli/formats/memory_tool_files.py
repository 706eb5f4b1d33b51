"""A file that an agent made with the memory tool, as a written record.

Its key is its path. It has no `mem.origin`, so it never passes as part of an imported file.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from memcli.formats import line_endings
from memcli.formats.model import Document, Source
from memcli.record.model import Json, Record
from memcli.record.portable_paths import folded, is_portable

KIND = "file"
ROOT = "/memories"
_BLANK = "mem.blank"  # the text of a file that holds only white space, which a written body may not
_BLANK_BODY = "(empty file)\n"
_LONGEST_NAME = 255  # bytes, on common file systems


def is_inside(path: str) -> bool:
    """Whether this is the plain spelling of a path below the root, which an export can safely write."""
    names = path.split("/")[1:]
    return (
        path.startswith(f"{ROOT}/")
        and path.isprintable()
        and "\\" not in path
        and all(name.rstrip(". ").lower() not in ("", ".git") for name in names)
        and all(len(name.encode()) <= _LONGEST_NAME for name in names)
    )


def is_file(record: Record) -> bool:
    return record.kind == KIND and is_inside(record.key)


def body_and_attributes(text: str) -> tuple[str, Json]:
    return (text, {_BLANK: None}) if text.strip() else (_BLANK_BODY, {_BLANK: text})


def text_of(record: Record) -> str:
    is_blank = _BLANK in record.attributes and record.body == _BLANK_BODY
    return record.text(_BLANK) if is_blank else record.body


def in_the_way(path: str, files: Collection[str]) -> str | None:
    """A file that stands where `path` needs a folder, or that makes `path` itself a folder."""
    above = (str(folder) for folder in PurePosixPath(path).parents if str(folder) in files)
    return next(above, None) or next((file for file in files if file.startswith(f"{path}/")), None)


def at_own_paths(written: list[Record], own: dict[str, Document]) -> list[tuple[Record, Document]]:
    """The tool's files among these records, except where the place is taken, or is one that Windows lacks."""
    taken = {folded(path) for path, document in own.items() if document.records or document.source.link}
    placed = []
    for record in filter(is_file, reversed(written)):
        path = record.key[1:]
        if is_portable(path) and folded(path) not in taken and not in_the_way(folded(path), taken):
            taken.add(folded(path))
            text, spelling = line_endings.to_text(text_of(record).encode())
            source = Source("memories", path, spelling=spelling)
            placed.append((record, Document(source, [replace(record, body=text, attributes={})])))
    return placed
