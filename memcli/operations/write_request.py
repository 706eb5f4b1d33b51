"""A write's input: what a caller asks to store, checked and laid over a record."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memcli.errors import BadInput
from memcli.operations import broken_calls
from memcli.record import limits
from memcli.record.globs import literal
from memcli.record.model import Json, Record
from memcli.record.secrets.masking import Masker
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
    symptom: str | Sequence[str] | None = None  # errors that should bring the memory back
    attributes: Json = field(default_factory=dict)
    content_type: str | None = None
    expires_at: str | None = None
    extended_by: str | None = None
    supersedes: str | Sequence[str] = ()
    id: str | None = None  # of the record that this corrects
    expected_version: int | None = None
    extra: Json = field(default_factory=dict)  # top-level fields that the profile does not define
    allow_secret: bool = False  # a person says that what looks like a secret here is none
    force: bool = False  # store it without looking for repeats and conflicts

    @property
    def only_supersedes(self) -> bool:
        """With no text, the memory `id` stays as it reads and takes the place of others."""
        return self.body == "" and bool(self.id and self.supersedes)

    def checked(self, root: Path | None) -> "WriteRequest":
        """Valid, and with its tags, paths and symptoms as attributes. An empty list takes the old ones away."""
        if not isinstance(self.body, str) or not (self.body.strip() or self.only_supersedes):
            raise BadInput("there is no text to remember")
        if len(self.body) > limits.RECORD_BYTES:
            raise BadInput(f"a record may not be larger than {limits.RECORD_BYTES // limits.MIB} MiB")
        if self.expected_version is not None and self.id is None:
            raise BadInput("an expected version goes with the id of the memory to correct")
        listed = [*several(self.tag), *several(self.path), *several(self.symptom)]
        check_storable([self.attributes, listed], limits.NESTING + 1)
        for name, value in (("key", self.key), ("kind", self.kind)):
            if value is not None and not (
                value.strip() and value.isprintable() and len(value) <= LONGEST_KEY
            ):
                raise BadInput(
                    f"a {name} is one line of 1 to {LONGEST_KEY} characters, not {masked(value)[:60]!r}"
                )
        for name in ("mem.archived", "mem.private"):
            if name in self.attributes:
                raise BadInput(f"{name} is set by export only", "Use `mem archive` or --private.")
        if self.content_type == "application/json":
            load_json(self.body)
        given: Json = {}
        for name, texts in (("mem.tags", self.tag), ("mem.symptoms", self.symptom)):
            if texts is not None:
                given[name] = list(dict.fromkeys(text for text in several(texts) if text.strip())) or None
        if self.path is not None:
            given["mem.paths"] = [_glob(from_root(root, path), root) for path in several(self.path)] or None
        return replace(self, attributes=given | self.attributes)

    def require_whole(self) -> None:
        """For an agent's call, before anything is stored."""
        texts = [self.body, self.key or "", self.kind or ""]
        texts += [*several(self.tag), *several(self.path), *several(self.symptom)]
        texts += [value for value in self.attributes.values() if isinstance(value, str)]
        broken_calls.require_whole(texts, [*self.__dataclass_fields__, "document"])

    def masked(self, masker: Masker, content_type: str) -> "WriteRequest":
        return replace(
            self,
            body=masker.body(self.body, self.content_type or content_type),
            key=self.key and masker.text(self.key),
            kind=self.kind and masker.text(self.kind),
            attributes=masker.value(self.attributes),
            extra=masker.value(self.extra),
        )

    def has_text_of(self, record: Record) -> bool:
        return record.body.strip() == self.body.strip()

    def applied_to(self, record: Record, now: float) -> Record:
        """The record with the request's choices, validated."""
        defaults = {"mem.importance": 0.5, "mem.pinned": False}
        chosen = {
            name: None if defaults.get(name, ()) == value else value
            for name, value in self.attributes.items()
        }
        # For our own attributes null means the default. For anyone else's it is a value.
        nulls = {
            name: None for name, value in chosen.items() if value is None and not name.startswith("mem.")
        }
        record = replace(
            record,
            attributes=record.with_attributes(chosen).attributes | nulls,
            content_type=self.content_type or record.content_type,
            extra=record.extra | self.extra,
            lifecycle=replace(
                record.lifecycle,
                expires_at=self.expires_at or record.lifecycle.expires_at,
                extended_by=self.extended_by or record.lifecycle.extended_by,
            ),
        )
        from_json(record.to_json())
        if self.attributes.get("mem.ttl") is not None and not self.expires_at:
            # Spelled out for readers that know `expires_at` but not our attribute.
            expires_at = instant(now + seconds(record.attributes["mem.ttl"]))
            record = replace(record, lifecycle=replace(record.lifecycle, expires_at=expires_at))
        return record


def request_of(arguments: Mapping[str, Any]) -> WriteRequest:
    """The request among a front end's arguments, which go by the names of its fields.

    A `document` can stand for the body. Its id, writer and version are not taken: they are the store's to give.
    """
    given = {
        name: arguments[name] for name in WriteRequest.__dataclass_fields__ if arguments.get(name) is not None
    }
    body, document = given.pop("body", None), arguments.get("document")
    if (body is None) == (document is None) and (document or not {"id", "supersedes"} <= given.keys()):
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


def _glob(path: str, root: Path | None) -> str:
    if path.startswith(("../", "/")) or path == "..":
        raise BadInput(f"{path} is outside the repo")
    is_folder = root is not None and os.path.isdir(root / path)
    steps = path.rstrip("/").split("/")
    glob = "/".join(
        literal(step) if root and os.path.lexists(root.joinpath(*steps[:depth])) else step
        for depth, step in enumerate(steps, 1)
    )
    return "**" if path == "." else f"{glob}/**" if is_folder or path.endswith("/") else glob
