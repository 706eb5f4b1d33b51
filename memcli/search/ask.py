"""`mem ask`: the stored sentences that answer a question, or nothing. No LLM."""

import math
import re
from dataclasses import dataclass

from memcli.search.search import Found, Search, find
from memcli.search.sentences import telling
from memcli.store import lookup
from memcli.store.filters import Filter
from memcli.store.index import analysis
from memcli.store.results import Result
from memcli.store.workspace import Entry, Workspace

_MOST_MEMORIES = 3
_SMALL_STORE = 10
_WORDED = re.compile(r"(?i)\s*(wh(at|ich|ere|en|o|y)|how|is|are|does|do|can|should)\b")


@dataclass(frozen=True)
class Answer(Result):
    key: str
    sentences: list[str]
    stale: bool
    store: str


def ask(workspace: Workspace, question: str, wanted: Filter) -> list[Answer]:
    workspace.refresh()
    search = find(workspace, question, wanted, _MOST_MEMORIES + 1, literal=True)
    hits = [hit for hit in convincing(search) if _has_the_names(hit, question, search)]
    followed = lookup.followed(workspace, [hit.entry for hit in hits])
    answers: dict[Entry, list[str]] = {}
    for entry in (hit.entry for hit in hits if hit.entry not in followed):
        said = {sentence for earlier in answers.values() for sentence in earlier}
        found = telling(entry.record.body, entry.record.title, search.words)
        if len(answers) < _MOST_MEMORIES and not said.issuperset(found):
            answers[entry] = found
    workspace.note("search", list(answers))
    return [
        Answer(entry.record, entry.record.key, sentences, bool(search.health.stale(entry)), entry.store.name)
        for entry, sentences in answers.items()
    ]


def _has_the_names(hit: Found, question: str, search: Search) -> bool:
    """What is said of Redis answers no question about MySQL, however well the other words fit."""
    # In a pasted error, a capital marks no subject.
    written = re.findall(r"(?<=[^.!?:\s]) +([A-Z]\w+)", question) if _WORDED.match(question) else []
    names = {word for name in written if not name.isupper() for word in analysis.words(name)}
    held = [part for word, part in zip(search.words, hit.candidate.held, strict=True) if word.text in names]
    return not held or max(held) > 0.9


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
