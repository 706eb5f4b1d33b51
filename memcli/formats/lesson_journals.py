"""Where each entry of a journal begins and ends.

Agents write these freely: an entry is a section, a section below that of a day or a topic, or a bullet.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from memcli.formats import markdown

ENTRY_ID = re.compile(r"\[([A-Z]{2,8}-\d[\w-]{0,40})\]")
DAY = re.compile(r"(?<!\d)(\d{4})[-/.]?([01]\d)[-/.]?([0-3]\d)(?!\d)")
BULLET = re.compile(r" {0,3}(?:[-*+]|\d{1,3}[.)])[ \t]+")
# What the parts of one entry are called, whether they are headings or bullets.
_PART = re.compile(
    r"(?i)(the |suggested )?(summary|details?|context|problem|symptoms?|error|mistake|(root )?cause|why|"
    r"what happened|what went wrong|fix|solution|action|resolution|prevention|lesson|learning|rule|metadata)"
)
_ABOUT_THE_FILE = re.compile(
    r"(?i)(status definitions|skill extraction fields|(entry )?(template|format)|(table of )?contents|"
    r"index|how to use.*|.*yyyy-?mm-?dd.*)"
)
_FIELD = re.compile(r"\**([^\n:*]{1,30})\**:")
_NO_TEXT = re.compile(r"\s*(?:<!--.*-->|[-*_]{3,}|[*_]\(.*\)[*_])?\s*")
_WORDS_OF_A_TOPIC = 3


class Span(NamedTuple):
    start: int
    end: int
    heading: str  # empty for a bullet
    above: str  # the headings that it stands under, nearest first


@dataclass
class _Section:
    title: str
    level: int
    start: int
    end: int
    children: list["_Section"] = field(default_factory=list)


def entries(text: str) -> list[Span]:
    """In the order of the file. Lines count from 0."""
    return list(_Journal(text).entries())


def label_of(text: str) -> str:
    """A heading or a field's name without its decoration."""
    return " ".join(re.findall(r"[^\W\d_]+", text[:200])).lower()


class _Journal:
    def __init__(self, text: str) -> None:
        self._lines = lines = text.split("\n")
        self._has_ids = bool(re.search(r"## \[[A-Z]{2,8}-[\dY]", text))
        # A fence that one entry leaves open must not swallow those that are appended later.
        if opened := markdown.left_open(text):
            text = "\n".join([*lines[: opened[0]], "text", *lines[opened[0] + 1 :]])
        # Entries end with a rule, which right below a line of text would make that a heading.
        headings = [one for one in markdown.headings(text) if lines[one.line].lstrip().startswith("#")]
        self._root = _Section("", 0, markdown.front_matter(text).count("\n") - 1, len(lines))
        self._pieces = {start: kind for kind, start, _ in markdown.pieces(text)}
        named = [heading.title for heading in headings] + list(map(self._field, self._pieces))
        self._counts = Counter(" ".join(name.lower().split()) for name in named)
        stack = [self._root]
        for line, level, title in headings:
            while stack[-1].level >= level or (ENTRY_ID.match(title) and ENTRY_ID.match(stack[-1].title)):
                stack.pop().end = line
            stack[-1].children.append(section := _Section(title, level, line, len(lines)))
            stack.append(section)

    def entries(self) -> Iterator[Span]:
        return self._within(self._root, "")

    def _within(self, section: _Section, above: str) -> Iterator[Span]:
        if _ABOUT_THE_FILE.fullmatch(section.title.strip(":*[] ")):
            return
        children = section.children
        own = range(section.start + 1, children[0].start if children else section.end)
        starts = [line for line in own if line in self._pieces and not _NO_TEXT.fullmatch(self._lines[line])]
        bullets = [line for line in starts if self._pieces[line] == "item"]
        has_prose = any(self._pieces[line] == "paragraph" for line in starts)
        is_marked = ENTRY_ID.match(section.title) or DAY.search(section.title)
        if self._has_ids and not (is_marked or has_prose or children):  # a legend, or the form to fill in
            return
        are_lessons = bool(bullets) and not any(self._is_part(self._field(line)) for line in starts)
        if self._is_entry(section, is_a_list=are_lessons and len(starts) - len(bullets) <= 1):
            if starts or children:
                yield self._span(section.start, section.end, section.title, above)
            return
        inner = f"{section.title}\n{above}"
        if children and section.level > 1 and starts and not are_lessons:
            yield self._span(section.start, own.stop, section.title, above)
        elif are_lessons and not (children and self._is_title(section)):
            for start, end in zip(bullets, [*bullets[1:], own.stop], strict=True):
                yield self._span(start, end, "", inner)
        for child in children:
            yield from self._within(child, inner)

    def _is_title(self, section: _Section) -> bool:
        """Of the whole file. The text below it says how the journal is kept."""
        is_first = section.level == 1 and section is self._root.children[0]
        return section.level == 0 or (is_first and not DAY.search(section.title))

    def _is_entry(self, section: _Section, *, is_a_list: bool) -> bool:
        if ENTRY_ID.match(section.title):
            return True
        if section.children:
            parts = sum(self._is_part(child.title) for child in section.children)
            return not self._is_title(section) and parts * 2 >= len(section.children)
        words = label_of(section.title).split()
        is_topic = len(words) <= _WORDS_OF_A_TOPIC or words[0] == "session"
        return not (self._is_title(section) or (is_a_list and is_topic))

    def _is_part(self, name: str) -> bool:
        """A name that every entry uses says what a part is for, and not what a lesson is about."""
        label = label_of(name)
        is_repeated = self._counts[" ".join(name.lower().split())] > 1 and not DAY.search(name)
        return bool(label) and (
            bool(_PART.fullmatch(label)) or (is_repeated and len(label.split()) <= _WORDS_OF_A_TOPIC)
        )

    def _field(self, line: int) -> str:
        text = self._lines[line]
        bullet = BULLET.match(text)
        found = _FIELD.match(text, bullet.end() if bullet else 0)
        return found[1] if found else ""

    def _span(self, start: int, end: int, heading: str, above: str) -> Span:
        while end > start + 1 and _NO_TEXT.fullmatch(self._lines[end - 1]):
            end -= 1
        return Span(start, end, heading, above)
