"""`mem ask`: the stored sentences that answer a question, or nothing. No LLM."""

import math
from dataclasses import dataclass

from memcli.core import lookup
from memcli.core.catalog import Catalog, Entry
from memcli.search.filters import Filter
from memcli.search.sentences import telling
from memcli.store.results import Result
from memcli.store.searching import Found, Search, find

_MOST_MEMORIES = 3
_SMALL_STORE = 10


@dataclass(frozen=True)
class Answer(Result):
    key: str
    sentences: list[str]
    stale: bool


def ask(catalog: Catalog, question: str, wanted: Filter) -> list[Answer]:
    catalog.refresh()
    search = find(catalog, question, wanted, _MOST_MEMORIES + 1, literal=True)
    hits = convincing(search)
    followed = lookup.followed(catalog, [hit.entry for hit in hits])
    answers: dict[Entry, list[str]] = {}
    for entry in (hit.entry for hit in hits if hit.entry not in followed):
        said = {sentence for earlier in answers.values() for sentence in earlier}
        found = telling(entry.record.body, entry.record.title, search.words)
        if len(answers) < _MOST_MEMORIES and not said.issuperset(found):
            answers[entry] = found
    catalog.note("search", list(answers))
    return [
        Answer(entry.record, entry.record.key, sentences, bool(search.vitality.stale(entry)))
        for entry, sentences in answers.items()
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
