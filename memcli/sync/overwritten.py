"""A file that lost most of its text at once. That is more often an accident than a clean-up."""

import re
from itertools import pairwise

from memcli.errors import Problem
from memcli.formats.model import Document, home_of
from memcli.record.model import Record

_MOST = 0.7
_FEWEST_WORDS, _FEWEST_IN_ONE_SECTION = 10, 40  # rewording a short rule is an edit


def lost_text(standing: list[Record], documents: list[Document]) -> dict[str, list[Record]]:
    """By path: the records that such a file no longer says, and that no other file has taken in."""
    by_file: dict[tuple[str, str] | None, list[Record]] = {}
    for record in standing:
        by_file.setdefault(home_of(record), []).append(record)
    found, arrived = {}, None
    for document in documents:
        before = by_file.get(document.source.identity, [])
        bodies = {record.body for record in document.records}
        missing = [record for record in before if record.body not in bodies]
        if (
            document.source.outside
            or document.source.link
            or not missing
            or _size(missing) < _MOST * _size(before)
        ):
            continue
        if any(record.body.startswith("@") for record in document.records):
            continue  # it now imports the text
        if arrived is None:
            stored = {(home_of(record), record.body) for record in standing}
            new = (r for other in documents for r in other.records if (home_of(r), r.body) not in stored)
            arrived = {pair for record in new for pair in _pairs(record)}
        lost = [record for record in missing if len(_pairs(record) - arrived) >= _MOST * len(_pairs(record))]
        if _size(lost) >= _MOST * _size(before) and _size(lost) >= (
            _FEWEST_WORDS if len(lost) > 1 else _FEWEST_IN_ONE_SECTION
        ):
            found[document.source.path] = lost
    return found


def problem(path: str) -> Problem:
    return Problem(
        path,
        "this file lost most of its text, and was probably overwritten; nothing was archived. "
        "`mem resolve --keep store` brings the text back, and `mem resolve` archives it",
    )


def _size(records: list[Record]) -> int:
    return sum(len(record.body.split()) for record in records)


def _pairs(record: Record) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", record.body.lower())))
