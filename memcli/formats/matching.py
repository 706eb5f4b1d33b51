"""Which stored record each part of a file is."""

import re
from collections import deque
from collections.abc import Callable, Hashable

from memcli.formats.contained_text import content_lines
from memcli.formats.documents import fingerprint
from memcli.formats.model import home_of
from memcli.formats.registry import FORMATS
from memcli.record.model import Record
from memcli.record.names import digest

BASE = "mem.base"  # the fingerprint of the text as it was read from its file
ANNOTATES = "mem.annotates"  # on a record that has no text of its own: the digest of the rule's
_LEAST_LIKENESS = 0.5
_MOST_COMPARISONS = 250_000


def holds_of(record: Record) -> tuple[str, ...]:
    format_ = FORMATS.get(record.text("mem.origin"))
    return format_.shape_of(record.text("mem.thread")).holds if format_ else ()


def print_of(record: Record) -> str:
    return fingerprint(record, holds_of(record))


def with_base(record: Record) -> Record:
    return record.with_attributes({BASE: print_of(record)})


def is_edited(copy: Record) -> bool:
    """Whether a copy was changed in the store since it was read from its file."""
    return copy.text(BASE) not in ("", print_of(copy))


def text_below_heading(record: Record) -> str:
    lines = content_lines(record.body)
    return "\n".join(
        lines[1:] if lines and record.title and lines[0] in content_lines(record.title) else lines
    )


def text_digest_of(record: Record) -> str:
    """The same under another heading, and empty for a heading alone."""
    text = text_below_heading(record)
    return record.text(ANNOTATES) or (text and digest(text, 12))


def match(found: list[Record], stored: list[Record], movable: Callable[[Record], bool]) -> dict[str, Record]:
    """For the id of each found record, the stored one that it is. A `movable` one may have left its file."""
    pairs: dict[str, Record] = {}

    def unpaired() -> list[Record]:
        used = {record.id for record in pairs.values()}
        return [record for record in stored if record.id not in used]

    def pair_by(sign: Callable[[Record], Hashable], *, moved: bool = False) -> None:
        waiting: dict[Hashable, deque[Record]] = {}
        for record in filter(movable, unpaired()) if moved else unpaired():
            waiting.setdefault((moved or home_of(record), sign(record)), deque()).append(record)
        for record in (record for record in found if waiting and record.id not in pairs):
            if (value := sign(record)) and (queue := waiting.get((moved or home_of(record), value))):
                pairs[record.id] = queue.popleft()

    pair_by(lambda record: (record.id, text_digest_of(record)))
    pair_by(text_digest_of)
    pair_by(lambda record: record.id)
    pair_by(lambda record: record.title if "mem.position" in record.attributes else "the whole file")
    pair_by(text_digest_of, moved=True)
    rest = [record for record in found if record.id not in pairs]
    return pairs | _most_alike(rest, [*filter(movable, unpaired())])


def _most_alike(found: list[Record], stored: list[Record]) -> dict[str, Record]:
    if not stored or len(found) * len(stored) > _MOST_COMPARISONS:
        return {}
    old_words, pairs, used = [(old, words_of(old)) for old in stored], {}, set()
    scored = [
        (len(words & others) / len(words | others), new.id, old.id, old)
        for new in found
        if (words := words_of(new))
        for old, others in old_words
    ]
    for score, new_id, old_id, old in sorted(scored, key=lambda item: (-item[0], item[1], item[2])):
        if score >= _LEAST_LIKENESS and new_id not in pairs and old_id not in used:
            pairs[new_id] = old
            used.add(old_id)
    return pairs


def likeness(one: Record, other: Record) -> float:
    words, others = words_of(one), words_of(other)
    return len(words & others) / (len(words | others) or 1)


def words_of(record: Record) -> set[str]:
    return set(re.findall(r"\w+", text_below_heading(record).lower()))
