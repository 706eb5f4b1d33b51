"""What an agent file states, cut into paragraphs or sentences that can be compared across files and versions.

Lines are scanned, not parsed: this runs on hundreds of old versions, and needs each statement's exact place.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from memcli.formats import markdown
from memcli.formats.line_diff import stretches

_NOT_THE_OWNERS = re.compile(
    r"(?ms)^ {0,3}<!-- mem:begin\b.*?(?:<!-- mem:end -->|\Z)|^ {0,3}<!--.*?(?:-->|\Z)"
)
_MARGIN = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t\xa0]+)?")
_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*([^`\s]*)[^`]*$")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "powershell")
_WORD = re.compile(r"(?:`[^`]*`|\S)+")
_WRAPPED_FROM = 60  # a shorter line was ended on purpose
_LEAST_ALIKE, _LEAST_ALIKE_IF_MOVED = 0.3, 0.6
_MOST_PAIRS = 250_000


class Statement(NamedTuple):
    said: str  # the same however it is wrapped, bulleted or stressed
    start: int
    end: int
    kind: str  # prose, code or heading

    @property
    def is_rule(self) -> bool:
        """Not a heading, a label or a lone word, which unrelated files share by chance."""
        words = len(re.findall(r"\w+", self.said)) if self.said.isascii() else len(self.said) // 2
        is_label = self.said.endswith(":") and words < 5
        return self.kind != "heading" and words > 1 and not is_label and not self.said.startswith("@")


class Statements:
    """Of a text with LF line ends. Its header, comments and managed block state nothing."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def paragraphs(self) -> list[Statement]:
        """A list item, a table row and a shell command each count as one."""
        header = markdown.front_matter(self.text)
        own = _blank(header) + _NOT_THE_OWNERS.sub(lambda part: _blank(part[0]), self.text[len(header) :])
        return [Statement(_said(own[start:end], kind), start, end, kind) for start, end, kind in _spans(own)]

    @cached_property
    def sentences(self) -> list[Statement]:
        return [sentence for paragraph in self.paragraphs for sentence in self.sentences_of(paragraph)]

    @cached_property
    def all_said(self) -> set[str]:
        return {one.said for one in self.sentences}

    def sentences_of(self, one: Statement) -> list[Statement]:
        if one.kind != "prose":
            return [one]
        return [
            Statement(said, one.start + start, one.start + end, one.kind)
            for said, start, end in _sentences(self.spelled(one))
        ]

    def spelled(self, one: Statement) -> str:
        return self.text[one.start : one.end]

    def line_of(self, one: Statement) -> int:
        return self.text.count("\n", 0, one.start) + 1

    def replaced(self, old: Statement, new: str) -> str:
        """The text with other words in that place, under the same bullet. With none, the bullet goes too."""
        above, newline, before = self.text[: old.start].rpartition("\n")
        after, line_end, below = self.text[old.end :].partition("\n")
        above += newline
        if new:
            indent = re.sub(r"[^>\t]", " ", before[: len(before) - len(_text_of(before))])
            new = re.sub(r"\n[ \t>]*", f"\n{indent}", new) if old.kind == "prose" else new
            return above + before + new + after + line_end + below
        if after.strip():
            return above + before + after.lstrip() + line_end + below
        if _text_of(before):
            return above + before.rstrip() + line_end + below
        if above.endswith("\n\n") and not below:
            return above[:-1]
        return above + (below.removeprefix("\n") if not above or above.endswith("\n\n") else below)


def edits(old: list[Statement], new: list[Statement]) -> dict[str, str]:
    """What each rule that is gone has become: another one, or "" if it was deleted."""
    had, has = [one.said for one in old], [one.said for one in new]
    missing, fresh = {*had} - {*has}, {*has} - {*had}
    lost = {one.said for one in old if one.said in missing and one.is_rule}
    fresh -= {one.said for one in new if one.kind == "heading"}
    became: dict[str, str] = {}
    for is_same, before, after in stretches(had, has) if lost else ():
        if not is_same:
            gone = [had[at] for at in before if had[at] in lost]
            come = [has[at] for at in after if has[at] in fresh]
            is_swap = len(before) == len(after) == 1
            became |= _paired(gone, come, 0 if is_swap else _LEAST_ALIKE)
    moved = _paired(sorted(lost - {*became}), sorted(fresh - {*became.values()}), _LEAST_ALIKE_IF_MOVED)
    return dict.fromkeys(sorted(lost), "") | became | moved


def _paired(gone: list[str], come: list[str], least: float) -> dict[str, str]:
    """The most alike first, by the share of words that they have in common."""
    if len(gone) * len(come) > _MOST_PAIRS:
        return {}
    words = {said: set(re.findall(r"\w+", said)) for said in (*gone, *come)}
    scores = [
        (2 * len(words[old] & words[new]) / (len(words[old]) + len(words[new])), old, new)
        for old in gone
        for new in come
    ]
    pairs: dict[str, str] = {}
    for _, old, new in sorted((one for one in scores if one[0] >= least), key=lambda one: -one[0]):
        if old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


@lru_cache(maxsize=16_384)
def _text_of(line: str) -> str:
    return _MARGIN.sub("", line, count=1)


def _spans(text: str) -> list[tuple[int, int, str]]:
    spans: list[tuple[int, int, str]] = []
    fence, language, goes_on, offset = "", "", False, 0
    for line in text.split("\n"):
        words = line.lstrip() if fence else _text_of(line)
        start, end = offset + len(line) - len(words), offset + len(line.rstrip())
        has_bullet = bool(line[: len(line) - len(words)].strip(" \t>"))
        offset += len(line) + 1
        edge = _FENCE.match(words)
        if edge and (not fence or (edge[1].startswith(fence) and not edge[2])):
            fence, language, goes_on = "" if fence else edge[1], edge[2].lower(), False
        elif fence:
            # A line of a program means nothing by itself, so such a block is one statement.
            if words:
                spans.append((spans.pop()[0] if goes_on else start, end, "code"))
                goes_on = language not in _SHELLS
        elif not re.search(r"\w", words):
            goes_on = False
        elif re.match(r"#{1,6}\s|\|", words):
            spans.append((start, end, "heading" if words[0] == "#" else "code"))
            goes_on = False
        else:
            spans.append((spans.pop()[0] if goes_on and not has_bullet else start, end, "prose"))
            goes_on = True
    return spans


@lru_cache(maxsize=16_384)
def _said(text: str, kind: str) -> str:
    if kind == "code":
        return " ".join(text.split())
    plain = re.sub(r"`([^`]*)`|[*_\\]|(?m:^[ \t>]+)", lambda found: found[1] or "", text)
    return " ".join(plain.split()).removesuffix(".")


@lru_cache(maxsize=16_384)
def _sentences(paragraph: str) -> list[tuple[str, int, int]]:
    return [(_said(paragraph[start:end], "prose"), start, end) for start, end in _sentence_spans(paragraph)]


def _sentence_spans(paragraph: str) -> Iterator[tuple[int, int]]:
    words = [word for word in _WORD.finditer(paragraph) if word[0] != ">"]
    start = line_start = 0
    for word, following in pairwise(words):
        ends_a_line = "\n" in paragraph[word.end() : following.start()]
        is_full_stop = word[0].endswith((".", "!", "?", "。")) and word[0] not in ("e.g.", "i.e.", "vs.")
        is_short_line = ends_a_line and word.end() - line_start < _WRAPPED_FROM
        if is_full_stop or (is_short_line and following[0][0].isupper()):
            yield start, word.end()
            start = following.start()
        line_start = following.start() if ends_a_line else line_start
    yield start, len(paragraph)
