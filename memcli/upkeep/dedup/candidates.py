"""Which of many texts are worth comparing, in time about linear in their number."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain

from memcli.upkeep.dedup.likeness import Vector

_HEAVIEST_TERMS = 10
_PER_TERM = 25
_PER_TEXT = 8
_MOST_CHANGED = 3


def near_twins(subjects: Sequence[frozenset[str]]) -> set[int]:
    """The places of the sets that differ from another in few words. Two such share one of their rarest."""
    counts = Counter(chain.from_iterable(subjects))
    rarity = {word: at for at, word in enumerate(sorted(counts, key=lambda word: (counts[word], word)))}
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    found = set()
    for at, mine in enumerate(subjects):
        others = set()
        keys: list[Hashable] = [mine, *sorted(mine, key=rarity.__getitem__)[: _MOST_CHANGED + 1]]
        for key in keys:
            others.update(holders[key][-_PER_TERM:])
            holders[key].append(at)
        for other in others:
            theirs = subjects[other]
            if abs(len(mine) - len(theirs)) <= _MOST_CHANGED and len(mine ^ theirs) <= 2 * _MOST_CHANGED:
                found |= {at, other}
    return found


def candidates(vectors: Sequence[Vector], frequencies: Mapping[str, int]) -> Iterator[list[int]]:
    """For each vector, the places of a bounded number of earlier ones, oldest first."""
    holders: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    same_terms: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at, vector in enumerate(vectors):
        shared = [term for term in vector if frequencies[term] > 1]
        scores: defaultdict[int, float] = defaultdict(float)
        for term in heapq.nlargest(_HEAVIEST_TERMS, shared, key=vector.__getitem__):
            weight = vector[term]
            for other, theirs in holders[term][-_PER_TERM:]:
                scores[other] += weight * theirs
        # These are a copy or a changed number, however common their words are.
        twins = same_terms[frozenset(vector)]
        yield sorted({*heapq.nlargest(_PER_TEXT, scores, key=scores.__getitem__), *twins[:1], *twins[-2:]})
        twins.append(at)
        for term in shared:
            holders[term].append((at, vector[term]))
