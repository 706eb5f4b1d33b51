"""The sentences of a memory that bear on a question."""

import re

from memcli.search import snippets
from memcli.search.keywords import Word

_MOST_SENTENCES = 4
_MOST_LIST_ITEMS = 12
_WHOLE_UP_TO = 400  # characters; a short memory's second sentence is usually the remedy
_LONGEST_READ = 50_000
_END = re.compile(r"(?<=[.!?。]) (?=[^a-z])")
_BREAK = re.compile(r"\n[ \t\r]*+\n|\n(?=[ \t]*+(?:[-*#]|\d+\.))")
_LIST_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")
_INTRODUCES = re.compile(r":\W*$|\b(?:these|following|below)\b", re.IGNORECASE)


def telling(body: str, title: str, words: list[Word]) -> list[str]:
    """None, if the question's words are only strewn over a long text."""
    parts = _split(body[:_LONGEST_READ])
    if sum(map(len, parts)) <= _WHOLE_UP_TO:
        return parts
    held = [{at for at, word in enumerate(words) if snippets.matches(part, word.terms)} for part in parts]
    in_title = {at for at, word in enumerate(words) if snippets.matches(title, word.terms)}

    def weight(*places: set[int]) -> float:
        return sum(words[at].weight for at in set().union(*places))

    nearby = [weight(in_title, *held[max(at - 1, 0) : at + 2]) for at in range(len(parts))]
    if max(nearby) < 0.7 * weight(in_title, *held):
        return []
    best = sorted(range(len(parts)), key=lambda at: (-weight(held[at]), -nearby[at]))[:_MOST_SENTENCES]
    chosen = {at for at in best if weight(held[at]) >= 0.6 * weight(held[best[0]])}
    following = range(best[0] + 1, len(parts))
    if _INTRODUCES.search(parts[best[0]]):
        for at in following[:_MOST_LIST_ITEMS]:
            if not _LIST_ITEM.match(parts[at]):
                break
            chosen.add(at)
    if len(chosen) == 1:
        chosen.update(following[:1])
    return [parts[at] for at in sorted(chosen)]


def _split(text: str) -> list[str]:
    """A list item stays whole. Comments go, and so do headings unless there is nothing else."""
    first, *commented = text.split("<!--")
    shown = first + "".join(
        rest.partition("-->")[2] if "-->" in rest else f"<!--{rest}" for rest in commented
    )
    blocks = (" ".join(block.split()) for block in _BREAK.split(shown))
    parts = [
        part
        for block in blocks
        if block
        for part in ([block] if _LIST_ITEM.match(block) else _END.split(block))
    ]
    return [part for part in parts if not re.match(r"#+ ", part) or len(part) > 80] or parts
