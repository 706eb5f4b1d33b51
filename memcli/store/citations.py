"""Tying a memory to lines of code. A citation holds digests of the lines, so it follows them when they move."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple

from memcli.disk import git
from memcli.disk.file_listing import list_files
from memcli.disk.files import inside, read_bytes
from memcli.errors import BadInput
from memcli.formats.line_diff import common_lines
from memcli.record import limits
from memcli.record.encoding import decode
from memcli.record.globs import fixed_folder
from memcli.record.model import Json, Record, as_list
from memcli.record.names import digest
from memcli.store.workspace import Workspace

_SPELLING = re.compile(r"(.+?)(?::L?(\d{1,9})(?:-L?(\d{1,9}))?)?", re.DOTALL)
_MOST_FILES_SEARCHED = 3000


class Span(NamedTuple):
    path: str
    first: int = 0  # from 1; 0 means the whole file
    last: int = 0

    @classmethod
    def parse(cls, text: str) -> "Span":
        found = _SPELLING.fullmatch(text)
        return cls(found[1], int(found[2] or 0), int(found[3] or found[2] or 0)) if found else cls(text)

    def __str__(self) -> str:
        return self.path + f":{self.first}" * bool(self.first) + f"-{self.last}" * (self.last > self.first)


def citations(record: Record) -> list[Json]:
    """Each has `at`. One that was not made by mem has no `digest`, and is stale only if its file is gone."""
    cites = (
        cite if isinstance(cite, dict) else {"at": cite}
        for cite in as_list(record.attributes.get("mem.cites"))
    )
    return [cite for cite in cites if isinstance(cite.get("at"), str)]


class Code:
    """The working tree, each file of it read once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lines = cache(self._read)
        self._candidates = cache(self._changed_since)

    def cite(self, span: Span) -> Json:
        lines = self._lines(span.path)
        if lines is None:
            raise BadInput(f"cannot cite {span.path}: it is not a text file of this repo")
        if span.first > span.last or span.last > len(lines):
            raise BadInput(f"cannot cite {span}: the file has {len(lines)} lines")
        cited = [line for line in (lines[span.first - 1 : span.last] if span.first else lines) if line]
        if not cited:
            raise BadInput(f"cannot cite {span}: those lines are blank")
        sign = digest(cited[0], 4) + digest("\n".join(cited), 12)
        copies = len(self._find(span.path, span, sign, len(cited))) - 1
        return {
            "at": str(span),
            "digest": sign,
            "count": len(cited),
            **({"twins": copies} if copies > 0 else {}),
        }

    def stale(self, record: Record) -> list[str]:
        """What a record cites that has changed or is gone."""
        return [
            cite["at"] for cite in citations(record) if self.locate(cite, record.text("vcs.commit")) is None
        ]

    def locate(self, cite: Json, commit: str) -> Span | None:
        """Where the cited lines stand now."""
        span, count = Span.parse(cite["at"]), cite.get("count")
        if not isinstance(cite.get("digest"), str) or type(count) is not int:
            return span if self._lines(span.path) is not None else None
        is_there = self._lines(span.path) is not None
        # A line or two also stands in other files by chance, so those are followed only if their file is gone.
        others = () if is_there and (count < 3 or not span.first) else self._others(span.path, commit)
        for path in (path for paths in ([span.path], others) for path in paths):
            # Lines that stood twice from the start have not moved just because their duplicate is still there.
            found, copies = self._find(path, span, cite["digest"], count), cite.get("twins")
            if found and (found[0] == span or type(copies) is not int or len(found) > copies):
                return found[0]
        return None

    def successor(self, cite: Json, commit: str) -> Span:
        """The lines that took the place of changed ones, as well as can be told."""
        span = Span.parse(cite["at"])
        now = self._lines(span.path)
        then = (
            git.ask(self._root, "show", f"{commit}:./{span.path}")
            if _is_hash(commit) and span.first
            else None
        )
        if now is None or then is None:
            return span._replace(last=min(span.last, len(now))) if now else span
        pairs = common_lines([line.strip() for line in then.split("\n")], now)
        first = max((new + 2 for old, new in pairs if old + 1 < span.first), default=1)
        last = min((new for old, new in pairs if old + 1 > span.last), default=len(now))
        return Span(span.path, first, last) if first <= last else span

    def _find(self, path: str, span: Span, wanted: str, count: int) -> list[Span]:
        """The places with those lines, nearest first."""
        numbered = [(number, line) for number, line in enumerate(self._lines(path) or [], 1) if line]
        if not span.first and len(numbered) != count:
            return []
        starts = [at for at in range(len(numbered) - count + 1) if digest(numbered[at][1], 4) == wanted[:4]]
        return [
            Span(path, numbered[at][0], numbered[at + count - 1][0]) if span.first else Span(path)
            for at in sorted(starts, key=lambda at: abs(numbered[at][0] - span.first))[:200]
            if digest("\n".join(line for _, line in numbered[at : at + count]), 12) == wanted[4:]
        ]

    def _others(self, path: str, commit: str) -> Iterator[str]:
        candidates = sorted(
            self._candidates(commit), key=lambda other: splitext(other)[1] != splitext(path)[1]
        )
        yield from candidates[:_MOST_FILES_SEARCHED]

    def _changed_since(self, commit: str) -> list[str]:
        """Only a file that has changed since can have received the lines."""
        listing = ("diff", "-z", "--name-only", "--no-renames", "--relative", commit, "--")
        changed = git.ask(self._root, *listing) if _is_hash(commit) else None
        if changed is None:
            return list_files(self._root)
        new = git.ask(self._root, "ls-files", "-z", "--others", "--exclude-standard") or ""
        return [path for path in f"{changed}\0{new}".split("\0") if path and not path.startswith(".mem/")]

    def _read(self, path: str) -> list[str] | None:
        try:
            text = decode(read_bytes(inside(self._root, path), limits.RECORD_BYTES))[0]
        except BadInput:
            return None
        return [line.strip() for line in text.removesuffix("\n").split("\n")]


def _is_hash(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{7,64}", text) is not None


def is_about_nothing(workspace: Workspace, record: Record) -> bool:
    """Whether a written memory's paths are all gone, as after a rename."""
    if workspace.found_root is None or record.address.level != "repo" or "mem.origin" in record.attributes:
        return False
    places = [workspace.root / fixed_folder(glob) for glob in record.paths if not glob.startswith("!")]
    return bool(places) and not any(map(os.path.lexists, places))
