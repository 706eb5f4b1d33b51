"""LangGraph's `BaseStore`: each item is one JSON record."""

import asyncio
import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memcli.adapters import common, conditions
from memcli.errors import BadInput
from memcli.operations import curate, write
from memcli.operations.write_request import WriteRequest
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.record.times import as_datetime
from memcli.record.validate import check_storable, load_json
from memcli.search import search
from memcli.store.filters import Filter
from memcli.store.index import analysis
from memcli.store.workspace import Entry, Workspace

try:
    from langgraph.store import base
except ImportError as error:
    raise common.missing_extra("langgraph", error) from error

__all__ = ["MemStore"]

_KIND = "item"
_ROOT = "langgraph"
_PATH = "langgraph.path"  # the namespace's labels, then the item's key
_UNINDEXED = "langgraph.unindexed"
_FIELDS = "langgraph.fields"  # the paths that a query may match, if not all
_READABLE_KEY = 400
_log = logging.getLogger("memcli")


class _Stored(NamedTuple):
    namespace: tuple[str, ...]
    key: str
    value: Json
    entry: Entry

    def fields(self) -> Json:
        record = self.entry.record
        return {
            "namespace": self.namespace,
            "key": self.key,
            "value": self.value,
            "created_at": as_datetime(record.created),
            "updated_at": as_datetime(record.written),
        }


class MemStore(base.BaseStore):
    """The store of `repo`, written as `agent`. Pass it to `compile(store=...)`."""

    supports_ttl = True

    def __init__(
        self, repo: str | Path = ".", *, agent: str = "langgraph", ttl: base.TTLConfig | None = None
    ) -> None:
        self.ttl_config = ttl
        self._connection = common.connect(repo, agent, "langgraph")

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """As in LangGraph's own stores, the reads come first, and of two puts to one item the last counts."""
        ops = list(ops)
        for op in ops:
            base.validate_op_namespace(op)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, base.PutOp)}
        with self._connection.workspace() as workspace:
            results = [_answer(workspace, op) for op in ops]
            for op in puts.values():
                _put(workspace, op)
        return results

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))


def _answer(workspace: Workspace, op: base.Op) -> base.Result:
    if isinstance(op, base.GetOp):
        found = _items(_holders(workspace, op.namespace, op.key))
        _note_read(workspace, found, op.refresh_ttl)
        return base.Item(**found[0].fields()) if found else None
    if isinstance(op, base.SearchOp):
        return _search(workspace, op)
    if isinstance(op, base.ListNamespacesOp):
        namespaces = {
            item.namespace[: op.max_depth]
            for item in _all_items(workspace)
            if all(conditions.fits(item.namespace, *condition) for condition in op.match_conditions or ())
        }
        return sorted(namespaces)[_page(op)]
    if not isinstance(op, base.PutOp):
        raise BadInput(f"{type(op).__name__} is not an operation of a store")
    return None


def _search(workspace: Workspace, op: base.SearchOp) -> list[base.SearchItem]:
    items = [
        item
        for item in _all_items(workspace)
        if item.namespace[: len(op.namespace_prefix)] == tuple(op.namespace_prefix)
        and all(conditions.satisfies(item.value.get(name), part) for name, part in (op.filter or {}).items())
    ]
    scores: dict[str, float] = {}
    if op.query and op.query.strip():
        scores = _scores(workspace, op.query, items)
        items = [item for item in items if item.entry.record.id in scores]
        items.sort(key=lambda item: -scores[item.entry.record.id])
    page = items[_page(op)]
    _note_read(workspace, page, op.refresh_ttl)
    return [base.SearchItem(**item.fields(), score=scores.get(item.entry.record.id)) for item in page]


def _scores(workspace: Workspace, query: str, items: list[_Stored]) -> dict[str, float]:
    """By id. Search gives one hit for records with the same text, but each is an item of its own."""
    records = [item.entry.record for item in items if _is_open_to(query, item)]
    texts = {record.id: " ".join(record.body.split()) for record in records}
    if not texts:
        return {}
    found = search.find(workspace, query, Filter(ids=frozenset(texts)), len(texts), literal=True).found
    by_text = {texts[one.entry.record.id]: one.score for one in found}
    return {record_id: by_text[text] for record_id, text in texts.items() if text in by_text}


def _is_open_to(query: str, item: _Stored) -> bool:
    """The index holds the whole value, so a match that lies only outside the chosen fields is turned down here."""
    record = item.entry.record
    if not (paths := record.strings(_FIELDS)):
        return not record.attributes.get(_UNINDEXED)
    chosen = " ".join(text for path in paths for text in base.get_text_at_path(item.value, path))
    asked = _terms(query) - _terms(" ".join(analysis.stop_words(analysis.ENGLISH)))
    return bool(chosen) and bool(
        asked & _terms(chosen) or not asked & _terms(record.body.replace("\\n", " "))
    )


def _terms(text: str) -> set[str]:
    return {analysis.term(word) for word in analysis.words(text)}


def _page(op: base.SearchOp | base.ListNamespacesOp) -> slice:
    if op.limit < 0 or op.offset < 0:
        raise BadInput("the limit and the offset cannot be negative")
    return slice(op.offset, op.offset + op.limit)


def _note_read(workspace: Workspace, items: list[_Stored], refresh_ttl: bool) -> None:
    # A logged read is what extends a record's life. A logged search does not.
    workspace.note("read" if refresh_ttl else "search", [item.entry for item in items])


def _put(workspace: Workspace, op: base.PutOp) -> None:
    holders = [entry.record for entry in _holders(workspace, op.namespace, op.key)]
    if op.value is None:
        for record in holders:
            curate.archive(workspace, record.id)
        return
    if op.ttl is not None and not op.ttl > 0:
        raise BadInput(f"a ttl is a number of minutes above 0, not {op.ttl}")
    key = _key(op.namespace, op.key)
    common.refuse_secret_names(workspace, *op.namespace, op.key, key)
    try:
        body = json.dumps(dict(op.value), ensure_ascii=False, allow_nan=False, indent=1) + "\n"
    except (TypeError, ValueError) as error:
        raise BadInput(f"the value of {key} is not JSON: {error}") from None
    attributes: Json = {_PATH: [*op.namespace, op.key], "mem.ttl": op.ttl and op.ttl * 60}
    if op.index is False:
        attributes[_UNINDEXED] = True
    elif op.index:
        attributes[_FIELDS] = list(op.index)
    # An update in place can neither drop an expiry or a flag, nor join the rivals that a merge left.
    is_fresh_start = len(holders) > 1 or any(
        (record.lifecycle.expires_at and op.ttl is None)
        or any(name in record.attributes and name not in attributes for name in (_UNINDEXED, _FIELDS))
        for record in holders
    )
    request = WriteRequest(
        body,
        key,
        _KIND,
        attributes=attributes,
        content_type="application/json",
        extended_by="read" if op.ttl else None,
        supersedes=[record.id for record in holders] if is_fresh_start else [],
        force=True,
    )
    if masked := write.write(workspace, request).masked:
        _log.warning("%s: masked %s", key, ", ".join(masked))


def _key(namespace: tuple[str, ...], key: str) -> str:
    check_storable([*namespace, key])
    whole = "/".join(quote(name, safe="") for name in (_ROOT, *namespace, key))
    return whole if len(whole) <= _READABLE_KEY else f"{whole[:_READABLE_KEY]}-{digest(whole, 16)}"


def _holders(workspace: Workspace, namespace: tuple[str, ...], key: str) -> list[Entry]:
    entries = common.live(workspace, "key = ?", _key(namespace, key))
    return [entry for entry in entries if entry.record.kind == _KIND]


def _all_items(workspace: Workspace) -> list[_Stored]:
    return _items(common.live(workspace, "key GLOB ?", f"{_ROOT}/*"))


def _items(entries: list[Entry]) -> list[_Stored]:
    """In the order of namespace and key. One that a person edited into something else is left out."""
    items = []
    for entry in {entry.record.key: entry for entry in entries if entry.record.kind == _KIND}.values():
        path = entry.record.strings(_PATH)
        try:
            value = load_json(entry.record.body)
        except BadInput:
            value = None
        if path and isinstance(value, dict):
            items.append(_Stored(tuple(path[:-1]), path[-1], value, entry))
        else:
            _log.warning("%s: left out, since it is not a JSON object with a %s", entry.path, _PATH)
    return sorted(items, key=lambda item: (item.namespace, item.key))
