"""A Markdown text as its rules: each bullet with what is nested in it, and each paragraph with its code."""

import re
from typing import NamedTuple

from memcli.record.model import Record

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")
_BULLET = re.compile(r"([ \t]*)(?:[-*+]|(\d{1,3})[.)])[ \t]+(?=\S)")
_NO_TEXT = re.compile(r"\s*(?:<!--.*-->|[-*_=]{3,})?\s*")
_SHORT_LIST = 400  # characters; its items mean little without the line that introduces them
MOST_RULES = 1000


class Rule(NamedTuple):
    line: int  # counted from 0
    text: str  # as it stands, with its bullet

    @property
    def statement(self) -> str:
        """Without the bullet, on one line."""
        bullet = _BULLET.match(self.text)
        return " ".join(self.text[bullet.end() if bullet else 0 :].split())

    def taken_from(self, text: str) -> str:
        """What is left of the text that it was found in."""
        lines = text.split("\n")
        return "\n".join(lines[: self.line] + lines[self.line + self.text.count("\n") + 1 :])


def rules_of(record: Record) -> list[Rule]:
    """An imported section is many rules. Any other memory was written as one."""
    is_section = record.kind == "rule" and "mem.origin" in record.attributes
    return (is_section and split(record.body)) or [Rule(0, record.body)]


def split(text: str) -> list[Rule]:
    """By lines, since markdown-it takes longer to import than a search may take."""
    lines = text.split("\n")
    spans: list[list[int]] = []
    for start, end in _blocks(lines):
        if spans and (len(spans) == MOST_RULES or _belongs_to(lines, spans[-1], start)):
            spans[-1][1] = end
        else:
            spans.append([start, end])
    rules = [Rule(start, "\n".join(lines[start:end]).rstrip()) for start, end in spans]
    return _with_short_lists_joined(rules, lines)


def _blocks(lines: list[str]) -> list[list[int]]:
    """The runs of lines that are a paragraph, a list item or a fence."""
    blocks: list[list[int]] = []
    fence, is_open = "", False
    for at, line in enumerate(lines):
        marks = _FENCE.match(line)
        if fence:
            blocks[-1][1] = at + 1
            if marks and marks[1].startswith(fence) and not line[marks.end() :].strip():
                fence, is_open = "", False
        elif _HEADING.match(line) or _NO_TEXT.fullmatch(line):
            is_open = False
        elif is_open and not marks and not _BULLET.match(line):
            blocks[-1][1] = at + 1
        else:
            blocks.append([at, at + 1])
            fence, is_open = marks[1] if marks and marks[1][0] not in line[marks.end() :] else "", True
    return blocks


def _belongs_to(lines: list[str], span: list[int], start: int) -> bool:
    if any(_HEADING.match(line) for line in lines[span[1] : start]):
        return False
    first, line = lines[span[0]], lines[start]
    is_nested = len(line) - len(line.lstrip()) > len(first) - len(first.lstrip()) + 1
    return is_nested or bool(_FENCE.match(line))


def _with_short_lists_joined(rules: list[Rule], lines: list[str]) -> list[Rule]:
    joined, at = [], 0
    while at < len(rules):
        rule, end = rules[at], at + 1
        if rule.text.rstrip("*_").endswith(":") and not _BULLET.match(rule.text):
            while end < len(rules) and _BULLET.match(rules[end].text):
                end += 1
            last = rules[end - 1]
            whole = "\n".join([*lines[rule.line : last.line], last.text])
            if len(whole) <= _SHORT_LIST and "\n#" not in whole:
                rule = Rule(rule.line, whole)
            else:
                end = at + 1
        joined.append(rule)
        at = end
    return joined
