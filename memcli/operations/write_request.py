"""A write's input: what a caller asks to store, checked and laid over a record."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.model import Json, Record
from memcli.record.secrets.scan import masked
from memcli.record.times import instant, seconds
from memcli.record.validate import check_storable, from_json, load_json
from memcli.store.filters import Several, from_root, several

LONGEST_KEY = 500


@dataclass(frozen=True)
class WriteRequest:
    """What a caller asks to store. None leaves a choice to the store."""

    body: str
    key: str | None = None
    kind: str | None = None
    level: str | None = None
    private: bool = False
    pool: str | None = None
    tag: str | Sequence[str] | None = None
    path: Several = None  # files, folders or globs, from the repo's root
    attributes: Json = field(default_factory=dict)
    content_type: str | None = None
    expires_at: str | None = None
    extended_by: str | None = None
    supersedes: str | Sequence[str] = ()
    id: str | None = None  # of the record that this corrects
    expected_version: int | None = None
    extra: Json = field(default_factory=dict)  # top-level fields that the profile does not define
    allow_secrets: bool = False  # a person says that what looks like a secret here is none
    force: bool = False  # store it without looking for repeats and conflicts


def request_of(body: str | None = None, document: str | None = None, **fields: Any) -> WriteRequest:
    """A document's id, writer and version are not taken: they are the store's to give."""
    given = {name: value for name, value in fields.items() if value is not None}
    if (body is None) == (document is None):
        raise BadInput("give either a body or a document")
    if document is None:
        return WriteRequest(body or "", **given)
    from memcli.record.file import parse

    record = parse(document.encode(errors="replace"))
    stated: dict[str, Any] = {
        "key": record.key,
        "kind": record.kind,
        "level": record.address.level,
        "attributes": record.attributes,
        "content_type": record.content_type,
        "expires_at": record.lifecycle.expires_at,
        "extended_by": record.lifecycle.extended_by,
        "supersedes": record.retires,
        "extra": record.extra,
    }
    return WriteRequest(record.body, **stated | given)


def check(request: WriteRequest) -> None:
    if not isinstance(request.body, str) or not request.body.strip():
        raise BadInput("there is no text to remember")
    if len(request.body) > limits.RECORD_BYTES:
        raise BadInput(f"a record may not be larger than {limits.RECORD_BYTES // limits.MIB} MiB")
    if request.expected_version is not None and request.id is None:
        raise BadInput("an expected version goes with the id of the memory to correct")
    check_storable([request.attributes, [*several(request.tag), *several(request.path)]], limits.NESTING + 1)
    for name, value in (("key", request.key), ("kind", request.kind)):
        if value is not None and not (value.strip() and value.isprintable() and len(value) <= LONGEST_KEY):
            raise BadInput(
                f"a {name} is one line of 1 to {LONGEST_KEY} characters, not {masked(value)[:60]!r}"
            )
    for name in ("mem.archived", "mem.private"):
        if name in request.attributes:
            raise BadInput(f"{name} is set by export only", "Use `mem archive` or --private.")
    if request.content_type == "application/json":
        load_json(request.body)


def spelled_out(request: WriteRequest, root: Path | None) -> WriteRequest:
    """With its tags and paths as attributes. An empty list takes the old ones away."""
    given: Json = {}
    if request.tag is not None:
        given["mem.tags"] = list(dict.fromkeys(tag for tag in several(request.tag) if tag.strip())) or None
    if request.path is not None:
        given["mem.paths"] = [_glob(from_root(root, path), root) for path in several(request.path)] or None
    return replace(request, attributes=given | request.attributes)


def _glob(path: str, root: Path | None) -> str:
    if path.startswith(("../", "/")) or path == "..":
        raise BadInput(f"{path} is outside the repo")
    is_folder = root is not None and os.path.isdir(root / path)
    return "**" if path == "." else f"{path.rstrip('/')}/**" if is_folder or path.endswith("/") else path


def applied(record: Record, request: WriteRequest, now: float) -> Record:
    """The record with the request's choices, validated."""
    defaults = {"mem.importance": 0.5, "mem.pinned": False}
    chosen = {
        name: None if defaults.get(name, ()) == value else value for name, value in request.attributes.items()
    }
    # For our own attributes null means the default. For anyone else's it is a value.
    nulls = {name: None for name, value in chosen.items() if value is None and not name.startswith("mem.")}
    record = replace(
        record,
        attributes=record.with_attributes(chosen).attributes | nulls,
        content_type=request.content_type or record.content_type,
        extra=record.extra | request.extra,
        lifecycle=replace(
            record.lifecycle,
            expires_at=request.expires_at or record.lifecycle.expires_at,
            extended_by=request.extended_by or record.lifecycle.extended_by,
        ),
    )
    from_json(record.to_json())
    if request.attributes.get("mem.ttl") is not None and not request.expires_at:
        # Spelled out for readers that know `expires_at` but not our attribute.
        expires_at = instant(now + seconds(record.attributes["mem.ttl"]))
        record = replace(record, lifecycle=replace(record.lifecycle, expires_at=expires_at))
    return record
