"""Ranking in two rounds: candidates by words and meaning, then what the best of them are tied to."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from memcli.record.model import Record
from memcli.search import links
from memcli.search.keywords import Keywords, Place, Unit, Word
from memcli.search.query import Query
from memcli.search.signals import WEIGHTS, Candidate
from memcli.search.wording import Wording
from memcli.store.index.postings import thread_of

if TYPE_CHECKING:
    from memcli.search.meaning.vectors import Meaning

# Gives the records of those units that may be shown, in the same order.
Loader = Callable[[list[Unit]], dict[Unit, Record]]
_POOL = 40
_ANCHORS = 20  # hits whose neighbours are looked at
_LEADERS = 4  # hits whose links and mentions are followed
_NEIGHBOUR_SHARE = {-1: 1.0, 1: 0.6, -2: 0.6, 2: 0.4}  # an answer follows its question


class Ranking:
    def __init__(self, keywords: Keywords, meaning: "Meaning | None", query: Query, load: Loader) -> None:
        self.weights = WEIGHTS[meaning.kind if meaning else "keywords"]
        self.words: list[Word] = keywords.look_up(query.text, query.prefixes, forgiving=query.may_have_typos)
        self.keywords = keywords
        self.pool: dict[Unit, Candidate] = {}
        self._indexes, self._query, self._load = keywords.indexes, query, load
        self._wording = Wording(self.words, query.text, keywords.usual_length)
        self._named = links.mentioned(self._indexes, query.text)
        self._gist = meaning.gist(self._spelled_right()) if meaning and self.words else None

    def first_round(self, limit: int, *, everything: bool = False) -> None:
        """With `everything`, each record that may be shown is a hit."""
        size, found = max(_POOL, limit), dict[Unit, Record]()
        for which, index in enumerate(self._indexes):
            units = self.keywords.best_first(which, self.words, size * 4)
            if everything:
                rows = index.query("SELECT row FROM records ORDER BY row DESC")
                units = (Unit(which, row, 0) for (row,) in rows)
            found |= self._take(units, size)
        found |= self._load([Unit(*place, 0) for place in list(self._named)[:_POOL]])
        if self._gist:
            found |= self._take(self._gist.descending(), size)
            self._gist.measure_against(found)
        self._describe(found)
        unmatched = 1 - max((one.signals["coverage"] for one in self.pool.values()), default=0)
        for unit, candidate in self.pool.items():
            candidate.is_relevant |= everything
            candidate.raise_to("reworded", self._gist.of(unit) * unmatched if self._gist else 0)

    def second_round(self) -> None:
        ranked = self.ranked()
        self._follow_links(ranked[:_LEADERS])
        self._read_threads(ranked[:_ANCHORS])

    def ranked(self) -> list[tuple[Unit, Candidate]]:
        """Best first."""
        shown = [
            (unit, one)
            for unit, one in self.pool.items()
            if one.is_relevant or (one.via and _says_something(one.record))
        ]
        return sorted(
            shown, key=lambda it: (-self._score(it[1]), it[1].record.key, it[1].record.id, it[0].rule)
        )

    def _score(self, candidate: Candidate) -> float:
        return candidate.score(self.weights)

    def _spelled_right(self) -> str:
        text = self._query.text
        for word in (word for word in self.words if word.corrected_to):
            text = re.sub(re.escape(word.text), word.corrected_to, text, flags=re.IGNORECASE)
        return text or " ".join(word.text for word in self.words)

    def _take(self, units: Iterator[Unit], count: int) -> dict[Unit, Record]:
        """The first `count` that may be shown."""
        found: dict[Unit, Record] = {}
        step = count
        while len(found) < count and (batch := list(islice(units, step))):
            found |= dict(islice(self._load(batch).items(), count - len(found)))
            step = min(step * 2, 2000)
        return found

    def _standing_for(self, places: Iterable[Place]) -> dict[Place, Candidate]:
        """For each of these records that may be shown, its best unit in the pool, or else its first, now added."""
        wanted = set(places)
        new = sorted(wanted - {unit.place for unit in self.pool})
        self._describe(self._load([Unit(*place, 0) for place in new]))
        found = [(unit.place, one) for unit, one in self.pool.items() if unit.place in wanted]
        return dict(sorted(found, key=lambda item: self._score(item[1])))

    def _describe(self, records: dict[Unit, Record]) -> None:
        """Add units to the pool, with the signals that each has by itself."""
        columns = self.keywords.columns(records)
        for unit, record in records.items():
            held, is_in_text, opens_with_one, signals = self._wording.of(*columns.get(unit, ("", "", "")))
            candidate = self.pool[unit] = Candidate(record, unit.rule, is_in_text, held, signals)
            candidate.raise_to("named", min(len(self._named.get(unit.place, "").split()), 2) / 2)
            candidate.raise_to("passage", self._gist.of_passage(unit) if self._gist else 0)
            candidate.raise_to("subject", float(opens_with_one and record.kind == "event"))
            candidate.raise_to("substance", _substance(record))
            candidate.is_relevant = any(held) or "named" in signals or "passage" in signals

    def _coverage(self, held: Iterable[float]) -> float:
        return sum(share * value for share, value in zip(self._wording.shares, held, strict=True))

    def _follow_links(self, leaders: list[tuple[Unit, Candidate]]) -> None:
        ties: list[tuple[Place, Candidate, float, float]] = []
        for unit, leader in leaders:
            standing = (self._score(leader) / (self._score(leaders[0][1]) or 1.0)) ** 2
            names = links.mentioned(self._indexes, leader.rule.text)
            # A name that many records have, such as the heading "Testing", points to none of them.
            bearers = Counter(names.values())
            tied = {other: bearers[name] ** -0.5 for other, name in names.items() if bearers[name] <= 3}
            tied |= dict.fromkeys(links.linked(self._indexes, leader.record), 1.0)
            tied.pop(unit.place, None)
            ties += [(other, leader, self._score(leader), standing * part) for other, part in tied.items()]
        pool = self._standing_for(other for other, *_ in ties)
        own = {place: self._score(candidate) for place, candidate in pool.items()}
        for other, leader, score, standing in (tie for tie in ties if tie[0] in pool):
            # "See also" never goes above the memory that says it.
            pool[other].raise_to("linked", min(standing, 0.9 * (score - own[other]) / self.weights.linked))
            pool[other].came_by(leader)

    def _read_threads(self, anchors: list[tuple[Unit, Candidate]]) -> None:
        beside: dict[Place, dict[int, Place]] = defaultdict(dict)
        for (which, row, _), anchor in anchors:
            window = {0: row, **links.neighbours(self._indexes[which], row, anchor.record, 2)}
            for offset, one in window.items() if len(window) > 1 else ():
                steps = (step for step in _NEIGHBOUR_SHARE if offset + step in window)
                beside[which, one] |= {step: (which, window[offset + step]) for step in steps}
        pool = self._standing_for(beside)
        for place, candidate in pool.items():
            held = candidate.held
            for step, other in ((step, pool[at]) for step, at in beside[place].items() if at in pool):
                held = list(map(max, held, (part * _NEIGHBOUR_SHARE[step] for part in other.held)))
                if abs(step) == 1 and other.is_relevant:
                    candidate.came_by(other)
            # A turn of a conversation needs its neighbours to be understood. A section or a lesson does not.
            if candidate.record.kind == "event":
                candidate.raise_to("context", self._coverage(held) - candidate.signals["coverage"])
        threads: dict[object, list[Candidate]] = defaultdict(list)
        for unit, candidate in self.pool.items():
            if candidate.record.kind == "event" and (thread := thread_of(candidate.record)):
                threads[unit.which, thread].append(candidate)
        for members in threads.values():
            whole = self._coverage(map(max, zip(*(member.held for member in members), strict=True)))
            for member in members:
                member.raise_to("thread", whole - member.signals["coverage"])


def _says_something(record: Record) -> bool:
    """A heading with nothing below it is a neighbour of much, and of no use."""
    return not record.body.startswith("#") or "\n" in record.body.strip()


def _substance(record: Record) -> float:
    """A lesson is as good when it is short. A turn of a conversation seldom is."""
    if record.kind != "event":
        return 0.8 * _says_something(record)
    words = len(record.body[:1000].split())
    return min(math.log1p(words) / 4, 1) * (0.75 if record.body.rstrip().endswith("?") else 1)
