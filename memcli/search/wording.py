"""How well a text's own words fit a query: how many of them, how rare, how early and how close together."""

from itertools import pairwise
from typing import NamedTuple

from memcli.search.keywords import Word
from memcli.store.index import analysis

# BM25's constants. The first is high, since `coverage` already rewards a word's first use.
_K1, _B = 3.6, 0.75
_LABEL = 2  # how often a word of the title, tags or symptoms counts
_OPENING, _WINDOW = 80, 40  # words, stop words aside
_ENOUGH_PAIRS = 6
_CHARACTERS_READ = 200_000


class Fit(NamedTuple):
    held: list[float]  # for each word of the query, whether the unit holds it
    is_in_text: bool  # one of them stands in its own text, and not just in the label
    opens_with_one: bool
    signals: dict[str, float]


class Wording:
    def __init__(self, words: list[Word], text: str, usual_length: float) -> None:
        total = sum(word.weight for word in words) or 1.0
        self.shares = [word.weight / total for word in words]
        self._usual_length = usual_length
        self._numbers = {term: at for at, word in enumerate(words) for term in word.terms}
        self._stop = analysis.stop_words(analysis.ENGLISH) - self._numbers.keys()
        numbers = {word.text: at for at, word in enumerate(words)}
        said = [
            numbers.get(word) for word in analysis.words(text) if word in numbers or word not in self._stop
        ]
        self._pairs = set(pairwise(said))

    def of(self, label: str, body: str, extra: str) -> Fit:
        """Given the terms of a unit's three columns."""
        numbers, stop, shares = self._numbers, self._stop, self.shares
        about, text = label.split(), body[:_CHARACTERS_READ].split()
        damping = _K1 * (1 - _B + _B * (len(about) + len(text)) / self._usual_length)
        about = [term for term in about if term not in stop]
        telling = [*about, "", *[term for term in text if term not in stop]]
        found = [(at, numbers[term]) for at, term in enumerate(telling) if term in numbers]
        counts = [0] * len(shares)
        for at, number in found:
            counts[number] += _LABEL if at < len(about) else 1
        for term in numbers.keys() & extra.split():
            counts[numbers[term]] += 1
        pairs = {(one, two) for (here, one), (there, two) in pairwise(found) if there == here + 1}
        signals = {
            "words": sum(share * n / (n + damping) for share, n in zip(shares, counts, strict=True)),
            "coverage": sum(share for share, n in zip(shares, counts, strict=True) if n),
            "phrase": min(len(pairs & self._pairs) / _ENOUGH_PAIRS, 1),
            "opening": sum(shares[n] for n in {n for at, n in found if at <= len(about) + _OPENING}),
            "together": self._best_window(found),
        }
        is_in_text = bool(found) and found[-1][0] > len(about)
        return Fit([float(n > 0) for n in counts], is_in_text, bool(text) and text[0] in numbers, signals)

    def _best_window(self, found: list[tuple[int, int]]) -> float:
        counts, start, held, best = [0] * len(self.shares), 0, 0.0, 0.0
        for at, number in found:
            held += 0 if counts[number] else self.shares[number]
            counts[number] += 1
            while found[start][0] <= at - _WINDOW:
                left = found[start][1]
                counts[left] -= 1
                held -= 0 if counts[left] else self.shares[left]
                start += 1
            best = max(best, held)
        return best
