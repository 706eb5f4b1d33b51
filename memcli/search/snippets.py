"""The part of a memory to show for a query."""

import re
from collections.abc import Iterable, Iterator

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


def flowed(text: str) -> str:
    """On one line, except that code keeps its lines."""
    return _run_together(piece for piece, _ in _pieces(text))


def on_one_line(text: str) -> str:
    """For a list of hits. The breaks in code stay visible, since its lines run together would be another command."""
    return re.sub(r"\s*\n\s*", " ⏎ ", re.sub(r"(?s)\s*```\n(.*?)\n```\s*", r" `\1` ", text).strip())


def sentences(text: str) -> list[str]:
    """A block of code is one. Comments go, and so do headings."""
    pieces = (one for rule in rules.split(_COMMENT.sub("", text)) for one in _pieces(rule.text))
    return [
        part for piece, is_code in pieces for part in ([piece] if is_code else _SENTENCE_END.split(piece))
    ]


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Prose and code in turn, each with whether it is code."""
    for at, piece in enumerate(_FENCE.split(text)):
        if piece.strip() and at % 2:
            from textwrap import dedent

            code = dedent(piece.replace("\r\n", "\n")).strip("\n").rstrip()
            yield (f"```\n{code}\n```" if "\n" in code or "`" in code else f"`{code}`"), True
        elif piece.strip():
            yield " ".join(piece.split()), False


def _run_together(parts: Iterable[str]) -> str:
    text = ""
    for part in parts:
        text += ("\n" if "\n" in part or text.endswith("\n```") else " ") + part
    return text.lstrip()


def opening(text: str, length: int = LENGTH) -> str:
    return _joined(sentences(text[:_CHARACTERS_READ]), length)


def around(body: str, terms: set[str], length: int = LENGTH) -> str:
    """The whole text if it is short, or else from the sentence with the most of the query's words."""
    text = flowed(_OPENING_HEADING.sub(r"\1: ", body[:_CHARACTERS_READ]))
    parts = sentences(body[:_CHARACTERS_READ]) or [text]
    if len(text) <= length:
        return text
    found = [matches(part, terms) for part in parts]
    varieties = [
        len({part[at:end].lower() for at, end in some}) for part, some in zip(parts, found, strict=True)
    ]
    best = varieties.index(max(varieties))
    if (
        len(parts[best]) > length and found[best] and "\n" not in parts[best]
    ):  # too long to show from its start
        start = parts[best].rfind(" ", 0, max(found[best][0][0] - length // 8, 0)) + 1
        parts[best] = "… " * (start > 0) + parts[best][start:]
    return _joined(parts[best:], length)


def _joined(parts: list[str], length: int) -> str:
    """As many whole sentences as fit. One is cut only if too little would be left without it."""
    finished = ""
    for count in range(1, len(parts) + 1):
        if len(text := _run_together(parts[:count])) > length:
            return finished if len(finished) > length // 3 else _cut(text[:length])
        finished = finished if text.rstrip("*").endswith(":") else text  # a colon promises more
    return _run_together(parts)


def _cut(text: str) -> str:
    """Half a line of code could be run as a whole one."""
    if text.count("```") % 2 and "\n" in text:
        return text.rsplit("\n", 1)[0] + "\n…\n```"
    return text.rsplit(" ", 1)[0] + " …"
