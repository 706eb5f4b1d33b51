"""An agent file's bytes to records, and back."""

import json
import re
import uuid
from collections import Counter
from dataclasses import replace

from memcli.errors import BadInput, Problem
from memcli.formats import line_endings
from memcli.formats.model import Document, Source, Unit, present
from memcli.formats.registry import shape_of
from memcli.formats.shapes.note import Note
from memcli.record import limits
from memcli.record.model import Address, Json, Record, Writer
from memcli.record.names import digest, slug

# An imported record names no person, time or commit, so that two branches write the same bytes.
IMPORTER = Writer("service", "import")
_ID_NAMESPACE = uuid.UUID("6f1d1c0e-5a0b-4f43-9a56-0d7c3e8b2a91")


def read_document(source: Source, data: bytes, address: Address) -> tuple[Document, list[Problem]]:
    return read_text(source, *line_endings.to_text(data), address)


def read_text(source: Source, text: str, spelling: Json, address: Address) -> tuple[Document, list[Problem]]:
    if "\0" in text:
        raise BadInput("this is a binary file, not text")
    shape = shape_of(source)
    parsed = shape.read(text, source.path)
    source = replace(source, link="", spelling={**spelling, **parsed.spelling})
    occurrences: Counter[object] = Counter()
    records = []
    for position, unit in enumerate(parsed.units, 1):
        if len(unit.body.encode()) + len(json.dumps(unit.attributes)) * 2 > limits.RECORD_BYTES - limits.MIB:
            raise BadInput(
                f"a part of it is too large for a record of {limits.RECORD_BYTES // limits.MIB} MiB"
            )
        key = _key(source, unit)
        occurrences.update([unit.name, key])
        home = {"mem.origin": source.format, "mem.outside": source.outside, "mem.thread": source.path}
        place = {} if isinstance(shape, Note) else {"mem.position": position}
        records.append(
            Record(
                id=derived_id(_repo_of(address), *source.identity, *unit.name, occurrences[unit.name]),
                address=address,
                key=key if occurrences[key] == 1 else f"{key}-{occurrences[key]}",
                kind=unit.kind,
                written_by=IMPORTER,
                content_type=unit.content_type,
                attributes={**present(home), **place, **unit.attributes},
                body=unit.body,
            )
        )
    return Document(source, records), list(parsed.problems)


def write_document(document: Document) -> bytes:
    source = document.source
    return line_endings.to_bytes(
        shape_of(source).render(document.records, source.spelling, source.path), source.spelling
    )


def _repo_of(address: Address) -> str | None:
    """Without the id that a private address may end in, so that a rule has one id whichever store holds it."""
    return address.value and re.sub(r"@[0-9a-f]{10}$", "", address.value)


def derived_id(*parts: object) -> str:
    return str(uuid.uuid5(_ID_NAMESPACE, json.dumps(parts)))


def fingerprint(record: Record, holds: tuple[str, ...]) -> str:
    """A digest of what a file says of a record, whatever its spelling."""
    held = {name: record.attributes.get(name) for name in holds}
    if "mem.links" in held:
        held["mem.links"] = [(link["to"], link.get("type", "")) for link in record.links]
    if "mem.paths" in held:
        held["mem.paths"] = record.paths
    return digest(json.dumps([line_endings.with_lf(record.body).rstrip("\n"), present(held)]), 12)


def _key(source: Source, unit: Unit) -> str:
    steps = re.sub(r"(?<=[^/])(\.instructions)?\.\w+$", "", source.path).split("/")
    folder = "/".join(filter(None, map(slug, steps)))[-200:] or "file"
    return f"{folder}/{slug(unit.name[-1]) or 'section'}" if unit.name else folder
