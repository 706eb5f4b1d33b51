"""Checking a record's JSON form against schemas/record.schema.json, and reading JSON strictly."""

import json
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.model import Json, Record, from_valid_json
from memcli.record.times import seconds, timestamp

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, beside it in a checkout.
SCHEMAS = _PACKAGE / "schemas" if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent / "schemas"
# A schema cannot tell that February has no 30th, or that a number is too large to compute with.
_PARSERS: dict[str, Callable[[Any], float]] = {
    **dict.fromkeys(["mem.created_at", "mem.updated_at", "mem.valid_from", "mem.valid_until"], timestamp),
    "mem.ttl": seconds,
    "mem.position": float,
}


class InvalidField(BadInput):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def from_json(data: Any) -> Record:
    """The record that `data` describes, or BadInput naming the first field that is wrong."""
    if not isinstance(data, dict):
        raise BadInput("a record must be a mapping of fields")
    check_storable(data)
    try:
        _compiled_schema()(data)
    except ValueError:
        _check_with_jsonschema(data)
    record = from_valid_json(data)
    _check_parses("expires_at", record.lifecycle.expires_at, timestamp)
    for name, parse in _PARSERS.items():
        _check_parses(name, record.attributes.get(name), parse)
    return record


def _schema() -> Json:
    schema: Json = json.loads((SCHEMAS / "record.schema.json").read_bytes())
    del schema["$id"]  # fastjsonschema would take it for an address to fetch
    return schema


@cache
def _compiled_schema() -> Any:
    """Passes a valid record quickly. Importing jsonschema takes as long as the rest of a read."""
    import fastjsonschema

    return fastjsonschema.compile(_schema(), use_default=False)


def _check_with_jsonschema(data: Json) -> None:
    from jsonschema import Draft202012Validator

    error: Any = next(Draft202012Validator(_schema()).iter_errors(data), None)
    if error is None:
        return
    path, rule = list(error.path), error.schema
    if error.validator == "required":
        missing = next(name for name in rule["required"] if name not in error.instance)
        raise InvalidField("".join(path), f"the field {'.'.join([*path, missing])} is missing")
    name = ".".join(path).removeprefix("attributes.")
    expected = "one of " + ", ".join(filter(None, rule["enum"])) if "enum" in rule else rule["title"]
    found = json.dumps(error.instance, ensure_ascii=False)[:60]
    raise InvalidField(path[-1], f"{name} must be {expected}, not {found}")


def _check_parses(name: str, value: Any, parse: Callable[[Any], float]) -> None:
    try:
        if value is not None:
            parse(value)
    except BadInput as error:
        raise InvalidField(name, f"{name}: {error.message}") from None
    except OverflowError:
        raise InvalidField(name, f"{name} is too large") from None


def check_storable(value: Any, depth: int = limits.NESTING) -> None:
    """Refuse what Python's JSON reader lets through but no UTF-8 file or other JSON reader can hold."""
    if isinstance(value, str):
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise BadInput("the text holds bytes that are not valid Unicode") from None
    elif isinstance(value, dict | list):
        if depth == 0:
            raise BadInput(f"values are nested more than {limits.NESTING} deep")
        if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
            raise BadInput("field names must be text")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            if not (isinstance(item, str) and item.isascii()):
                check_storable(item, depth - 1)
    elif not (value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))):
        raise BadInput(f"{value!r} is not a JSON value")


def load_json(text: str) -> Any:
    """Parse JSON strictly, failing only with BadInput."""
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise BadInput(f"not valid JSON: {cause} at column {error.colno}", line=error.lineno) from None
    except RecursionError:
        raise BadInput(f"values are nested more than {limits.NESTING} deep") from None
    except ValueError as error:
        raise BadInput(f"not valid JSON: {error}") from None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
