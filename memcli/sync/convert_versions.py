"""Which converted record is another version of one that the destination has, without comparing every pair."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import islice

from memcli.formats.matching import likeness, text_below_heading, words_of
from memcli.record.model import Record

_LIKENESS_OF_AN_EARLIER_COPY = 0.5
_FEW = 8


class Missing:
    """The converted records that a file lacks, by their place among them."""

    def __init__(self, records: list[Record]) -> None:
        self.records = dict(enumerate(records))
        self._by_title: dict[str, dict[int, None]] = defaultdict(dict)
        self._by_word: dict[tuple[str, str], dict[int, None]] = defaultdict(dict)
        for place, record in self.records.items():
            for group in self._groups_of(record):
                group[place] = None

    def remove(self, place: int) -> None:
        for group in self._groups_of(self.records.pop(place)):
            del group[place]

    def version_of(self, old: Record) -> int | None:
        """The one for which an earlier conversion wrote `old`, or whose name its file has."""
        if "mem.position" not in old.attributes:
            return next(iter(self.records), None)
        return next((place for place in self._likely(old) if _is_alike(old, self.records[place])), None)

    def _groups_of(self, record: Record) -> list[dict[int, None]]:
        return [
            self._by_title[record.title],
            *(self._by_word[record.title, word] for word in words_of(record)),
        ]

    def _likely(self, old: Record) -> list[int]:
        """A few with its title: first those that share most of its rarer words."""
        titled, *by_word = self._groups_of(old)
        rarity = dict.fromkeys(islice(titled, _FEW), 0.0)
        for group in by_word:
            for place in islice(group, _FEW):
                rarity[place] = rarity.get(place, 0) + 1 / len(group)
        return sorted(rarity, key=lambda place: (-round(rarity[place], 9), place))[:_FEW]


def _is_alike(old: Record, new: Record) -> bool:
    if old.kind == "entity" or likeness(old, new) >= _LIKENESS_OF_AN_EARLIER_COPY:
        return True
    # A short text shares few words with its own next version, but most of its letters.
    letters = SequenceMatcher(
        None, text_below_heading(old)[:300], text_below_heading(new)[:300], autojunk=False
    )
    return letters.ratio() - 0.2 >= _LIKENESS_OF_AN_EARLIER_COPY
