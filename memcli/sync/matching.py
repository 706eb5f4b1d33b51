"""Which stored record each part of an edited file is."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from memcli.formats.contained_text import content_lines
from memcli.formats.documents import fingerprint
from memcli.formats.layout import scope_line
from memcli.formats.model import home_of
from memcli.formats.registry import FORMATS
from memcli.record.model import Record

BASE = "mem.base"  # the fingerprint that a record and its file last agreed on
COPY = "mem.copy"  # the fingerprint of a part that `mem export` itself put in the file
_LEAST_LIKENESS = 0.5
_MOST_COMPARISONS = 250_000

Sign = Callable[[Record], Hashable]


def holds_of(record: Record) -> tuple[str, ...]:
    format_ = FORMATS.get(record.text("mem.origin"))
    return format_.shape_of(record.text("mem.thread")).holds if format_ else ()


def print_of(record: Record) -> str:
    return fingerprint(record, holds_of(record))


def is_copy(record: Record) -> bool:
    """True until someone edits the copy, which makes it a memory of its own."""
    return COPY in record.attributes and record.attributes[COPY] == print_of(record)


def text_below_heading(record: Record) -> str:
    lines = content_lines(record.body)
    return "\n".join(
        lines[1:] if lines and record.title and lines[0] in content_lines(record.title) else lines
    )


def match(
    found: list[Record], standing: list[Record], departed: list[Record], written: Sequence[Record] = ()
) -> dict[str, Record]:
    """For the id of each found record, the stored one that it is.

    `standing` records were in their files when last seen, and may have been renamed, edited or moved.
    `departed` ones had left, and come back only unchanged. `written` ones count only with the very same text.
    """
    pairs: dict[str, Record] = {}

    def unpaired(stored: list[Record]) -> list[Record]:
        used = {record.id for record in pairs.values()}
        return [record for record in stored if record.id not in used]

    def pair_by(
        stored: list[Record], sign: Sign, stored_sign: Sign | None = None, *, moved: bool = False
    ) -> None:
        waiting: dict[Hashable, deque[Record]] = {}
        rest = [record for record in found if record.id not in pairs]
        for record in unpaired(stored) if rest else []:
            waiting.setdefault((moved or home_of(record), (stored_sign or sign)(record)), deque()).append(
                record
            )
        for record in rest if waiting else []:
            if (value := sign(record)) and (queue := waiting.get((moved or home_of(record), value))):
                pairs[record.id] = queue.popleft()

    def base(record: Record) -> str:
        return record.text(BASE)

    def name(record: Record) -> Hashable:
        return ("title", record.title) if "mem.position" in record.attributes else "the whole file"

    pair_by(standing, lambda new: (new.id, print_of(new)), lambda old: (old.id, base(old)))
    pair_by(standing, print_of, base)
    pair_by(standing, print_of)
    pair_by(standing, print_of, base, moved=True)
    pair_by(standing, text_below_heading)
    pair_by(standing, lambda record: (record.id, name(record)))
    pair_by(standing, name)
    pair_by(standing, text_below_heading, moved=True)
    pair_by(departed, print_of, base)
    pair_by(
        list(written),
        lambda new: COPY not in new.attributes and text_below_heading(new),
        text_below_heading,
        moved=True,
    )
    scoped = [record for record in written if record.paths]
    pair_by(
        scoped, lambda new: COPY not in new.attributes and text_below_heading(new), _as_in_a_block, moved=True
    )
    pairs |= _most_alike([record for record in found if record.id not in pairs], unpaired(standing))
    return pairs


def _as_in_a_block(record: Record) -> str:
    return "\n".join(content_lines(f"{scope_line(record.paths)}\n{record.body}"))


def _most_alike(found: list[Record], stored: list[Record]) -> dict[str, Record]:
    if len(found) * len(stored) > _MOST_COMPARISONS:
        return {}
    old_words = [(old, _words(old)) for old in stored]
    scored = [
        (len(words & others) / len(words | others), new.id, old.id, old)
        for new in found
        if (words := _words(new))
        for old, others in old_words
    ]
    return dict(_each_once(sorted(scored, key=lambda item: (-item[0], item[1], item[2]))))


def _each_once(scored: list[tuple[float, str, str, Record]]) -> Iterable[tuple[str, Record]]:
    new_ids, old_ids = set(), set()
    for likeness, new_id, old_id, old in scored:
        if likeness >= _LEAST_LIKENESS and new_id not in new_ids and old_id not in old_ids:
            new_ids.add(new_id)
            old_ids.add(old_id)
            yield new_id, old


def likeness(one: Record, other: Record) -> float:
    words, others = _words(one), _words(other)
    return len(words & others) / (len(words | others) or 1)


def _words(record: Record) -> set[str]:
    return set(re.findall(r"\w+", text_below_heading(record).lower()))
