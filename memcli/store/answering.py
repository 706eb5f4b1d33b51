"""`mem ask`: the stored sentences that answer a question, or nothing. No LLM."""

import math
import re
from dataclasses import dataclass

from memcli.core.catalog import Catalog
from memcli.search import snippets
from memcli.search.filters import Filter
from memcli.store.results import Result
from memcli.store.searching import Found, Search, find

_MOST_MEMORIES = 3
_SMALL_STORE = 10
_MOST_SENTENCES = 4
_WHOLE_UP_TO = 400  # characters; a short memory's second sentence is usually the remedy
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?=[^a-z\s])|\n\s*\n|\n(?=\s*(?:[-*#]|\d+\.))")


@dataclass(frozen=True)
class Answer(Result):
    key: str
    sentences: list[str]
    stale: bool


def ask(catalog: Catalog, question: str, wanted: Filter) -> list[Answer]:
    catalog.refresh()
    search = find(catalog, question, wanted, _MOST_MEMORIES + 1, literal=True)
    answering = convincing(search)[:_MOST_MEMORIES]
    catalog.note("search", [found.entry for found in answering])
    return [
        Answer(
            f.entry.record,
            f.entry.record.key,
            _sentences(f.entry.record.body, search),
            bool(search.vitality.stale(f.entry)),
        )
        for f in answering
    ]


def convincing(search: Search, *, coverage: float = 0.6) -> list[Found]:
    """The hits that hold enough of the query to be more than its nearest neighbours."""
    found = search.found
    rarest = math.log(2 + search.ranking.size)
    # In a store of a few memories, a word is in most of them by chance.
    least = rarest / 2 if search.ranking.size < _SMALL_STORE else 0.0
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
        is_enough = sum(held) / total >= coverage - 0.1 * is_far_ahead or exact >= 2.3 * rarest
        if is_enough and hit.score >= 0.8 * found[0].score:
            kept.append(hit)
    return kept


def _sentences(body: str, search: Search) -> list[str]:
    parts = [" ".join(part.split()) for part in _SENTENCE_END.split(body[:50_000]) if part.strip()]
    parts = [part for part in parts if not re.match(r"#+ ", part) or len(part) > 80] or parts
    if sum(map(len, parts)) <= _WHOLE_UP_TO:
        return parts
    weights = [
        sum(word.weight for word in search.words if snippets.matches(part, word.terms)) for part in parts
    ]
    best = sorted(range(len(parts)), key=lambda at: -weights[at])[:_MOST_SENTENCES]
    chosen = {at for at in best if weights[at] >= 0.6 * weights[best[0]]}
    if len(chosen) == 1 and best[0] + 1 < len(parts):
        chosen.add(best[0] + 1)
    return [parts[at] for at in sorted(chosen)]
