"""The dashboard's changes that may need a person's answer first. A reply with a `question` has changed nothing."""

from memcli.errors import NotFound
from memcli.operations import curate, form, possible
from memcli.operations.connection import Connection
from memcli.record.kinds import KINDS
from memcli.record.model import Json
from memcli.store import lookup
from memcli.store.filters import several
from memcli.store.workspace import Entry
from memcli.web import rendering
from memcli.web.endpoints import TEXT, TEXTS, Endpoint, schema_of


def places(connection: Connection, given: Json) -> Json:
    """The kinds and pools that a new memory can be given."""
    with connection.workspace() as workspace:
        workspace.refresh()
        return {"kinds": list(KINDS), "pools": possible.writable_pools(workspace)}


def correct(connection: Connection, given: Json) -> Json:
    """Save the editor's fields, unless the memory has changed from those that were `seen`."""
    with connection.workspace() as workspace:
        try:
            result = form.correct(workspace, given["id"], given["seen"], given["draft"])
        except NotFound:
            return {"question": "gone"}
        if isinstance(result, form.Saved):
            return _saved(result, connection)
    changed = [name for name in form.BLANK if result.stored[name] != given["seen"][name]]
    sides = {name: [result.stored[name], result.draft[name]] for name in changed}
    differences = {name: rendering.differences(texts, whole=True) for name, texts in sides.items()}
    return {"question": "overtaken", "stored": result.stored, "differences": differences}


def create(connection: Connection, given: Json) -> Json:
    """Save a new memory, unless its key is held by one that `replacing` does not name."""
    with connection.workspace() as workspace:
        result = form.create(workspace, given["draft"], given["place"], list(several(given.get("replacing"))))
        if isinstance(result, form.Saved):
            return _saved(result, connection)
    return _key_in_use(result.holders, given["draft"]["body"])


def restore(connection: Connection, given: Json) -> Json:
    """Restore a memory. Those that have taken its key are archived, once `replacing` names them."""
    with connection.workspace() as workspace:
        workspace.refresh()
        entry = lookup.only(workspace, given["id"], ("archived", "live"))
        holders = curate.took_the_key_of(workspace, entry)
        ids = [holder.record.id for holder in holders]
        if set(ids) - set(several(given.get("replacing"))):
            return _key_in_use(holders, entry.record.body)
        curate.restore_in_place_of(workspace, entry, holders)
        return {"archived": ids}


def _key_in_use(holders: list[Entry], text: str) -> Json:
    texts = [text.strip(), *(holder.record.body.strip() for holder in holders)]
    own, *others = rendering.differences(texts, whole=True)
    return {
        "question": "key in use",
        "key": holders[0].record.key,
        "difference": own,
        "holders": [
            {"id": holder.record.id, "difference": runs} for holder, runs in zip(holders, others, strict=True)
        ],
    }


def _saved(saved: form.Saved, connection: Connection) -> Json:
    return saved.written.to_json() | {
        "fields": form.fields_of(saved.written.record),
        "before": saved.before,
        "notices": connection.notices,
    }


_FIELDS = schema_of(dict.fromkeys(form.BLANK, TEXT), tuple(form.BLANK))
_CORRECT = {"id": TEXT, "seen": _FIELDS, "draft": _FIELDS}
_PLACE = schema_of(dict.fromkeys(("key", "kind", "store"), TEXT), ())
_CREATE = {"draft": _FIELDS, "place": _PLACE, "replacing": TEXTS}
ENDPOINTS = [
    Endpoint("GET", "/dashboard/places", "admin", places),
    Endpoint("POST", "/dashboard/correct", "admin", correct, _CORRECT, tuple(_CORRECT)),
    Endpoint("POST", "/dashboard/create", "admin", create, _CREATE, ("draft", "place")),
    Endpoint("POST", "/dashboard/restore", "admin", restore, {"id": TEXT, "replacing": TEXTS}, ("id",)),
]
