"""`mem import --dedup`: records that several writers made at once, each unaware of the others."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from memcli.record.carry_over import as_heir
from memcli.record.kinds import appends
from memcli.record.model import Record, as_list, corrected
from memcli.store.lookup import numbered


class Deduper:
    def __init__(self, records: dict[str, Record], retirement: Callable[[str], str | None]) -> None:
        self._records, self._retirement = records, retirement
        self._by_text: dict[tuple[str | None, ...], list[Record]] = defaultdict(list)
        self._by_key: dict[tuple[str, str], list[Record]] = defaultdict(list)
        self._untried: dict[tuple[str, str], Iterator[str]] = {}
        self._superseded: set[str] = set()
        for record in records.values():
            self._note(record)

    def settled(self, record: Record) -> Record:
        """What to store: the record that says this already, or else this one under a key of its own."""
        if appends(record.kind):
            return record
        if known := self._records.get(record.id):
            # An earlier import may have given it another key.
            return known if replace(record, key=known.key) == known else record
        retires = {id_ for id_ in as_list(record.supersedes) if self._is_live(id_)}
        for duplicate in self._by_text[_claim(record)]:
            # An archived duplicate counts: the team has seen this lesson, and has put it away.
            if not retires and (self._is_live(duplicate.id) or self._retirement(duplicate.id) == "archived"):
                stored = self._records[duplicate.id]  # with what earlier repeats gave it
                heir = as_heir(stored, [record])
                return stored if heir == stored else corrected(stored, heir)
        # A key that was taken stays taken, unless this record retires its holder.
        keys = numbered(record.key)
        keys = keys if retires else self._untried.setdefault((record.address.level, record.key), keys)
        record = replace(record, key=next(key for key in keys if self._holders(record, key) <= retires))
        self._note(record)
        return record

    def _note(self, record: Record) -> None:
        self._by_text[_claim(record)].append(record)
        self._by_key[record.address.level, record.key].append(record)
        self._superseded.update(as_list(record.supersedes))

    def _holders(self, record: Record, key: str) -> set[str]:
        return {rival.id for rival in self._by_key[record.address.level, key] if self._is_live(rival.id)}

    def _is_live(self, record_id: str) -> bool:
        is_retired = record_id in self._superseded or self._retirement(record_id)
        return record_id in self._records and not is_retired


def _claim(record: Record) -> tuple[str | None, ...]:
    address = record.address
    return record.kind, address.level, address.value, " ".join(record.body.split()), *sorted(record.paths)
