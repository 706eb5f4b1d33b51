"""The record, and its JSON form."""

from dataclasses import dataclass, field, replace
from typing import Any

from memcli.record.names import canonical, is_made_from
from memcli.record.times import timestamp

SPEC = "agent-memory/0.1"
LEVELS = ("branch", "repo", "project", "global")  # narrowest first
WRITER_TYPES = ("human", "agent", "service")
CONTENT_TYPES = ("text/markdown", "text/plain", "application/json")
EXTENDERS = ("write", "read", "use")

Json = dict[str, Any]

KEY_ORIGIN = "mem.key_origin"
CHOSEN = "writer"


@dataclass(frozen=True)
class Address:
    level: str
    value: str | None
    extra: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Writer:
    type: str
    name: str
    extra: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Lifecycle:
    expires_at: str | None = None
    extended_by: str | None = None
    extra: Json = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Record:
    """One memory. Each `extra` holds the fields that the profile does not define."""

    spec: str = SPEC
    id: str
    address: Address
    key: str
    kind: str
    written_by: Writer
    content_type: str = "text/markdown"
    lifecycle: Lifecycle = field(default_factory=Lifecycle)
    version: int | None = None
    supersedes: str | list[str] | None = None
    attributes: Json = field(default_factory=dict)
    extra: Json = field(default_factory=dict)
    body: str

    def to_json(self) -> Json:
        address, writer, lifecycle = self.address, self.written_by, self.lifecycle
        optional = {"version": self.version, "supersedes": self.supersedes}
        return {
            "spec": self.spec,
            "id": self.id,
            "address": {"level": address.level, "value": address.value, **address.extra},
            "key": self.key,
            "kind": self.kind,
            **{name: value for name, value in optional.items() if value is not None},
            "written_by": {"type": writer.type, "name": writer.name, **writer.extra},
            "content_type": self.content_type,
            "lifecycle": {
                "expires_at": lifecycle.expires_at,
                "extended_by": lifecycle.extended_by,
                **lifecycle.extra,
            },
            "attributes": dict(self.attributes),
            **self.extra,
            "body": self.body,
        }

    def with_attributes(self, changes: Json) -> "Record":
        """A copy with these attributes set. None removes one."""
        merged = {**self.attributes, **changes}
        kept = {name: value for name, value in merged.items() if value is not None or name not in changes}
        return replace(self, attributes=kept)

    def text(self, attribute: str) -> str:
        """An attribute as text; empty when it is absent."""
        value = self.attributes.get(attribute)
        return "" if value is None else str(value)

    def strings(self, attribute: str) -> list[str]:
        """An attribute that holds one value or several, as a list of text."""
        return [str(item) for item in as_list(self.attributes.get(attribute))]

    @property
    def title(self) -> str:
        return self.text("mem.title")

    @property
    def key_origin(self) -> str:
        """CHOSEN if a writer chose the key. For a key that was made up, the id of the record that it was made for."""
        if stated := self.text(KEY_ORIGIN):
            return stated
        if self.kind == "summary" and self.key.startswith("summary-") and self.links:
            return self.id
        texts = filter(None, [self.title, self.body])
        return self.id if any(is_made_from(self.key, text, self.id) for text in texts) else CHOSEN

    @property
    def identity(self) -> tuple[str, str]:
        """Only records that share this can supersede, hide or conflict with each other by their key."""
        return canonical(self.key), self.key_origin

    def with_key_origin(self, origin: str) -> "Record":
        """The origin is stored only where the text does not show it."""
        plain = self.with_attributes({KEY_ORIGIN: None})
        return plain if plain.key_origin == origin else plain.with_attributes({KEY_ORIGIN: origin})

    @property
    def paths(self) -> list[str]:
        return self.strings("mem.paths")

    @property
    def symptoms(self) -> list[str]:
        return self.strings("mem.symptoms")

    @property
    def pinned(self) -> bool:
        return self.attributes.get("mem.pinned") is True

    @property
    def is_private(self) -> bool:
        """Whether a record from outside any store belongs in the user's own."""
        return self.attributes.get("mem.private") is True or self.address.level == "global"

    @property
    def importance(self) -> float:
        return float(self.attributes.get("mem.importance", 0.5))

    @property
    def position(self) -> float:
        return float(self.attributes.get("mem.position", 0))

    @property
    def created(self) -> float:
        """`mem.created_at` in seconds since the epoch; 0 for an imported record, which has no time."""
        return timestamp(self.text("mem.created_at")) if "mem.created_at" in self.attributes else 0.0

    @property
    def written(self) -> float:
        """When the record was last written, like `created`."""
        updated = self.text("mem.updated_at")
        return timestamp(updated) if updated else self.created

    @property
    def retires(self) -> list[str]:
        """`supersedes`, always as a list."""
        return [old for old in as_list(self.supersedes) if old != self.id]

    @property
    def links(self) -> list[Json]:
        """`mem.links`, each as an object with at least `to`."""
        links = as_list(self.attributes.get("mem.links"))
        objects = [link if isinstance(link, dict) else {"to": str(link)} for link in links]
        return [link for link in objects if isinstance(link.get("to"), str)]


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def corrected(old: Record, new: Record) -> Record:
    """`new` as the next version of `old`."""
    origin = old.key_origin if new.key == old.key else CHOSEN
    return replace(new, version=(old.version or 1) + 1).with_key_origin(origin)


def from_valid_json(data: Json) -> Record:
    """Build a record from JSON that has been validated already."""
    rest = dict(data)
    address, writer = dict(rest.pop("address")), dict(rest.pop("written_by"))
    lifecycle = dict(rest.pop("lifecycle", None) or {})
    version = rest.pop("version", None)
    return Record(
        spec=rest.pop("spec"),
        id=rest.pop("id"),
        address=Address(address.pop("level"), address.pop("value", None), address),
        key=rest.pop("key"),
        kind=rest.pop("kind"),
        written_by=Writer(writer.pop("type"), writer.pop("name"), writer),
        content_type=rest.pop("content_type", "text/markdown"),
        lifecycle=Lifecycle(lifecycle.pop("expires_at", None), lifecycle.pop("extended_by", None), lifecycle),
        version=None if version is None else int(version),
        supersedes=rest.pop("supersedes", None),
        attributes=dict(rest.pop("attributes", None) or {}),
        body=rest.pop("body"),
        extra=rest,
    )
