"""What a store says about a rule that lives in an agent file: a pin, a tag, a symptom, or an older id.

An annotation is a record with the rule's id and no text. A copy that `mem import` made serves as one too.
"""

from collections.abc import Collection
from dataclasses import replace

from memcli.formats.documents import derived_id
from memcli.formats.matching import ANNOTATES, BASE, holds_of, text_digest_of
from memcli.formats.model import RAW
from memcli.record.model import Json, Record

_HOME = ("mem.origin", "mem.outside", "mem.thread")
_OF_THE_FILE = (*_HOME, "mem.position", "mem.title", BASE, ANNOTATES)


def joined(found: Record, stored: Record) -> Record:
    """The file's text and spelling, with the id, key and attributes that only the store knows."""
    own = _own_attributes(found).keys() - {"mem.paths"}
    attributes = {name: value for name, value in found.attributes.items() if name not in own}
    attributes |= _own_attributes(stored)
    return replace(stored, body=found.body, content_type=found.content_type, attributes=attributes)


def annotation(found: Record, wanted: Record) -> Record | None:
    """What to store so that the rule `found` in a file reads as `wanted`. None if the file says it all."""
    own = {
        name: value for name, value in _own_attributes(wanted).items() if found.attributes.get(name) != value
    }
    own.pop("mem.updated_at", None)
    names = replace(wanted, body="", content_type=found.content_type, attributes={}, version=None)
    if not own and names == replace(found, body="", attributes={}):
        return None
    home = {name: value for name, value in found.attributes.items() if name in _HOME}
    return replace(names, attributes={**home, ANNOTATES: text_digest_of(found) or "-", **own})


def as_annotation(rule: Record) -> Record:
    """All that the store says of a rule, without its text."""
    home = {name: value for name, value in rule.attributes.items() if name in _HOME}
    attributes = {**home, ANNOTATES: text_digest_of(rule) or "-", **_own_attributes(rule)}
    return replace(rule, body="", version=None, attributes=attributes)


def distinct(found: Record, ids: Collection[str], keys: Collection[str]) -> Record:
    """Under an id and a key that are not taken."""
    record_id = found.id
    while record_id in ids:
        record_id = derived_id(record_id)
    return replace(
        found, id=record_id, key=f"{found.key}-{record_id[:4]}" if found.key in keys else found.key
    )


def unfiled(record: Record) -> Record:
    """The record without its ties to the file that it was read from."""
    ties = (*_HOME, "mem.position", BASE, RAW)
    return record.with_attributes({name: None for name in record.attributes if name.startswith(ties)})


def _own_attributes(record: Record) -> Json:
    of_the_file = (*_OF_THE_FILE, *holds_of(record))
    return {
        name: value
        for name, value in record.attributes.items()
        if name not in of_the_file and not name.startswith(RAW)
    }
