"""The side file of `--lossless`: all that a conversion drops, but no second copy of the text.

Each original body is stored as references to lines of the converted files, with a digest of each such
line. So the way back gives the original bytes, and an edit of the converted files comes along.
"""

import json
from collections.abc import Callable
from dataclasses import asdict
from itertools import accumulate
from typing import Any, NamedTuple

from memcli.errors import BadInput
from memcli.formats import line_endings, markdown
from memcli.formats.compose import Output
from memcli.formats.documents import read_document
from memcli.formats.line_diff import common_lines, stretches
from memcli.formats.model import Document, Source, home_of, present
from memcli.formats.registry import shape_of
from memcli.formats.shapes.graph import Graph
from memcli.formats.shapes.note import Note
from memcli.formats.shapes.observations import observations_of
from memcli.formats.source_json import source_from_json
from memcli.record.model import Address, Json, Record
from memcli.record.names import digest
from memcli.record.validate import from_json, load_json

_VERSION = 1
_NOWHERE = Address("repo", "")
Place = tuple[str, str | None]  # a file and, in a graph, an entity


class Carrier(NamedTuple):
    """A converted file or entity, as its own format reads it."""

    lines: list[str]
    says: Json


class Restored(NamedTuple):
    documents: list[Document]
    written: list[Record]
    consumed: set[Place]
    added: dict[str, str]  # by path: new text in the converted files that belongs to no original


def file_name(format_name: str) -> str:
    return f".mem-envelope.{format_name}.json"


def seal(
    documents: list[Document], written: list[Record], converted: Output, final: dict[str, bytes]
) -> bytes:
    """`converted` is the conversion alone, and `final` its files as written, perhaps among other text."""
    placed: dict[Place, list[Record]] = {(path, None): [] for path in converted.files}
    originals = {record.id: record for record in [*(r for doc in documents for r in doc.records), *written]}
    for placement in converted.placements:
        placed.setdefault((placement.path, placement.entity), []).append(originals[placement.record.id])
    generated, actual = (
        {path: _carriers(converted.documents[path].source, files.get(path)) for path in converted.files}
        for files in (converted.files, final)
    )
    places: list[Json] = []
    bodies: dict[str, Json] = {}
    for (path, entity), records in placed.items():
        if path in generated and entity in generated[path] and entity in actual[path]:
            ours, all_ = generated[path][entity], actual[path][entity]
            text = [ours.lines[at] for at, _ in common_lines(ours.lines, all_.lines)]
            for record, pieces in zip(records, _pieces(records, text), strict=True):
                bodies[record.id] = {"in": len(places), "pieces": pieces}
            format_name = converted.documents[path].source.format
            digests = " ".join(map(_digest, text))
            places.append(
                {"path": path, "format": format_name, "entity": entity, "says": all_.says, "lines": digests}
            )
    envelope = {
        "envelope": _VERSION,
        "sources": [present(asdict(document.source)) for document in documents],
        "places": places,
        "records": [
            {**record.to_json(), "body": bodies.get(record.id, record.body)} for record in originals.values()
        ],
    }
    return json.dumps(envelope, separators=(",", ":")).encode() + b"\n"


def sealed_paths(data: bytes) -> set[str]:
    try:
        return {source["path"] for source in load_json(line_endings.to_text(data)[0])["sources"]}
    except (BadInput, LookupError, TypeError):
        return {""}


def unseal(data: bytes, read: Callable[[str], bytes | None]) -> Restored:
    """The originals. `read` gives a converted file's bytes, or None if it is gone."""
    try:
        envelope = load_json(line_endings.to_text(data)[0])
        if envelope["envelope"] != _VERSION:
            raise BadInput("this envelope was written by a newer mem", "Upgrade mem.")
        return _unseal(envelope, read)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise error if isinstance(error, BadInput) else BadInput("this envelope is damaged") from None


def _digest(line: str) -> str:
    return digest(line, 7) if line else "-"


def _carriers(source: Source, data: bytes | None) -> dict[str | None, Carrier]:
    if data is None:
        return {}
    shape, text = shape_of(source), line_endings.to_text(data)[0]
    if not isinstance(shape, Graph | Note):
        return {None: Carrier(text.split("\n"), {})}
    found: dict[str | None, Carrier] = {}
    for record in read_document(source, data, _NOWHERE)[0].records:
        says = {name: record.attributes.get(name) for name in shape.holds if name != "mem.title"}
        if isinstance(shape, Note):
            return {None: Carrier(record.body.split("\n"), present(says))}
        says["mem.links"] = [{"to": link["to"], "type": link.get("type", "")} for link in record.links]
        found.setdefault(
            record.title, Carrier("\n\n".join(observations_of(record.body)).split("\n"), present(says))
        )
    return found


def _pieces(records: list[Record], text: list[str]) -> list[list[Any]]:
    """Each body as pieces: `[start, stop]` of `text`, or `[start, stop, line]` where the line was respelled."""
    bodies = [record.body.split("\n") for record in records]
    original = [line for body in bodies for line in body]
    ends = list(accumulate(map(len, bodies)))
    pieces: list[list[Any]] = [[] for _ in records]
    owner = 0
    for same, old, new in stretches(original, text):
        for step, at in enumerate(old):
            owner += at >= ends[owner]
            own = pieces[owner]
            start, size = (new[step], 1) if len(old) == len(new) else (new.start, 0)
            if not same:
                own.append([start, start + size, original[at]])
            elif own and len(own[-1]) == 2 and own[-1][1] == start:
                own[-1][1] += 1
            else:
                own.append([start, start + 1])
    return pieces


class _Edits:
    """What each sealed line of one carrier has become."""

    def __init__(self, digests: list[str], text: list[str], owned: set[int]) -> None:
        self.unchanged: set[int] = set()
        self.now: dict[int, list[str]] = {}
        self.before: dict[int, list[str]] = {}
        self.after: dict[int, list[str]] = {}
        self.added: list[str] = []
        previous: int | None = None
        for same, old, new in stretches(digests, [_digest(line) for line in text]):
            typed, mine = [text[at] for at in new], [at for at in old if at in owned]
            if same:
                self.unchanged.add(old[0])
                self.now[old[0]] = typed
            elif mine and len(mine) == len(typed):
                self.now |= {at: [line] for at, line in zip(mine, typed, strict=True)}
            elif mine:
                self.now[mine[0]] = typed
            elif previous is not None and (
                previous == old.start - 1 or not markdown.opening_heading("\n".join(typed))
            ):
                self.after.setdefault(previous, []).extend(typed)
            elif owned and previous is None and not markdown.opening_heading("\n".join(typed)):
                self.before.setdefault(min(owned), []).extend(typed)
            else:
                self.added += typed
            previous = mine[-1] if mine else previous

    def body(self, pieces: list[list[Any]]) -> str | None:
        """None if all of its text was deleted."""
        text: list[str] = []
        for start, stop, *literal in pieces:
            text += literal if start == stop else []
            for at in range(start, stop):
                current = literal if literal and at in self.unchanged else self.now.get(at, [])
                text += [*self.before.get(at, []), *current, *self.after.get(at, [])]
        touched = any(at not in self.unchanged for start, stop, *_ in pieces for at in range(start, stop))
        return None if touched and not any(line.strip() for line in text) else "\n".join(text)


def _unseal(envelope: Json, read: Callable[[str], bytes | None]) -> Restored:
    places = envelope["places"]
    sources = {
        place["path"]: source_from_json({"format": place["format"], "path": place["path"]})
        for place in places
    }
    files = {path: _carriers(source, read(path)) for path, source in sources.items()}
    carriers = [files[place["path"]].get(place["entity"]) for place in places]
    owned: list[set[int]] = [set() for _ in places]
    sizes = [place["lines"].count(" ") + 1 for place in places]
    for held in (fields["body"] for fields in envelope["records"] if isinstance(fields["body"], dict)):
        mine = owned[held["in"]]
        for start, stop, *_ in held["pieces"]:
            if not 0 <= start <= stop <= sizes[held["in"]] or not mine.isdisjoint(range(start, stop)):
                raise IndexError
            mine.update(range(start, stop))
    edits = [
        carrier and _Edits(place["lines"].split(), carrier.lines, mine)
        for place, carrier, mine in zip(places, carriers, owned, strict=True)
    ]
    documents = {source.identity: Document(source) for source in map(source_from_json, envelope["sources"])}
    written: list[Record] = []
    for fields in envelope["records"]:
        body: Any = fields["body"]
        changed = {}
        if isinstance(fields["body"], dict):
            at = body["in"]
            carrier, edit, said = carriers[at], edits[at], places[at]["says"]
            if not carrier or not edit or (body := edit.body(body["pieces"])) is None:
                continue
            names = (name for name in {**said, **carrier.says} if said.get(name) != carrier.says.get(name))
            changed = {name: carrier.says.get(name) for name in names}
        record = from_json({**fields, "body": body}).with_attributes(changed)
        home = home_of(record)
        (documents[home].records if home in documents else written).append(record)
    added = {
        place["path"]: "\n".join(edit.added)
        for place, edit in zip(places, edits, strict=True)
        if edit and "".join(edit.added).strip()
    }
    kept = [
        doc for doc in documents.values() if doc.records or doc.source.link or "empty" in doc.source.spelling
    ]
    return Restored(kept, written, {(place["path"], place["entity"]) for place in places}, added)
