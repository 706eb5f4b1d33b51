"""Lining up two versions of a sequence in about linear time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

_LARGEST_GAP = 250_000
_MOST_EQUAL_PAIRS = 2000


def longest_rising(values: Sequence[float]) -> list[int]:
    """The places of a longest strictly rising subsequence."""
    tails: list[float] = []
    tail_places: list[int] = []
    before: list[int] = []
    for place, value in enumerate(values):
        length = bisect_left(tails, value)
        before.append(tail_places[length - 1] if length else -1)
        tails[length : length + 1], tail_places[length : length + 1] = [value], [place]
    places, place = [], tail_places[-1] if tail_places else -1
    while place >= 0:
        places.append(place)
        place = before[place]
    return places[::-1]


def common_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The rising pairs of places at which the two hold the same line."""
    if old == new:
        return [(at, at) for at in range(len(old))]
    # Lines that stand once in each are safe anchors, and leave only short gaps for the quadratic matcher.
    counts, new_counts = Counter(old), Counter(new)
    place_in_new = {line: at for at, line in enumerate(new) if counts[line] == new_counts[line] == 1}
    unique = [(at, place_in_new[line]) for at, line in enumerate(old) if line in place_in_new]
    pairs: list[tuple[int, int]] = []
    start, new_start = 0, 0
    for end, new_end in [
        *(unique[at] for at in longest_rising([pair[1] for pair in unique])),
        (len(old), len(new)),
    ]:
        if 0 < (end - start) * (new_end - new_start) <= _LARGEST_GAP:
            gap = _in_gap(old[start:end], new[new_start:new_end])
            pairs += [(start + at, new_start + new_at) for at, new_at in gap]
        pairs.append((end, new_end))
        start, new_start = end + 1, new_end + 1
    return pairs[:-1]


def _in_gap(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    places: dict[str, list[int]] = {}
    for at, line in enumerate(new):
        places.setdefault(line, []).append(at)
    equal = [(at, new_at) for at, line in enumerate(old) for new_at in reversed(places.get(line, []))]
    if len(equal) > _MOST_EQUAL_PAIRS:  # difflib keeps runs together, but is cubic in repeated lines
        return [equal[at] for at in longest_rising([new_at for _, new_at in equal])]
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return [(at + step, new_at + step) for at, new_at, size in blocks for step in range(size)]


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, range, range]]:
    """All of both, in order: whether a stretch is the same, and its places in each. Same ones are single lines."""
    start, new_start = 0, 0
    for at, new_at in [*common_lines(old, new), (len(old), len(new))]:
        if (at, new_at) != (start, new_start):
            yield False, range(start, at), range(new_start, new_at)
        if at < len(old):
            yield True, range(at, at + 1), range(new_at, new_at + 1)
        start, new_start = at + 1, new_at + 1
