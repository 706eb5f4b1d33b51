"""COGX 0.2, Cognee's exchange format: a folder of JSON lines by kind."""

from memcli.errors import BadInput
from memcli.formats.bundles import envelope, model
from memcli.formats.bundles.envelope import Item, foreign_id, without
from memcli.formats.bundles.model import MANIFEST, BundleFormat, Contents, Files, text_of, whole_second
from memcli.record.model import Json, Record, as_list
from memcli.record.names import digest

_NAME = "cogx"
# By file: our kind, and the field that holds the text. Entities precede the facts that name them.
_STREAMS = {
    "memories.jsonl": ("note", "content"),
    "memory_blocks.jsonl": ("note", "value"),
    "documents.jsonl": ("note", "content"),
    "episodes.jsonl": ("note", "turns"),
    "entities.jsonl": ("entity", "description"),
    "facts.jsonl": ("fact", "fact_text"),
}


def _read(files: Files, manifest: Json, contents: Contents) -> None:
    model.require_major(manifest.get("cogx_version"), "0")
    names: dict[str, str] = {}
    for path in _STREAMS:
        for number, line in model.lines_of(files.get(path, b"")):
            is_intact = True
            with contents.item(path, number):
                row = model.load_object(line)
                if is_intact := _is_intact(row, line):
                    envelope.add(contents, _item(path, row, names), row.get("metadata"))
                    if path == "entities.jsonl":
                        names[row["external_id"]] = str(row.get("name"))
            if not is_intact:
                raise BadInput(f"line {number} of {path} does not match its checksum")
    contents.leave_out(files.keys() - {MANIFEST, *_STREAMS})


def _is_intact(row: Json, line: bytes) -> bool:
    if not (stated := row.get("checksum")):
        return True
    # The line's own spelling counts too, since writers spell some numbers differently.
    spelled = line.replace(b'"checksum":' + model.compact(stated) + b",", b"", 1)
    return stated in (_checksum(spelled), _checksum(model.compact(without(row, "checksum"))))


def _checksum(data: str | bytes) -> str:
    return f"sha256:{digest(data)}"


def _body(source: str, row: Json, names: dict[str, str]) -> str:
    if source == "turns":
        turns = as_list(row.get(source))
        if not all(isinstance(turn, dict) for turn in turns):
            raise BadInput("a turn is not a JSON object")
        return "\n\n".join(f"{text_of(turn, 'role')}: {text_of(turn, 'content')}" for turn in turns)
    if source == "description" and not row.get(source):
        return text_of(row, "name")
    if source == "fact_text" and not row.get(source):
        start, end = (names.get(ref := text_of(row, name), ref) for name in ("subject_ref", "object_ref"))
        return f"{start} {text_of(row, 'predicate')} {end}"
    return text_of(row, source)


def _item(path: str, row: Json, names: dict[str, str]) -> Item:
    kind, source = _STREAMS[path]
    return Item(
        _NAME,
        foreign_id(_NAME, path, str(row.get("external_system", "unknown")), text_of(row, "external_id")),
        kind,
        _body(source, row, names),
        without(row, source, "checksum", "content_hash"),
        title=row.get("title") or row.get("name") or row.get("label"),
        tags=as_list(row.get("tags")) + as_list(row.get("categories")),
        times={
            "created_at": row.get("created_at"),
            "updated_at": row.get("updated_at"),
            "valid_from": row.get("valid_from") or row.get("valid_at"),
            "valid_until": row.get("valid_to") or row.get("invalid_at"),
        },
        is_retired=bool(row.get("invalidated_by")),
    )


def _write(records: list[Record], _: list[str]) -> Files:
    manifest = {
        "cogx_version": "0.2",
        "source_system": model.GENERATOR,
        "exported_at": model.last_written(records),
        "counts": {"memory": len(records)},
    }
    return {"memories.jsonl": b"".join(map(_line, records)), MANIFEST: model.compact(manifest)}


def _line(record: Record) -> bytes:
    # Cognee checks the sum against its own spelling of the row: this order, with the empty defaults.
    times = {"created_at": whole_second(record.created), "updated_at": whole_second(record.written)}
    head = {
        "external_system": model.GENERATOR,
        "external_id": record.id,
        "scope": {},
        **(times if record.created else {}),
        "metadata": envelope.seal(record),
        "content_type": record.content_type,
        "content_hash": _checksum(record.body),
    }
    tail = {
        "tags": record.strings("mem.tags"),
        "contributors": [],
        "subject": [],
        "evidence": [],
        "kind": "memory",
        "content": record.body,
        "categories": [],
    }
    return model.compact({**head, "checksum": _checksum(model.compact({**head, **tail})), **tail}) + b"\n"


FORMAT = BundleFormat(_NAME, lambda manifest: "cogx_version" in manifest, _read, _write)
