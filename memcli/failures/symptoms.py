"""Finding a lesson's symptom in a command's output."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from memcli.failures import log_lines, verdicts
from memcli.failures.causes import Cause
from memcli.failures.signatures import ANY, folded, has_words, template

_LONGEST = 200
_MOST_LINES_TRIED = 2000


class Sighting(NamedTuple):
    line: str
    is_exact: bool  # word for word, and not only by its signature


def is_too_general(symptom: str) -> bool:
    """Such a symptom would come with failures of every kind, so it is never matched."""
    return not _telling_lines(symptom)


def as_symptom(line: str) -> str:
    return line if len(line) <= _LONGEST else line[:_LONGEST].rsplit(" ", 1)[0] + " …"


def without_places(text: str, clones: Iterable[str]) -> str:
    """A symptom gets committed, so it does not say where a clone or its user lives."""
    for folder in sorted(clones, key=len, reverse=True):
        text = re.sub(rf"{re.escape(folder)}(?![\w.-])", ".", text) if folder in text else text
    return text.replace(os.path.expanduser("~") + os.sep, f"~{os.sep}")


def safe_to_keep(causes: list[Cause], mask: Callable[[str], str]) -> list[Cause]:
    """Masked before they are cut, since half a secret is not recognised."""
    return [one._replace(line=as_symptom(mask(one.line)), file=mask(one.file)) for one in causes]


def _plain(text: str) -> str:
    """An accent may be a character of its own, as in file names on macOS."""
    return unicodedata.normalize("NFC", log_lines.plain(text))


def _telling_lines(symptom: str) -> list[str]:
    # A code in brackets at the end may stand on a line of its own in the output.
    text = re.sub(r" \(([A-Z][A-Z_\d]{3,60})\)$", r"\n\1", _plain(symptom))
    lines = (log_lines.bare(line).removesuffix(" …") for line in text.splitlines())
    return [line for line in lines if len(line) > 2 and not verdicts.is_verdict(line)]


def needed_words(symptom: str) -> list[str]:
    """The words that every output with this symptom holds, by which an index finds it. The surest is first.

    There are none if it is too general. The empty word, which every output holds, comes last.
    """
    if not (lines := _telling_lines(symptom)):
        return []
    words = re.findall(rf"(?<![a-z0-9{ANY}])[a-z0-9]+(?![a-z0-9{ANY}])", template(lines[0]))
    return [*sorted(words, key=lambda word: (word in verdicts.OUTCOME_WORDS, -len(word))), ""]


class Output:
    def __init__(self, text: str) -> None:
        self._text = _plain(text)

    @cached_property
    def _lines(self) -> list[tuple[str, str]]:
        return [(line, line.casefold()) for line in log_lines.distinct(self._text)]

    def words(self) -> set[str]:
        return {"", *re.findall("[a-z0-9]+", " ".join(set(folded(self._text).split())))}

    def sightings(self, symptom: str) -> list[Sighting]:
        """Where the symptom stands. One of several lines needs them all, and is seen at its first."""
        found = [list(self._sightings(line)) for line in _telling_lines(symptom)]
        return found[0] if found and all(found) else []

    def _sightings(self, wanted: str) -> Iterator[Sighting]:
        # Lines are sifted before they are folded, and there "couldn't" is not yet "couldnt".
        word = next((word for word in needed_words(wanted) if word in wanted.casefold()), "")
        # "Killed" is a cause, and "killed 3 mutants" is none.
        as_typed = wanted if re.fullmatch(r"[A-Z][a-z]+", wanted) else ""
        if not (holding := [line for line, lower in self._lines if word in lower and as_typed in line]):
            return
        exact, shape = _pattern(folded(wanted)), template(wanted)
        is_telling = has_words(shape) and not verdicts.OUTCOME_WORDS.issuperset(re.findall(r"\w+", shape))
        loose = _pattern(shape) if is_telling else exact
        tried = 0
        for line in holding:
            at = max(line.casefold().find(word) - log_lines.LONGEST_LINE // 2, 0)
            text = folded(line[at : at + log_lines.LONGEST_LINE])
            if (is_exact := bool(exact.search(text))) or loose.search(text):
                if not log_lines.is_of_a_passing_test(shown := log_lines.bare(line[at:])):
                    yield Sighting(shown, is_exact)
                if (tried := tried + 1) == _MOST_LINES_TRIED:
                    return


def _pattern(shape: str) -> re.Pattern[str]:
    """Each wildcard takes the least that lets the next part follow and keeps it, so no line can make this slow."""
    first, *rest = shape.strip(f"{ANY} ").split(ANY)
    last = rest[-1] if rest else first
    start, end = (
        (r"(?<![a-z\d_])" if _is_in_a_word(first[:1]) else ""),
        r"(?![a-z\d_])" * _is_in_a_word(last[-1:]),
    )
    parts = [re.escape(part) for part in (first, *rest)]
    parts[-1] += end
    return re.compile(start + parts[0] + "".join(rf"(?>\S*?{part})" for part in parts[1:]))


def _is_in_a_word(character: str) -> bool:
    return character.isascii() and character.isalnum()
