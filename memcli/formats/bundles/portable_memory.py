"""Portable Memory 1.1: a folder of JSON lines by kind, with checksums and tombstones."""

from memcli.errors import BadInput
from memcli.formats.bundles import envelope, model
from memcli.formats.bundles.envelope import Item, foreign_id, without
from memcli.formats.bundles.model import MANIFEST, BundleFormat, Contents, Files, text_of, whole_second
from memcli.record.model import Json, Record, as_list
from memcli.record.names import digest, id_as_name
from memcli.record.times import timestamp

_NAME = "portable-memory"
_CHECKSUMS, _SIGNATURE, _TOMBSTONES = "CHECKSUMS", "manifest.sig", "audit/tombstones.jsonl"
# By their kind: ours, and the fields that may hold the text, best first. Entities precede their edges.
_KINDS = {
    "episode": ("note", ("details", "summary")),
    "entity": ("entity", ("summary", "canonicalName")),
    "edge": ("fact", ("edgeType",)),
    "fact": ("fact", ("text",)),
    "core": ("note", ("content",)),
    "preference": ("preference", ("value",)),
    "procedure": ("note", ("name",)),
    "resource": ("note", ("summary", "uri")),
    "chunk": ("note", ("text",)),
    "community": ("note", ("summary", "label")),
}
# By kind: the fields that name what an item cannot exist without, and the kind of that.
_PARENTS = {
    "edge": {"srcEntityID": "entity", "dstEntityID": "entity"},
    "fact": {"episodeID": "episode"},
    "chunk": {"resourceID": "resource"},
}
# The same for all that its text was drawn from.
_DRAWN_FROM = _PARENTS | {
    "edge": _PARENTS["edge"] | {"evidenceEpisodeIDs": "episode"},
    "community": {"memberEntityIDs": "entity"},
}
_NOT_SENSITIVE = ("", "none", "public", "low", "normal")
_DERIVED = {"factIDs": "fact", "edgeIDs": "edge", "entityIDs": "entity", "chunkIDs": "chunk"}


def _read(files: Files, manifest: Json, contents: Contents) -> None:
    model.require_major(manifest.get("format"), "1")
    _verify_signature(files)
    _verify_checksums(files, manifest)
    for _, line in model.lines_of(files.get(_TOMBSTONES, b"")):
        try:
            contents.tombstones |= _targets(model.load_object(line))
        except BadInput as error:  # skipping it could bring deleted text back
            raise BadInput(f"a line of {_TOMBSTONES} is broken: {error}") from None
    names: dict[str, str] = {}
    sensitive: set[str] = set()
    streams = {f"items/{kind}.jsonl": kind for kind in _KINDS}
    for path, kind in streams.items():
        for number, line in model.lines_of(files.get(path, b"")):
            with contents.item(path, number):
                row = model.load_object(line)
                is_sensitive = str(row.get("sensitivity") or "").lower() not in _NOT_SENSITIVE
                if is_sensitive := is_sensitive or bool(sensitive & _named(row, _DRAWN_FROM.get(kind, {}))):
                    sensitive |= _ids(kind, str(row.get("id")))
                if row.get("deletedAt") or contents.tombstones & _named(row, _PARENTS.get(kind, {})):
                    contents.tombstones |= _ids(kind, text_of(row, "id"))
                else:
                    envelope.add(contents, _item(kind, row, names), row.get("metadata"))
                    if is_sensitive:
                        contents.sensitive.add(contents.records[-1].id)
                if kind == "entity" and not contents.tombstones & _ids(kind, text_of(row, "id")):
                    names[row["id"]] = str(row.get("canonicalName") or row["id"])
    contents.leave_out(files.keys() - {MANIFEST, _CHECKSUMS, _SIGNATURE, _TOMBSTONES, *streams})


def _verify_signature(files: Files) -> None:
    if _SIGNATURE not in files:
        return
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        scheme, key, signature = files[_SIGNATURE].decode().strip().split(":")
        if scheme != "ed25519":
            raise ValueError(scheme)
        signer = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        signer.verify(bytes.fromhex(signature), files[MANIFEST])
    except (ValueError, InvalidSignature):
        raise BadInput(f"{_SIGNATURE} is not a valid Ed25519 signature of {MANIFEST}") from None


def _verify_checksums(files: Files, manifest: Json) -> None:
    entries = as_list(manifest.get("files"))
    if not all(isinstance(entry, dict) for entry in entries):
        raise BadInput(f"the list of files in {MANIFEST} is broken")
    listed = {text_of(entry, "path"): text_of(entry, "sha256") for entry in entries}
    sums = set(listed.items())
    for _, line in model.lines_of(files.get(_CHECKSUMS, b"")):
        checksum, _, path = line.decode(errors="replace").partition("  ")
        sums.add((path, checksum))
    if manifest.get("bundleDigest") is not None:
        sums.add((_CHECKSUMS, text_of(manifest, "bundleDigest")))
    actual = {path: digest(data) for path, data in files.items()}
    for path, checksum in sorted(sums):
        if actual.get(path) != checksum:
            raise BadInput(f"{path} {_mismatch(files.get(path), checksum)}")
    for path in sorted(files.keys() - listed.keys()):
        if path.startswith(("items/", "audit/", "embeddings/")):
            raise BadInput(f"{path} has no checksum in {MANIFEST}")


def _mismatch(data: bytes | None, checksum: str) -> str:
    if data is None:
        return "is missing"
    if digest(data.replace(b"\r\n", b"\n")) == checksum:
        return "does not match its checksum, because git or an editor changed its line ends from LF to CRLF"
    return "does not match its checksum"


def _ids(kind: str, theirs: str) -> set[str]:
    """What an id of theirs may be here. Only an episode can be a record that we exported."""
    return {foreign_id(_NAME, kind, theirs), *([theirs] if kind == "episode" else [])}


def _named(row: Json, fields: dict[str, str]) -> set[str]:
    return {
        id_ for name, kind in fields.items() for one in as_list(row.get(name)) for id_ in _ids(kind, str(one))
    }


def _targets(tombstone: Json) -> set[str]:
    found = _ids(text_of(tombstone, "targetKind"), text_of(tombstone, "targetID"))
    if isinstance(derived := tombstone.get("derived"), dict):
        for name, kind in _DERIVED.items():
            found.update(foreign_id(_NAME, kind, str(one)) for one in as_list(derived.get(name)))
    return found


def _item(kind: str, row: Json, names: dict[str, str]) -> Item:
    ours, candidates = _KINDS[kind]
    is_ours = kind == "episode" and row.get("sourceID") == model.GENERATOR  # its text may be empty
    source = candidates[0] if is_ours else next((name for name in candidates if row.get(name)), candidates[0])
    body = text_of(row, source)
    if kind == "edge":
        start, end = (names.get(id_ := text_of(row, name), id_) for name in ("srcEntityID", "dstEntityID"))
        body = f"{start} {body} {end}"
    elif kind == "procedure":
        body += "\n" + "".join(f"\n{at}. {step}" for at, step in enumerate(as_list(row.get("steps")), 1))
    fields = {name: value for name, value in without(row, source, "steps").items() if value != body}
    return Item(
        _NAME,
        foreign_id(_NAME, kind, text_of(row, "key" if kind == "preference" else "id")),
        ours,
        body,
        fields,
        title=next(
            filter(None, map(fields.get, ("canonicalName", "title", "label", "key", "summary"))), None
        ),
        tags=row.get("categories"),
        times={
            "created_at": row.get("eventTime") or row.get("createdAt") or row.get("ingestionTime"),
            "updated_at": row.get("updatedAt"),
            "valid_from": row.get("tValidFrom"),
            "valid_until": row.get("tValidTo"),
        },
        expires_at=row.get("expirationDate"),
        is_retired=bool(row.get("supersededBy") or row.get("prunedAt")) or row.get("enabled") is False,
    )


def _write(records: list[Record], tombstones: list[str]) -> Files:
    when = model.last_written(records)
    streams = {
        _TOMBSTONES: [_tombstone(target, when) for target in tombstones],
        "items/episode.jsonl": sorted(map(_episode, records), key=lambda row: row["id"]),
    }
    files = {
        path: b"".join(model.compact(row, sort=True) + b"\n" for row in rows)
        for path, rows in streams.items()
    }
    checksums = "".join(f"{digest(data)}  {path}\n" for path, data in files.items()).encode()
    manifest = {
        "format": "1.1.0",
        "generator": model.GENERATOR,
        "conformanceLevel": "L0",
        "createdAt": when,
        "exportMode": "full",
        "schemaVersion": 1,
        "embeddingModel": "",
        "embeddingDim": 0,
        "embeddingsIncluded": False,
        "capabilities": ["tombstones"],
        "counts": {"episode": len(records)},
        "files": [{"path": path, "sha256": digest(data), "bytes": len(data)} for path, data in files.items()],
        "bundleDigest": digest(checksums),
    }
    return files | {_CHECKSUMS: checksums, MANIFEST: model.compact(manifest, sort=True)}


def _episode(record: Record) -> Json:
    expiry, importance = record.lifecycle.expires_at, round(record.importance, 4)
    return {
        "id": id_as_name(record.id),  # all that is left of an erased id, so that its tombstone will match
        "eventTime": whole_second(record.created),
        "mentionTime": whole_second(record.created),
        "ingestionTime": whole_second(record.written),
        "sourceType": "note",
        "sourceID": model.GENERATOR,
        "actors": [record.written_by.name],
        "summary": record.title or record.key,
        "details": record.body,
        "sensitivity": "high" if record.is_private else "low",
        "metadata": envelope.seal(record),
        "categories": record.strings("mem.tags"),
        "importance": int(importance) if importance.is_integer() else importance,  # canonical JSON has no 1.0
        "confidence": 1,
        "lifecycleState": "COLD" if record.attributes.get("mem.archived") else "HOT",
        "extractionState": "done",
        "accessCount": 0,
        "pinned": record.pinned,
        "vaultRefs": [],
        **({"expirationDate": whole_second(timestamp(expiry))} if expiry else {}),
    }


def _tombstone(target: str, when: str) -> Json:
    derived: Json = {name: [] for name in (*_DERIVED, "sentenceIDs", "embeddingCacheKeys")}
    return {
        "id": f"tomb_{target}",
        "op": "redact",
        "targetKind": "episode",
        "targetID": target,
        "deletedAt": when,
        "actor": model.GENERATOR,
        "derived": derived | {"episodeLinkCount": 0},
    }


FORMAT = BundleFormat(
    _NAME, lambda manifest: "conformanceLevel" in manifest, _read, _write, has_tombstones=True
)
