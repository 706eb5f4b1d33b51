"""The words of a query, and the units that hold them, in several indexes as if they were one."""

import json
import math
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memcli.store.index import analysis, postings, terms
from memcli.store.index.database import Index
from memcli.store.index.rows import IN_LIST

Place = tuple[int, int]  # which index, and the record's row there
_MOST_WORDS = 32  # of a long query, the rarest
_WORDS_READ = 200
_PART_OF_A_NAME = 0.6  # what each part of `camelCase` counts, beside the whole
_CORRECTED = 0.8
_START_OF_A_STEM = 3


class Unit(NamedTuple):
    which: int
    row: int
    rule: int

    @classmethod
    def at(cls, which: int, number: int) -> "Unit":
        return cls(which, *postings.row_and_rule(number))

    @property
    def number(self) -> int:
        return postings.unit_of(self.row, self.rule)

    @property
    def place(self) -> Place:
        return self.which, self.row


@dataclass(eq=False, repr=False)
class Word:
    text: str
    terms: set[str]
    weight: float = 1.0  # its rarity, once it has been looked up
    holders: int = 0
    corrected_to: str = ""


class Keywords:
    def __init__(self, indexes: Sequence[Index]) -> None:
        self.indexes = indexes
        totals = [terms.totals(index) for index in indexes]
        self.size = sum(units for units, _ in totals)
        self.usual_length = sum(length for _, length in totals) / (self.size or 1) or 1.0

    @cached_property
    def _languages(self) -> set[str]:
        return self._column("SELECT * FROM languages", [])

    def look_up(self, text: str, prefixes: Sequence[str] = (), *, forgiving: bool = True) -> list[Word]:
        found = analysis.tokens(text)
        language = analysis.language_of([part for token in found for part in token.parts])
        stop = analysis.stop_words(language)
        shares: dict[str, float] = {}
        for token in found:
            is_name = len(token.extras) == 1
            shares |= {
                part: max(shares.get(part, 0), _PART_OF_A_NAME if is_name else 1.0) for part in token.parts
            }
            shares |= dict.fromkeys(token.extras if is_name else (), 1.0)
        telling = {word: share for word, share in shares.items() if word not in stop} or shares
        joined = {extra for token in found for extra in token.extras}
        forms = [
            Word(word, self.terms_of(word, language), telling[word]) for word in [*telling][:_WORDS_READ]
        ]
        words = [*{frozenset(word.terms): word for word in reversed(forms)}.values()][::-1]
        words += [
            Word(prefix, self._terms_starting(prefix)) for prefix in map(analysis.name_of, prefixes) if prefix
        ]
        self._count(words)
        rarest = sorted(words, key=lambda word: word.holders or math.inf)[:_MOST_WORDS]
        words = [word for word in words if word in rarest and (word.holders or word.text not in joined)]
        for word in words:
            if forgiving and not word.holders and (near := self._nearest(word.text)):
                word.corrected_to, word.terms = near, self.terms_of(near, language)
                word.weight *= _CORRECTED
                self._count([word])
            word.weight *= self.rarity(word.holders)
        return words

    def rarity(self, holders: int) -> float:
        holders = min(max(holders, 1), max(self.size, 1))
        return math.log(1 + (max(self.size - holders, 0) + 0.5) / (holders + 0.5))

    def terms_of(self, word: str, language: str = analysis.ENGLISH) -> set[str]:
        """A short query does not show its language, so a word is stemmed as the memories that hold it were."""
        known = self._column("SELECT term FROM words WHERE word = ?", [analysis.folded(word)])
        if known and self._languages == {analysis.ENGLISH}:
            return known
        # The other stemmers are slow to load, and of no use if no stored word starts like this one.
        may_be_foreign = not known and self._terms_starting(analysis.folded(word)[:_START_OF_A_STEM])
        languages = {analysis.ENGLISH, *(self._languages if may_be_foreign else {language} & self._languages)}
        return known | {analysis.term(word, one) for one in languages}

    def best_first(self, which: int, words: list[Word], likely_enough: int) -> Iterator[Unit]:
        """Sorting all of a large store is put off until the best ones turn out not to be enough."""
        index, wanted = self.indexes[which], {term for word in words if word.holders for term in word.terms}
        numbers = terms.best_units(index, wanted, likely_enough) if wanted else []
        yield from (Unit.at(which, number) for number in numbers)
        if len(numbers) == likely_enough:
            yield from (
                Unit.at(which, number) for number in terms.best_units(index, wanted, -1)[likely_enough:]
            )

    def columns(self, units: Iterable[Unit]) -> dict[Unit, list[str]]:
        """The terms of each unit's label, text and extras."""
        units, sql = list(units), f"SELECT rowid, label, body, extra FROM postings WHERE rowid {IN_LIST}"
        return {
            Unit.at(which, number): columns
            for which, index in enumerate(self.indexes)
            for number, *columns in index.query(
                sql, [json.dumps([u.number for u in units if u.which == which])]
            )
        }

    def holding(self, phrase: str) -> set[Unit]:
        words = analysis.words(phrase)
        spellings = {
            " ".join(analysis.term(word, language) for word in words) for language in self._languages
        }
        sql = "SELECT rowid FROM postings WHERE postings MATCH ?"
        return {
            Unit.at(which, number)
            for which, index in enumerate(self.indexes if words else ())
            for (number,) in index.query(sql, [terms.any_of(spellings)])
        }

    def holds_literally(self, text: str) -> bool:
        sql = f"SELECT 1 FROM records WHERE row {IN_LIST} AND instr(json, ?) LIMIT 1"
        units = self.holding(text)
        return any(
            index.query(sql, [json.dumps([u.row for u in units if u.which == which]), json.dumps(text)[1:-1]])
            for which, index in enumerate(self.indexes)
        )

    def _count(self, words: list[Word]) -> None:
        for index in self.indexes:
            counts = terms.frequencies(index, {term for word in words for term in word.terms})
            for word in words:
                word.holders += sum(counts.get(term, 0) for term in word.terms)

    def _terms_starting(self, prefix: str) -> set[str]:
        return self._column(
            "SELECT DISTINCT term FROM words WHERE word >= ?1 AND word < ?1 || x'f48fbfbf' LIMIT 50", [prefix]
        )

    def _nearest(self, word: str) -> str | None:
        """The word of the memories that this one is a typo of."""
        word = analysis.folded(word)
        if len(word) < 5 or not word.isalpha():
            return None
        allowed = 1 if len(word) < 8 else 2
        sql = "SELECT word FROM words WHERE word >= ?1 AND word < ?1 || x'f48fbfbf' AND length(word) BETWEEN ?2 AND ?3"
        similar = {
            other
            for start in {word[0], word[1]}
            for other in self._column(sql, [start, len(word) - allowed, len(word) + allowed])
        }
        letters, counts = set(word), Counter(word)
        close = [
            other
            for other in similar
            if len(letters.symmetric_difference(other)) <= 2 * allowed
            and (counts - Counter(other)).total() <= allowed
        ]
        if not close:
            return None
        with warnings.catch_warnings(action="ignore"):
            from whoosh.support.levenshtein import damerau_levenshtein
        distance, nearest = min((damerau_levenshtein(word, other), other) for other in close)
        return nearest if 0 < distance <= allowed else None

    def _column(self, sql: str, parameters: list[object]) -> set[str]:
        return {value for index in self.indexes for (value,) in index.query(sql, parameters)}
