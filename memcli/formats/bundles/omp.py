"""Open Memory Protocol 2.0: a zip file with one JSON file for each memory."""

import uuid

from memcli.errors import BadInput, notice
from memcli.formats.bundles import envelope, model
from memcli.formats.bundles.envelope import Item, foreign_id, without
from memcli.formats.bundles.model import MANIFEST, BundleFormat, Contents, Files, text_of, whole_second
from memcli.record.model import Json, Record
from memcli.record.names import digest
from memcli.record.times import timestamp

_NAME = "omp"
_SHARED_KINDS = ("preference", "fact", "decision", "entity")
_WAS_ACTIVE = "agent-memory-active"  # tells another system's change of `active` from what we wrote


def _read(files: Files, manifest: Json, contents: Contents) -> None:
    model.require_major(manifest.get("omp_version"), "2")
    # The protocol does not say what the checksum covers, so only ours can be checked.
    if manifest.get("source_platform") != model.GENERATOR:
        contents.problems.append(notice(MANIFEST, "another system's checksum cannot be verified"))
    elif manifest.get("checksum") != _checksum(files):
        raise BadInput(f"its files do not match the checksum in {MANIFEST}")
    paths = sorted(path for path in files if path.startswith("memories/") and path.endswith(".json"))
    for path in paths:
        with contents.item(path):
            row = model.load_object(files[path])
            envelope.add(contents, _item(row), row.get("extensions"))
    contents.leave_out(files.keys() - {MANIFEST, *paths})


def _checksum(files: Files) -> str:
    listing = "".join(f"{digest(files[path])}  {path}\n" for path in sorted(files) if path != MANIFEST)
    return f"sha256:{digest(listing)}"


def _item(row: Json) -> Item:
    kind, extensions = row.get("record_type"), row.get("extensions")
    left_inactive = isinstance(extensions, dict) and extensions.get(_WAS_ACTIVE) is False
    return Item(
        _NAME,
        foreign_id(_NAME, text_of(row, "id")),
        str(kind) if kind in _SHARED_KINDS else "rule" if kind == "instruction" else "note",
        text_of(row, "content"),
        without(row, "content"),
        tags=row.get("tags"),
        times={name: row.get(name) for name in ("created_at", "updated_at")},
        expires_at=row.get("expires_at"),
        supersedes=foreign_id(_NAME, text_of(row, "supersedes")) if row.get("supersedes") else None,
        is_retired=row.get("active") is False and not left_inactive,
    )


def _write(records: list[Record], _: list[str]) -> Files:
    superseded = {old for record in records for old in record.retires}
    rows = (_memory(record, record.id in superseded) for record in records)
    files = {f"memories/{row['id']}.json": model.compact(row) for row in rows}
    manifest = {
        "omp_version": "2.0",
        "export_timestamp": model.last_written(records),
        "source_platform": model.GENERATOR,
        "counts": {"conversations": 0, "messages": 0, "memories": len(files)},
        "checksum": _checksum(files),
    }
    return files | {"conversations/": b"", MANIFEST: model.compact(manifest)}


def _uuid(record_id: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"agent-memory:{record_id}"))


def _memory(record: Record, is_superseded: bool) -> Json:
    kind, expiry = record.kind, record.lifecycle.expires_at
    active = not (is_superseded or record.attributes.get("mem.archived"))
    return {
        "id": _uuid(record.id),
        "record_type": kind if kind in _SHARED_KINDS else "instruction" if kind == "rule" else "custom",
        "content": record.body,
        "created_at": whole_second(record.created),
        "updated_at": whole_second(record.written),
        **({"expires_at": whole_second(timestamp(expiry))} if expiry else {}),
        **({"supersedes": _uuid(record.retires[0])} if record.retires else {}),
        "platform": model.GENERATOR,
        "tags": record.strings("mem.tags"),
        "active": active,
        "extensions": {**envelope.seal(record), _WAS_ACTIVE: active},
    }


FORMAT = BundleFormat(_NAME, lambda manifest: "omp_version" in manifest, _read, _write, "memories.omp.zip")
