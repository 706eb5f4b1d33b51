"""`mem ask`: the stored sentences that answer a question, or nothing. No LLM."""

import math
import re
from dataclasses import dataclass

from memcli.search import snippets
from memcli.search.keywords import Word
from memcli.search.search import Found, Search, find
from memcli.store import lookup
from memcli.store.filters import Filter
from memcli.store.index import analysis
from memcli.store.origins import place_of
from memcli.store.results import Placed
from memcli.store.workspace import Entry, Workspace

_MOST_MEMORIES = 3
_SMALL_STORE = 10
_ENOUGH_COVERAGE = 0.6
_WORDED = re.compile(r"(?i)\s*(wh(at|ich|ere|en|o|y)|how|is|are|does|do|can|should)\b")


@dataclass(frozen=True)
class Answer(Placed):
    key: str
    sentences: list[str]
    stale: bool
    store: str


def ask(workspace: Workspace, question: str, wanted: Filter) -> list[Answer]:
    workspace.refresh()
    search = find(workspace, question, wanted, _MOST_MEMORIES + 1, literal=True)
    hits = [hit for hit in _convincing(search) if _has_the_names(hit, question, search)]
    followed = lookup.followed(workspace, [hit.entry for hit in hits])
    answers: dict[Entry, list[Answer]] = {}
    said: set[str] = set()
    for hit in [hit for hit in hits if hit.entry not in followed][:_MOST_MEMORIES]:
        entry, record = hit.entry, hit.entry.record
        sentences = telling(hit.rule.text, record.title, search.words)
        if not said.issuperset(sentences):
            said.update(sentences)
            is_stale, place = bool(search.health.stale(entry)), place_of(entry, hit.rule)
            answer = Answer(record, record.key, sentences, is_stale, entry.store.name, **place)
            answers.setdefault(entry, []).append(answer)
    workspace.note("search", list(answers))
    return [answer for some in answers.values() for answer in some]


def _has_the_names(hit: Found, question: str, search: Search) -> bool:
    """What is said of Redis answers no question about MySQL, however well the other words fit."""
    # In a pasted error, a capital marks no subject.
    written = re.findall(r"(?<=[^.!?:\s]) +([A-Z]\w+)", question) if _WORDED.match(question) else []
    names = {word for name in written if not name.isupper() for word in analysis.words(name)}
    held = [part for word, part in zip(search.words, hit.candidate.held, strict=True) if word.text in names]
    return not held or max(held) > 0.9


def _convincing(search: Search) -> list[Found]:
    """The hits that hold enough of the query to be more than its nearest neighbours."""
    found = search.found
    rarest = math.log(2 + search.ranking.keywords.size)
    # In a store of a few memories, a word is in most of them by chance.
    least = rarest / 2 if search.ranking.keywords.size < _SMALL_STORE else 0.0
    weights = [max(word.weight, least) for word in search.words]
    total = sum(weights) or 1.0
    kept = []
    for hit in found:
        held = [weight * part for weight, part in zip(weights, hit.candidate.held, strict=True)]
        exact = sum(
            word.weight for word, part in zip(search.words, hit.candidate.held, strict=True) if part > 0.99
        )
        is_far_ahead = hit is found[0] and len(found) > 1 and hit.score > 1.7 * found[1].score
        # A pasted error is mostly noise, so several rare words in common are enough.
        is_enough = sum(held) / total >= _ENOUGH_COVERAGE - 0.1 * is_far_ahead or exact >= 2.3 * rarest
        if is_enough and hit.score >= 0.8 * found[0].score:
            kept.append(hit)
    return kept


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
