"""Which of many claims are worth comparing, in time about linear in their number."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from memcli.upkeep.dedup.claims import Claim, is_number
from memcli.upkeep.dedup.word_lists import AFTER, BEFORE, NOT

_RARE_WORDS = 4
_PER_WORD = 30
_PER_CLAIM = 5


def candidates(claims: Sequence[Claim]) -> Iterator[tuple[int, list[int]]]:
    """Each claim's place, with a bounded number of earlier ones, oldest first."""
    frequency = Counter(word for claim in claims for word in set(claim.words))
    holders: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at, claim in enumerate(claims):
        words = frozenset(claim.words)
        shared = sorted((frequency[word], word) for word in words if frequency[word] > 1)
        votes = Counter(near for _, word in shared[:_RARE_WORDS] for near in holders[word][-_PER_WORD:])
        found = {near for near, _ in votes.most_common(_PER_CLAIM)}
        # These find a copy or a changed number however common its words are.
        outline = frozenset(word for word in words if not is_number(word)) - {NOT, BEFORE, AFTER}
        shapes: set[Hashable] = {(claim.literal,), words, outline}
        for shape in shapes:
            found.update(holders[shape][:1], holders[shape][-2:])
        yield at, sorted(found)
        for name in (*words, *shapes):
            holders[name].append(at)
