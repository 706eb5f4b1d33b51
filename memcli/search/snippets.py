"""The part of a memory to show for a query."""

import re

from memcli.store.index import analysis

LENGTH = 300
_CHARACTERS_READ = 20_000
_OPENING_HEADING = re.compile(r"\A#{1,6} ([^\n]{1,200}?):?\r?\n(?=\s*\S)")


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


def around(body: str, terms: set[str], length: int = LENGTH) -> str:
    """One line: the whole text if it is short, or else the stretch with the most of the query's words."""
    text = " ".join(_OPENING_HEADING.sub(r"\1: ", body[:_CHARACTERS_READ]).split())
    if len(text) <= length:
        return text
    found = matches(text, terms)[:200]

    def variety(start: int) -> int:
        return len({text[at:end].lower() for at, end in found if start <= at < start + length * 0.8})

    best = max((start for start, _ in found), key=variety, default=0)
    start = min(text.rfind(" ", 0, max(best - length // 8, 0)) + 1, len(text) - length)
    piece = text[start : start + length]
    return "… " * (start > 0) + (piece.rsplit(" ", 1)[0] + " …" if start + length < len(text) else piece)
