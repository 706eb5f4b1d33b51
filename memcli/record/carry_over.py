"""What carries over from a record that is replaced or merged. Every way of doing so asks here."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from memcli.record.model import Json, Record

# These say when a lesson applies, in whatever words and wherever it is kept.
CUES = ("mem.tags", "mem.symptoms")
CARRIED = (*CUES, "mem.paths", "mem.pinned")


def carried_over(records: Sequence[Record], names: Collection[str] = CARRIED) -> Json:
    """The attributes of one record that stands for all of these: each one's cues and paths, and any pin."""

    def united(name: str) -> list[str]:
        return list(dict.fromkeys(text for record in records for text in record.strings(name)))

    found: Json = {name: united(name) for name in CUES}
    # A record with no paths applies everywhere, which no list of paths can say.
    found["mem.paths"] = all(record.paths for record in records) and united("mem.paths")
    found["mem.pinned"] = any(record.pinned for record in records)
    return {name: value for name, value in found.items() if value and name in names}


def as_heir(record: Record, others: Sequence[Record], names: Collection[str] = CARRIED) -> Record:
    """The record, with what carries over from the others. What gains nothing keeps its spelling."""
    own, carried = carried_over([record], names), carried_over([record, *others], names)
    return record.with_attributes({name: value for name, value in carried.items() if value != own.get(name)})


def lacking_symptoms(record: Record, other: Record) -> list[str]:
    """The symptoms of `other` that `record` does not have."""
    return [symptom for symptom in other.symptoms if symptom not in record.symptoms]


def only_gains(old: Record, new: Record) -> bool:
    """Whether `new` is `old` with more cues or paths, and with no other change."""

    def settled(record: Record) -> Record:
        unordered: Json = {name: sorted(set(record.strings(name))) for name in names}
        return replace(record.with_attributes(unordered | {"mem.updated_at": None}), version=None)

    names = (*CUES, "mem.paths")
    return settled(old) != settled(new) == settled(as_heir(old, [new], names))
