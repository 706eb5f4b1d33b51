"""An item of a bundle as a record: ours by its envelope, another system's by its own fields."""

from contextlib import suppress
from dataclasses import dataclass, field

from memcli.errors import BadInput
from memcli.formats.bundles.model import Contents, compact, load_object
from memcli.record import limits
from memcli.record.model import Json, Lifecycle, Record, Writer, corrected
from memcli.record.names import digest, key_from
from memcli.record.secrets.masking import Masker
from memcli.record.times import timestamp
from memcli.record.validate import from_json

_NAME = "agent-memory"


@dataclass
class Item:
    """In our terms. Apart from the body, values are as the bundle gave them, and may be of any type."""

    format: str
    id: str
    kind: str
    body: str
    fields: Json  # all but the text
    title: object = None
    tags: object = None
    times: Json = field(default_factory=dict)  # by attribute, without `mem.`
    expires_at: object = None
    supersedes: str | None = None
    is_retired: bool = False


def foreign_id(*names: str) -> str:
    return digest("\0".join(names), 26)


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def seal(record: Record) -> dict[str, str]:
    """All but the body, for an extension field. It is text, which no other reader reorders or rounds."""
    sealed = {"record": without(record.to_json(), "body"), "body_sha256": digest(record.body)}
    return {_NAME: compact(sealed).decode()}


def add(contents: Contents, item: Item, extension: object) -> None:
    if len(item.body.encode(errors="replace")) + len(compact(item.fields)) > limits.RECORD_BYTES:
        raise BadInput(f"it is larger than {limits.RECORD_BYTES // limits.MIB} MiB")
    if isinstance(extension, dict) and isinstance(extension.get(_NAME), str):
        sealed = load_object(extension[_NAME].encode(errors="surrogatepass"))
        if not isinstance(sealed.get("record"), dict):
            raise BadInput(f"its {_NAME} envelope holds no record")
        record = from_json(sealed["record"] | {"body": item.body})
        if sealed.get("body_sha256") != digest(item.body):
            record, contents.is_untouched = corrected(record, record), False
    else:
        record, contents.is_untouched = _foreign(item, contents), False
    contents.records.append(record.with_attributes({"mem.archived": True}) if item.is_retired else record)


def _foreign(item: Item, contents: Contents) -> Record:
    title = item.title if isinstance(item.title, str) and item.title else None
    tags = [tag for tag in item.tags if isinstance(tag, str)] if isinstance(item.tags, list) else []
    # A secret that became part of a key would no longer be recognised.
    words = key_from(Masker().text(title or item.body))
    record = Record(
        id=item.id,
        address=contents.address,
        key=f"{item.format}/{words}-{item.id[:6]}",
        kind=item.kind,
        written_by=Writer("service", item.format),
        lifecycle=Lifecycle(_date(item.expires_at)),
        supersedes=item.supersedes,
        body=item.body,
    )
    times = {f"mem.{name}": _date(value) for name, value in item.times.items()}
    attributes = {"mem.title": title, "mem.tags": tags or None, **times, f"{item.format}.fields": item.fields}
    return from_json(record.with_attributes(attributes).to_json())


def _date(value: object) -> str | None:
    if isinstance(value, str):
        with suppress(BadInput):
            timestamp(value)
            return value
    return None
