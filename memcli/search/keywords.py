"""The first round by words: BM25 over several indexes, scored as if they were one."""

import json
import math
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from memcli.store.index import analysis
from memcli.store.index.database import IN_LIST, Index

Place = tuple[int, int]  # which index, and the row there
_MOST_WORDS = 24  # of a long query, the rarest
_PART_OF_A_NAME = 0.6  # what each part of `camelCase` counts, beside the whole
_CORRECTED = 0.8
_SATURATED = 2.2  # the most that BM25 gives one term


@dataclass
class Word:
    """A word of the query, and where it stands."""

    text: str
    terms: set[str]
    weight: float = 1.0  # its rarity, once it has been looked up
    scores: dict[Place, float] = field(default_factory=dict)
    corrected_to: str = ""


class Keywords:
    def __init__(self, indexes: Sequence[Index]) -> None:
        self.indexes = indexes
        self._sizes = [index.size() for index in indexes]
        self.size = sum(self._sizes)

    @cached_property
    def _languages(self) -> set[str]:
        return {language for index in self.indexes for (language,) in index.query("SELECT * FROM languages")}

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
        words = [
            Word(word, self.terms_of(word, language), share)
            for word, share in list(telling.items())[: _MOST_WORDS * 4]
        ]
        if len(words) > _MOST_WORDS:
            counts = {word.text: len(self.matching(_any_of(word.terms))) or math.inf for word in words}
            words = sorted(words, key=lambda word: counts[word.text])[:_MOST_WORDS]
        words += [
            Word(prefix, self._terms_starting(prefix)) for prefix in map(analysis.name_of, prefixes) if prefix
        ]
        for word in words:
            share = word.weight
            self._score(word, share)
            if (
                forgiving
                and not word.scores
                and word.text not in joined
                and (near := self._nearest(word.text))
            ):
                word.corrected_to, word.terms = near, self.terms_of(near, language)
                self._score(word, share * _CORRECTED)
        return [word for word in words if word.scores or word.text not in joined]

    def terms_of(self, word: str, language: str = analysis.ENGLISH) -> set[str]:
        """A short query does not show its language, so a word is stemmed as the memories that hold it were."""
        known = self._column("SELECT term FROM words WHERE word = ?", [analysis.folded(word)])
        languages = {analysis.ENGLISH, *({language} & self._languages if known else self._languages)}
        return known | {analysis.term(word, one) for one in languages}

    def holding(self, phrase: str) -> set[Place]:
        words = analysis.words(phrase)
        spellings = {
            " ".join(analysis.term(word, language) for word in words) for language in self._languages
        }
        return self.matching(_any_of(spellings)) if words else set()

    def holds_literally(self, text: str) -> bool:
        sql = f"SELECT 1 FROM records WHERE row {IN_LIST} AND instr(json, ?) LIMIT 1"
        places = self.holding(text)
        return any(
            index.query(sql, [json.dumps([row for at, row in places if at == which]), json.dumps(text)[1:-1]])
            for which, index in enumerate(self.indexes)
        )

    def matching(self, expression: str) -> set[Place]:
        sql = "SELECT rowid FROM postings WHERE postings MATCH ?"
        return {
            (which, row)
            for which, index in enumerate(self.indexes)
            for (row,) in index.query(sql, [expression])
        }

    def _score(self, word: Word, share: float) -> None:
        sql = "SELECT rowid, -bm25(postings, 2.0, 1.0, 1.0) FROM postings WHERE postings MATCH ?"
        for term in word.terms:
            for which, index in enumerate(self.indexes):
                rows = index.query(sql, [_any_of({term})])
                # FTS5 weighs a term by its rarity in one index alone: take that weight out again.
                rarity = (
                    max(math.log((self._sizes[which] - len(rows) + 0.5) / (len(rows) + 0.5)), 1e-6)
                    * _SATURATED
                )
                scores = {(which, row): score / rarity for row, score in rows}
                word.scores = scores | word.scores if word.scores else scores
        found = max(len(word.scores), 1)
        word.weight = share * math.log(1 + (max(self.size - found, 0) + 0.5) / (found + 0.5))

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


def _any_of(terms: set[str]) -> str:
    return " OR ".join(f'"{term}"' for term in sorted(terms)) or '""'
