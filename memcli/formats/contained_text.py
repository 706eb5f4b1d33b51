"""Telling which text a set of files has already, so that no export doubles it."""

import re
from collections.abc import Iterator
from itertools import accumulate
from posixpath import basename

from memcli.formats import markdown, relative_links
from memcli.formats.layout import ON_REQUEST_FOLDER, POINTER_HEADING
from memcli.formats.model import home_of
from memcli.formats.passages import text_of
from memcli.formats.shapes.note import Activation
from memcli.record.model import Record

_POINTER = re.compile(rf"- \[({ON_REQUEST_FOLDER}/[^\]]+)\]\(")
_MOST_PLACES_TRIED = 200


def content_lines(text: str) -> list[str]:
    """The lines that say something, without the marks and spacing that differ between formats."""
    lines = (markdown.one_line(line.replace("`", "")).lstrip("-#* ") for line in text.split("\n"))
    return [line for line in lines if line]


class Texts:
    """Answers whether a text stands, whole and in order, in the texts that it was given."""

    def __init__(self, texts: list[str]) -> None:
        lines = [line for text in texts for line in content_lines(text)]
        self._joined = "\n".join(["", *lines, ""])
        self._places: dict[str, list[int]] = {}
        for line, place in zip(lines, _starts(lines), strict=False):
            self._places.setdefault(line, []).append(place)

    def __contains__(self, text: str) -> bool:
        lines = content_lines(text)
        if not lines:
            return True
        # Only where its rarest line stands, since a search of everything for each text is quadratic.
        choices = zip((self._places.get(line, []) for line in lines), _starts(lines), strict=False)
        places, offset = min(choices, key=lambda choice: len(choice[0]))
        wanted = "\n".join(["", *lines, ""])
        if len(places) > _MOST_PLACES_TRIED:
            return wanted in self._joined
        return any(place >= offset and self._joined.startswith(wanted, place - offset) for place in places)


def _starts(lines: list[str]) -> Iterator[int]:
    return accumulate((len(line) + 1 for line in lines), initial=0)


def without_repeats(incoming: list[Record], held: list[Record]) -> list[Record]:
    """The incoming records whose text is not in `held`, or in an earlier file, with the same scope."""
    files = {record.text("mem.thread") for record in [*incoming, *held]}

    def comparable(record: Record) -> str:
        return relative_links.placeless(text_of(record), record, files)

    scopes: dict[tuple[str, ...], list[str]] = {}
    for record in held if incoming else []:
        scopes.setdefault(tuple(record.paths), []).append(
            f"{record.text('mem.description')}\n{comparable(record)}"
        )
    texts = {scope: Texts(bodies) for scope, bodies in scopes.items()}
    stems = {basename(record.text("mem.thread")).partition(".")[0] for record in held} - {""}
    first_home: dict[object, object] = {}
    repeated = []
    for record in incoming:
        text, home = comparable(record), home_of(record)
        said = (Activation.of(record), record.title, tuple(content_lines(text)))
        if record.title in stems:  # the heading that an earlier conversion made of a file's name
            text = text.partition("\n")[2] if text.startswith("#") else text
        parts = [text, record.text("mem.description"), record.title if record.kind == "entity" else ""]
        repeated.append(
            not any(part.strip() for part in parts)
            or _only_points_to(text, files)
            or (home is not None and first_home.setdefault(said, home) != home)
            or any(
                all(part in texts[scope] for part in parts if part)
                for scope in {(), tuple(record.paths)} & texts.keys()
            )
        )
    # A heading with no text of its own stays for as long as something below it does.
    for at in reversed(range(len(incoming) - 1)):
        record = incoming[at]
        is_bare = record.kind == "rule" and record.title and len(content_lines(record.body)) == 1
        if is_bare and home_of(record) == home_of(incoming[at + 1]) and not repeated[at + 1]:
            repeated[at] = False
    return [record for record, is_repeat in zip(incoming, repeated, strict=True) if not is_repeat]


def _only_points_to(text: str, files: set[str]) -> bool:
    """True for the pointers that an earlier export wrote, if the rules behind them are here themselves."""
    heading, *lines = [line for line in text.split("\n") if line.strip()] or [""]
    return heading == POINTER_HEADING and all(
        (found := _POINTER.match(line)) and found[1] in files for line in lines
    )
