"""Ranking in two rounds: candidates by words and meaning, then what the best of them are tied to."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from memcli.record.model import Record
from memcli.search import links
from memcli.search.keywords import Keywords, Place, Word
from memcli.search.query import Query
from memcli.search.signals import WEIGHTS, Candidate
from memcli.store.index import analysis
from memcli.store.index.postings import label, thread_of

if TYPE_CHECKING:
    from memcli.search.meaning.vectors import Meaning

# Gives the records at these places that may be shown.
Loader = Callable[[list[Place]], dict[Place, Record]]
_POOL = 50
_ANCHORS = 20  # hits whose neighbours are looked at
_LEADERS = 4  # hits whose links and mentions are followed
_WORDS_READ = 400
_NEAR_ENOUGH = 0.15
_NEIGHBOUR_SHARE = {-1: 1.0, 1: 0.6, -2: 0.6, 2: 0.4}  # an answer follows its question
_ASKS_WHEN = re.compile(
    r"^\W*(when|since when|how long|(in )?(what|which) (year|month|day|date|time))\b", re.IGNORECASE
)
_TIMES = frozenset(
    "yesterday today tonight tomorrow ago last next recently week weeks weekend month months year years days "  # noqa: SIM905
    "monday tuesday wednesday thursday friday saturday sunday morning night since".split()
)


class Ranking:
    def __init__(self, keywords: Keywords, meaning: "Meaning | None", query: Query, load: Loader) -> None:
        self.weights = WEIGHTS[meaning.kind if meaning else "keywords"]
        self.words: list[Word] = keywords.look_up(query.text, query.prefixes)
        self.size = keywords.size
        self.pool: dict[Place, Candidate] = {}
        self._indexes, self._meaning, self._query, self._load = keywords.indexes, meaning, query, load
        self._tried: set[Place] = set()
        # Without a model, a word that no memory holds can be matched by nothing.
        total = sum(word.weight for word in self.words if word.scores or meaning) or 1.0
        self._shares = [word.weight / total for word in self.words]
        self._bm25: dict[Place, float] = defaultdict(float)
        for word in self.words:
            weight, scores = word.weight, self._bm25
            for place, score in word.scores.items():
                scores[place] += weight * score
        self._best_bm25 = self._unmatched = 1.0
        self._named = links.mentioned(self._indexes, query.text)
        self._said = " ".join(word.corrected_to or word.text for word in self.words)
        self._gist = meaning.gist(self._spelled_right()) if meaning and self.words else None
        self._by_term = {term: at for at, word in enumerate(self.words) for term in word.terms}
        self._pairs = set(pairwise(range(len(self.words))))

    def run(self, limit: int, *, everything: bool = False) -> list[tuple[Place, Candidate]]:
        """Best first, before the caller's own signals. With `everything`, each record that may be shown is a hit."""
        if everything:
            rows = "SELECT row FROM records ORDER BY row DESC"
            self._bm25 = {
                (at, row): 1.0 for at, index in enumerate(self._indexes) for (row,) in index.query(rows)
            }
        size = max(_POOL, limit)
        by_words = self._take(_descending(self._bm25, size * 2), size)
        self._best_bm25 = max((self._bm25[place] for place in by_words), default=1.0) or 1.0
        self._unmatched -= max(
            (self._coverage(float(at in word.scores) for word in self.words) for at in by_words), default=0
        )
        found = by_words | self._admit(list(self._named)[:_POOL])
        if self._gist:
            found |= self._take(self._gist.descending(), size, known=found)
            self._gist.measure_against(found)
        self._describe(found)
        ranked = self._ranked()
        self._follow_links(ranked[:_LEADERS])
        self._read_threads(ranked[:_ANCHORS])
        return self._ranked()

    def _spelled_right(self) -> str:
        text = self._query.text
        for word in (word for word in self.words if word.corrected_to):
            text = re.sub(re.escape(word.text), word.corrected_to, text, flags=re.IGNORECASE)
        return text or self._said

    def _ranked(self) -> list[tuple[Place, Candidate]]:
        shown = (
            item
            for item in self.pool.items()
            if item[1].is_relevant or (item[1].via and _says_something(item[1].record))
        )
        return sorted(
            shown, key=lambda item: (-item[1].score(self.weights), item[1].record.key, item[1].record.id)
        )

    def _admit(self, places: Iterable[Place]) -> dict[Place, Record]:
        new = [place for place in places if place not in self._tried]
        self._tried.update(new)
        return self._load(new) if new else {}

    def _take(self, places: Iterator[Place], count: int, known: Iterable[Place] = ()) -> dict[Place, Record]:
        """The first `count` that may be shown."""
        found: dict[Place, Record] = {}
        known, have, step = set(known), 0, count
        while have < count and (batch := list(islice(places, step))):
            admitted = self._admit(batch)
            wanted = [place for place in batch if place in admitted or place in known][: count - have]
            self._tried -= admitted.keys() - set(wanted)
            found |= {place: admitted[place] for place in wanted if place in admitted}
            have, step = have + len(wanted), min(step * 2, 2000)
        return found

    def _describe(self, records: dict[Place, Record]) -> None:
        """Add records to the pool, with the signals that each has by itself."""
        texts = {
            place: analysis.words(record.body[: _WORDS_READ * 8])[:_WORDS_READ]
            for place, record in records.items()
        }
        near = {}
        if self._meaning and records:
            bags = [
                [*texts[place], *analysis.words(label(record)[:400])] for place, record in records.items()
            ]
            near = dict(
                zip(
                    records,
                    self._meaning.nearness([word.corrected_to or word.text for word in self.words], bags),
                    strict=True,
                )
            )
        asks_when = _ASKS_WHEN.match(self._query.text) is not None
        for place, record in records.items():
            held = [1.0 if place in word.scores else 0.0 for word in self.words]
            held = list(map(max, held, near[place])) if near else held
            candidate = self.pool[place] = Candidate(record, held)
            text = texts[place]
            order = self._query_words_in(text) if place in self._bm25 else []
            coverage, gist = self._coverage(held), self._gist.of(place) if self._gist else 0.0
            candidate.signals = {
                "words": self._bm25.get(place, 0.0) / self._best_bm25,
                "coverage": coverage,
                "complete": float(all(place in word.scores for word in self.words)),
                "gist": gist,
                "reworded": gist * self._unmatched,
                "phrase": len(self._pairs.intersection(pairwise(order))) / (len(self._pairs) or 1),
                "subject": float(bool(order) and self._query_words_in(text[:1]) != []),
                "named": min(len(self._named.get(place, "").split()), 2) / 2,
                "substance": _substance(record, len(text)),
                "timing": float(asks_when and not _TIMES.isdisjoint(text)),
            }
            is_near = self._gist is not None and (self._gist.stands_out(place) or coverage > _NEAR_ENOUGH)
            candidate.is_relevant = place in self._bm25 or place in self._named or is_near

    def _query_words_in(self, text: list[str]) -> list[int]:
        """The text as the numbers of the query's words, with -1 for each other word that is no stop word."""
        stop, starts = analysis.stop_words(analysis.ENGLISH), {term[:2] for term in self._by_term}
        order = [
            self._by_term.get(analysis.term(word), -1) if word[:2] in starts else -1
            for word in text
            if word not in stop
        ]
        return order if max(order, default=-1) >= 0 else []

    def _coverage(self, held: Iterable[float]) -> float:
        return sum(share * value for share, value in zip(self._shares, held, strict=True))

    def _follow_links(self, leaders: list[tuple[Place, Candidate]]) -> None:
        ties: list[tuple[Place, str, Place, float]] = []
        best = leaders[0][1].score(self.weights) if leaders else 1.0
        for place, leader in leaders:
            standing = (leader.score(self.weights) / (best or 1.0)) ** 2
            names = links.mentioned(self._indexes, leader.record.body)
            # A name that many records have, such as the heading "Testing", points to none of them.
            bearers = Counter(names.values())
            ties += [
                (other, "mentioned", place, standing / bearers[name] ** 0.5)
                for other, name in names.items()
                if bearers[name] <= 3
            ]
            ties += [
                (other, "linked", place, standing) for other in links.linked(self._indexes, leader.record)
            ]
        self._describe(self._admit(other for other, *_ in ties))
        for other, signal, place, standing in ties:
            if other != place and other in self.pool:
                leader, candidate = self.pool[place], self.pool[other]
                candidate.raise_to(signal, standing)
                added = self._coverage(map(max, leader.held, candidate.held)) - leader.signals["coverage"]
                candidate.raise_to("completes", standing * min(added * 3, 1.0))
                candidate.via = "" if candidate.is_relevant else candidate.via or leader.record.key

    def _read_threads(self, anchors: list[tuple[Place, Candidate]]) -> None:
        beside: dict[Place, dict[int, Place]] = defaultdict(dict)
        for (which, row), anchor in anchors:
            window = {0: row, **links.neighbours(self._indexes[which], row, anchor.record, 2)}
            for offset, one in window.items():
                beside[which, one] |= {
                    step: (which, window[offset + step])
                    for step in _NEIGHBOUR_SHARE
                    if offset + step in window
                }
        self._describe(self._admit(beside))
        own = {place: candidate.score(self.weights) for place, candidate in self.pool.items()}
        best = max(own.values(), default=1.0) or 1.0
        for place, candidate in ((place, self.pool[place]) for place in beside if place in self.pool):
            around = {step: other for step, other in beside[place].items() if other in self.pool}
            held = candidate.held
            for step, other in around.items():
                held = [
                    max(mine, theirs * _NEIGHBOUR_SHARE[step])
                    for mine, theirs in zip(held, self.pool[other].held, strict=True)
                ]
                if abs(step) == 1 and self.pool[other].is_relevant:
                    is_answer = step < 0 and self.pool[other].record.body.rstrip().endswith("?")
                    candidate.raise_to(
                        "before" if step < 0 else "after",
                        own[other] / best * (1 if is_answer or step > 0 else 0.5),
                    )
                    candidate.via = (
                        "" if candidate.is_relevant else candidate.via or self.pool[other].record.key
                    )
            candidate.raise_to("context", self._coverage(held) - candidate.signals["coverage"])
        threads: dict[object, list[Candidate]] = defaultdict(list)
        for place, candidate in self.pool.items():
            threads[place[0], thread_of(candidate.record) or place].append(candidate)
        for members in threads.values():
            whole = self._coverage(map(max, zip(*(member.held for member in members), strict=True)))
            for member in members:
                member.raise_to("thread", whole)


def _says_something(record: Record) -> bool:
    """A heading with nothing below it is a neighbour of much, and of no use."""
    return not record.body.startswith("#") or "\n" in record.body.strip()


def _substance(record: Record, words: int) -> float:
    """A lesson is as good when it is short. A turn of a conversation seldom is."""
    if record.kind != "event":
        return 0.8 * _says_something(record)
    return min(math.log1p(words) / 4, 1) * (0.75 if record.body.rstrip().endswith("?") else 1)


def _descending(scores: dict[Place, float], likely_enough: int) -> Iterator[Place]:
    """Sorting all of a large store is put off until the best ones turn out not to be enough."""
    yield from heapq.nlargest(likely_enough, scores, key=scores.__getitem__)
    if len(scores) > likely_enough:
        yield from sorted(scores, key=scores.__getitem__, reverse=True)[likely_enough:]
