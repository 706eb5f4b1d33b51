"""Changed memories as Markdown for a pull request.

Users' text stands only in code spans and fences, where it can hold no markup, link or @mention.
"""

import difflib
import json
import re
from typing import get_args

from memcli.operations.diff import Difference, What
from memcli.record.model import Json, Record
from memcli.report import symptom_lines

# GitHub takes 65,536 characters in a comment or a description.
_MOST_CHARACTERS = 60_000
_LINES_SHOWN = 30
_LINE_LENGTH = 400
_BOOKKEEPING = ("body", "version", "mem.updated_at", "mem.base", "mem.symptoms")


def summary(differences: list[Difference]) -> str:
    groups = {what: [one for one in differences if one.what == what] for what in get_args(What)}
    counts = ", ".join(f"{len(group):,} {what}" for what, group in groups.items() if group)
    parts = [f"## Memories: {counts or 'no changes'}"]
    room, shown = _MOST_CHARACTERS, 0
    for what, group in groups.items():
        for at, difference in enumerate(group):
            item = f"### {what.capitalize()}\n\n" * (at == 0) + _item(difference)
            room -= len(item) + 2
            if room < 0:
                rest = f"{len(differences) - shown:,} more are not shown. `mem diff --json` has them all."
                return "\n\n".join([*parts, rest])
            parts.append(item)
            shown += 1
    return "\n\n".join(parts)


def _item(difference: Difference) -> str:
    what, record, before, _ = difference
    label = f"{_span(record.key)} ({_span(record.kind)}, by {_span(record.written_by.name)})"
    if what == "removed":  # perhaps erased, and then its text must not be published again
        return label
    symptoms = symptom_lines(record.symptoms)  # above the text, which may be cut
    if what != "changed" or before is None:
        return f"{label}\n\n{_fenced(symptoms + record.body.splitlines(), 'text')}"
    edits = difflib.unified_diff(before.body.splitlines(), record.body.splitlines(), n=2, lineterm="")
    old, new = _fields(before), _fields(record)
    header = [
        f"{sign}{name}: {json.dumps(side[name], ensure_ascii=False)}"
        for name in old | new
        if old.get(name) != new.get(name) and name not in _BOOKKEEPING
        for sign, side in (("-", old), ("+", new))
        if name in side
    ]
    earlier = symptom_lines(before.symptoms)
    header += [f"-{line}" for line in earlier if line not in symptoms]
    header += [f"{' ' if line in earlier else '+'}{line}" for line in symptoms]
    lines = header + list(edits)[2:]
    return f"{label}\n\n{_fenced(lines, 'diff')}" if lines else label


def _fields(record: Record) -> Json:
    return {
        name: value for name, value in record.to_json().items() if name != "attributes"
    } | record.attributes


def _span(text: str) -> str:
    text = _cut(" ".join(text.split()))
    ticks, pad = _more_ticks_than(text, 1), " " * ("`" in text or not text)
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _fenced(lines: list[str], language: str) -> str:
    rest = [f"… {len(lines) - _LINES_SHOWN:,} more lines"] if len(lines) > _LINES_SHOWN else []
    text = "\n".join([*map(_cut, lines[:_LINES_SHOWN]), *rest])
    fence = _more_ticks_than(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _cut(line: str) -> str:
    return line if len(line) <= _LINE_LENGTH else line[:_LINE_LENGTH] + "…"


def _more_ticks_than(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
