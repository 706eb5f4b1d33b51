"""The API's results as JSON Schemas. Each may hold more than is named here, since later versions add fields."""

import json
from typing import Any, get_args

from memcli.agents.conformance import data
from memcli.record.model import Json
from memcli.store.results import Outcome
from memcli.store.workspace import State

_TEXT: Json = {"type": "string"}
_NUMBER: Json = {"type": "number"}
_COUNT: Json = {"type": "integer", "minimum": 0}
_FLAG: Json = {"type": "boolean"}


def _object(optional: Json | None = None, /, **required: Json) -> Json:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _each(item: Json) -> Json:
    return {"type": "array", "items": item}


def _by_name(value: Json) -> Json:
    return {"type": "object", "additionalProperties": value}


def _or_null(schema: Json) -> Json:
    return {**schema, "type": [schema["type"], "null"]}


def _one_of(*words: Any) -> Json:
    return {**_TEXT, "enum": list(words)}


def named(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


_TEXTS = _each(_TEXT)
_RESULT = {"record": named("Record"), "version": _NUMBER}
_STORED = {**_RESULT, "store": _TEXT, "stale": _FLAG}
_VERDICT = _one_of("verified", "notices", "failed")
_NAMED = {
    "Memory": _object(
        {"confidence": _NUMBER, "truncated": _FLAG},
        **_STORED,
        state=_one_of(*get_args(State)),
        strength=_NUMBER,
    ),
    "Hit": _object(
        {"path": _or_null(_TEXT), "line": _or_null(_COUNT), "truncated": _FLAG},
        **_STORED,
        snippet=_TEXT,
        strength=_NUMBER,
        score=_NUMBER,
        via=_or_null(_TEXT),
    ),
    "Problem": _object(path=_TEXT, message=_TEXT, line=_or_null(_COUNT), notice=_FLAG, code=_or_null(_TEXT)),
    "Event": _object(
        hash=_or_null(_TEXT),
        time=_TEXT,
        actor=_by_name(_TEXT),
        source=_TEXT,
        operation=_TEXT,
        records=_each(
            _object({"before": _or_null(_TEXT), "after": _or_null(_TEXT), "archived": _FLAG}, id=_TEXT)
        ),
    ),
    "Error": _object(
        error=_one_of("invalid", "unauthorized", "forbidden", "not_found", "declined", "bug"), message=_TEXT
    ),
}
# By the route's operationId.
RESULTS = {
    **dict.fromkeys(("read", "archive", "restore", "pin", "use", "confirm"), named("Memory")),
    "write": _object(
        {"notices": _TEXTS, "related": _each(_object())},
        **_RESULT,
        outcome=_one_of(*get_args(Outcome)),
        **dict.fromkeys(("conflicts", "similar", "corroborated_by", "masked"), _TEXTS),
        stands_in=_TEXT,
    ),
    "list": _object(results=_each(named("Memory")), total=_COUNT, next_cursor=_or_null(_TEXT)),
    "search": _object(results=_each(named("Hit")), next_offset=_or_null(_COUNT)),
    "brief": _object(text=_TEXT, left_out=_COUNT),
    "ask": _object(results=_each(_object(**_STORED, key=_TEXT, sentences=_TEXTS))),
    "status": _object(
        **dict.fromkeys(("live", "pinned", "proposals", "broken"), _COUNT),
        **dict.fromkeys(("kinds", "stores", "retired", "strength"), _by_name(_COUNT)),
        **dict.fromkeys(("stale", "lost", "unmerged", "drift"), _TEXTS),
        **dict.fromkeys(("conflicts", "duplicates"), _each(_TEXTS)),
        parted=_each(_object()),
        log=_object(verdict=_VERDICT, events=_COUNT),
    ),
    "audit_log": _object(results=_each(named("Event")), total=_COUNT),
    "audit_verify": _object(verdict=_VERDICT, events=_COUNT, problems=_each(named("Problem"))),
    "pool_list": _object(
        results=_each(
            _object(
                name=_TEXT,
                url=_TEXT,
                state=_one_of("pushed", "unpushed", "broken", "not added"),
                role=_or_null(_TEXT),
                memories=_COUNT,
                unpushed=_COUNT,
            )
        )
    ),
    "pool_sync": _object(
        results=_each(
            _object(
                name=_TEXT,
                pulled=_COUNT,
                pushed=_COUNT,
                conflicts=_TEXTS,
                undone=_TEXTS,
                error=_or_null(_TEXT),
            )
        )
    ),
    "erase": _object(erased=_TEXTS, files=_TEXTS, commits=_TEXTS, problems=_each(named("Problem"))),
}


def content(operation: str) -> Json:
    if operation == "export":  # a file
        return {type_: {"schema": _TEXT} for type_ in ("application/x-ndjson", "text/plain")}
    return {"application/json": {"schema": RESULTS[operation]}}


def components() -> Json:
    """The record's schema is the published one. Its parts move up, since few generators follow an `$id`."""
    record = json.loads(json.dumps(data.schema("record")).replace("#/$defs/", named("Record_")["$ref"]))
    parts = {f"Record_{name}": part for name, part in record["$defs"].items()}
    return {"Record": {name: value for name, value in record.items() if name[0] != "$"}, **parts, **_NAMED}
