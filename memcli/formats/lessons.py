"""A lesson file's text to records, and back byte for byte."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memcli.errors import BadInput
from memcli.formats import lesson_fields, lesson_journals, line_endings, markdown
from memcli.formats.documents import IMPORTER, derived_id
from memcli.formats.lesson_files import LESSONS, place_of
from memcli.formats.model import in_file_order, present
from memcli.record.model import Address, Json, Record
from memcli.record.names import slug

# With these a file can be made again from its records alone.
AROUND = BEFORE, AFTER, SPELLING = "mem.raw.before", "mem.raw.after", "mem.raw.spelling"


class Lesson(NamedTuple):
    line: int  # from 1
    record: Record


def read(path: str, text: str, spelling: Json, address: Address, outside: str = "") -> list[Lesson]:
    """A key is the file's path, with `#` and a name for one entry of several, so it says where to look."""
    if "\0" in text:
        raise BadInput("this is a binary file, not text")
    lines = text.split("\n")
    parts = list(_note(path, text) if _is_note(path, text) else _entries(text))
    lessons, done = [], 0
    for position, (start, end, anchor, attributes) in enumerate(parts, 1):
        body = "\n".join(lines[start:end]) + "\n" * (end < len(lines))
        attributes |= {
            "mem.origin": LESSONS,
            "mem.outside": outside,
            "mem.thread": path,
            "mem.position": position if anchor else None,
            BEFORE: "".join(f"{line}\n" for line in lines[done:start]),
            AFTER: "\n".join(lines[end:]) if position == len(parts) else "",
            SPELLING: spelling if position == 1 else None,
        }
        record = Record(
            id=derived_id(address.value, outside, path, LESSONS, anchor),
            address=address,
            key=f"{path}#{anchor}" if anchor else path,
            kind="lesson",
            written_by=IMPORTER,
            attributes=present(attributes),
            body=body,
        )
        lessons.append(Lesson(start + 1, record))
        done = end
    return lessons


def write(records: list[Record]) -> bytes:
    """The file that these lessons came from."""
    records = in_file_order(records)
    text = "".join(record.text(BEFORE) + record.body + record.text(AFTER) for record in records)
    return line_endings.to_bytes(text, records[0].attributes.get(SPELLING, {}))


def as_journal(records: list[Record]) -> bytes:
    """For memories that came from no lesson file."""
    entries = []
    for record in sorted(
        records, key=lambda one: (one.created, one.text("mem.thread"), one.position, one.key)
    ):
        title = [record.text("mem.created_at")[:10], markdown.one_line(record.title or record.key)]
        body = markdown.closed(line_endings.with_lf(record.body)).strip("\n")
        heading = markdown.opening_heading(body)
        if record.symptoms:  # under a heading that reading the file takes them from
            marks = "#" * min((heading.level if heading else 2) + 1, 6)
            listed = "\n".join(f"- {markdown.one_line(symptom)}" for symptom in record.symptoms)
            body += f"\n\n{marks} Symptoms\n\n{listed}"
        entries.append(body if heading else f"## {' - '.join(filter(None, title))}\n\n{body}")
    return ("\n\n".join(entries) + "\n").encode()


def _is_note(path: str, text: str) -> bool:
    if place := place_of(path):
        return place.holds != "journals"
    return bool(markdown.front_matter(text))


def _note(path: str, text: str) -> Iterator[tuple[int, int, str, Json]]:
    header = markdown.front_matter(text)
    body = text[len(header) :].lstrip("\n")
    if body.strip():
        start = text.count("\n", 0, len(text) - len(body))
        yield start, text.count("\n") + 1, "", lesson_fields.of_note(header, body, path)


def _entries(text: str) -> Iterator[tuple[int, int, str, Json]]:
    lines, seen = text.split("\n"), Counter[str]()
    for span in lesson_journals.entries(text):
        attributes = lesson_fields.of_entry(span, "\n".join(lines[span.start : span.end]))
        given = lesson_journals.ENTRY_ID.match(span.heading)
        name = anchor = given[1] if given else slug(attributes.get("mem.title", "")) or "entry"
        while seen[anchor]:
            seen[name] += 1
            anchor = f"{name}-{seen[name]}"
        seen[anchor] += 1
        yield span.start, span.end, anchor, attributes
