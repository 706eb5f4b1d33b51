"""The cases and the schemas: inside the package in a wheel, beside it in a checkout."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from memcli.record.model import Json

_PACKAGE = Path(__file__).parents[2]


def _files(in_wheel: str, in_checkout: str) -> list[Json]:
    folder = _PACKAGE / in_wheel if (_PACKAGE / in_wheel).is_dir() else _PACKAGE.parent / in_checkout
    return [json.loads(file.read_bytes()) for file in sorted(folder.glob("*.json"))]


def cases() -> list[Json]:
    return [case for file in _files("agents/conformance/cases", "conformance") for case in file["cases"]]


def schema(name: str) -> Json:
    return next(one for one in _files("schemas", "schemas") if one["$id"].endswith(f":{name}"))


@cache
def validator(name: str) -> Draft202012Validator:
    """For a schema such as `record`, or a part such as `operations#/$defs/read_result`."""
    schemas = [(schema["$id"], Resource.from_contents(schema)) for schema in _files("schemas", "schemas")]
    return Draft202012Validator(
        {"$ref": f"urn:agent-memory:0.1:{name}"}, registry=Registry().with_resources(schemas)
    )
