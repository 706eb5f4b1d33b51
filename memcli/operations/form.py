"""A memory as the fields of a form, and saving a form without overwriting what its writer has not seen."""

from dataclasses import replace
from typing import NamedTuple

from memcli.errors import BadInput, NotFound
from memcli.operations import write
from memcli.operations.write_request import WriteRequest
from memcli.record.kinds import appends
from memcli.record.model import Json, Record
from memcli.record.names import canonical
from memcli.store import lookup
from memcli.store.results import Written
from memcli.store.workspace import Entry, Workspace

Fields = dict[str, str]
BLANK: Fields = {"body": "", "symptoms": "", "paths": "", "tags": "", "importance": "0.5"}


class Overtaken(NamedTuple):
    """The memory no longer reads as it did when the form was opened."""

    stored: Fields
    draft: Fields  # with the stored value in each field that the writer left alone


class KeyInUse(NamedTuple):
    holders: list[Entry]


class Saved(NamedTuple):
    written: Written
    before: Fields | None  # saving these undoes it; None if archiving does


def fields_of(record: Record) -> Fields:
    return {
        "body": "\n".join(record.body.replace("\r\n", "\n").split("\r")),  # as a browser gives it back
        "symptoms": "\n".join(map(_on_one_line, record.symptoms)),
        "paths": "\n".join(record.paths),
        "tags": ", ".join(record.strings("mem.tags")),
        "importance": str(record.importance),
    }


def correct(workspace: Workspace, record_id: str, seen: Fields, draft: Fields) -> Saved | Overtaken:
    """It goes by content, since an edit by hand leaves the version as it was."""
    workspace.refresh()
    record = lookup.only(workspace, record_id, ("live", "expired")).record
    if record.id != record_id:
        raise NotFound(f"no memory has the id {record_id!r}")
    stored, touched = fields_of(record), _touched(seen, draft)
    if stored != seen:
        return Overtaken(stored, stored | touched)
    request = replace(_request(touched, record), id=record.id)
    return Saved(write.write(workspace, request, based_on=record), stored)


def create(workspace: Workspace, draft: Fields, place: Json, replacing: list[str]) -> Saved | KeyInUse:
    """`place` has the key, kind and store. `replacing` has the ids of the key's holders that the writer has seen."""
    workspace.refresh()
    store, key = place.get("store", "repo"), place.get("key", "").strip() or None
    request = replace(
        _request(_touched(BLANK, draft), None),
        key=key,
        kind=place.get("kind"),
        private=store == "private",
        pool=None if store in ("repo", "private") else store,
    )
    # A write under a key of another kind is refused, so there is nothing to ask.
    holders = [
        entry
        for entry in workspace.having("key", [key] if key else [])
        if (entry.store.name, entry.state) == (store, "live")
        and canonical(request.kind or entry.record.kind) == canonical(entry.record.kind)
    ]
    if {entry.record.id for entry in holders} - set(replacing):
        return KeyInUse(holders)
    written = write.write(workspace, request)
    taken = [
        entry.record for entry in holders if entry.record.id in (written.record.id, *written.record.retires)
    ]
    return Saved(written, fields_of(taken[-1]) if taken and not appends(written.record.kind) else None)


def _touched(seen: Fields, draft: Fields) -> Fields:
    return {name: text for name, text in draft.items() if text != seen[name]}


def _request(touched: Fields, old: Record | None) -> WriteRequest:
    """Only what was touched is asked for, so that the rest keeps its spelling."""
    body = old.body if old else ""
    if "body" in touched:
        body = touched["body"].replace("\n", "\r\n") if "\r\n" in body else touched["body"]
    symptoms = _items(touched, "symptoms", "\n")
    spelled = {_on_one_line(symptom): symptom for symptom in (old.symptoms if old else ())}
    return WriteRequest(
        body,
        tag=_items(touched, "tags", ","),
        path=_items(touched, "paths", "\n"),
        symptom=symptoms and [spelled.get(symptom, symptom) for symptom in symptoms],
        attributes={"mem.importance": _importance(touched["importance"])} if "importance" in touched else {},
    )


def _items(touched: Fields, name: str, separator: str) -> list[str] | None:
    if name not in touched:
        return None
    return [item.strip() for item in touched[name].split(separator) if item.strip()]


def _importance(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadInput(f"the importance is a number from 0 to 1, not {text[:20]!r}") from None


def _on_one_line(text: str) -> str:
    return " ".join(text.strip().splitlines())
