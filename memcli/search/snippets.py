"""The part of a memory to show for a query."""

import re

from memcli.formats import rules
from memcli.store.index import analysis

LENGTH = 300
_CHARACTERS_READ = 20_000
_OPENING_HEADING = re.compile(r"\A#{1,6} ([^\n]{1,200}?):?\r?\n(?=\s*\S)")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[^`\n]*$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!\d\.) (?=[^a-z])")


def matches(text: str, terms: set[str]) -> list[tuple[int, int]]:
    """Where the query's words stand in a text."""
    starts = {term[:2] for term in terms}
    return [
        (start, end)
        for start, end, token in analysis.spans(text)
        if any(
            _is_among(word, terms)
            for word in (*token.parts, *token.extras)
            if analysis.folded(word)[:2] in starts
        )
    ]


def _is_among(word: str, terms: set[str]) -> bool:
    # Another language's stem is not known here, but it is nearly always the start of the word.
    return analysis.term(word) in terms or any(
        len(term) > 4 and analysis.folded(word).startswith(term) for term in terms
    )


def sentences(text: str) -> list[str]:
    """Each on one line. A block of code is one, in backticks. Comments go, and so do headings."""
    parts: list[str] = []
    for rule in rules.split(_COMMENT.sub("", text)):
        for at, piece in enumerate(_FENCE.split(rule.text)):
            line = " ".join(piece.split())
            parts += [f"`{line}`"] * bool(line) if at % 2 else _SENTENCE_END.split(line)
    return [part for part in parts if part]


def opening(text: str, length: int = LENGTH) -> str:
    return _joined(sentences(text[:_CHARACTERS_READ]), length)


def around(body: str, terms: set[str], length: int = LENGTH) -> str:
    """One line: the whole text if it is short, or else from the sentence with the most of the query's words."""
    text = " ".join(_OPENING_HEADING.sub(r"\1: ", body[:_CHARACTERS_READ]).split())
    parts = sentences(body[:_CHARACTERS_READ]) or [text]
    if len(text) <= length:
        return text
    found = [matches(part, terms) for part in parts]
    varieties = [
        len({part[at:end].lower() for at, end in some}) for part, some in zip(parts, found, strict=True)
    ]
    best = varieties.index(max(varieties))
    if len(parts[best]) > length and found[best]:  # too long to show from its start
        start = parts[best].rfind(" ", 0, max(found[best][0][0] - length // 8, 0)) + 1
        parts[best] = "… " * (start > 0) + parts[best][start:]
    return _joined(parts[best:], length)


def _joined(parts: list[str], length: int) -> str:
    """As many whole sentences as fit. One is cut only if too little would be left without it."""
    line = finished = ""
    for part in parts:
        if len(longer := f"{line} {part}".lstrip()) > length:
            return finished if len(finished) > length // 3 else longer[:length].rsplit(" ", 1)[0] + " …"
        line = longer
        finished = finished if line.rstrip("*").endswith(":") else line  # a colon promises more
    return line
