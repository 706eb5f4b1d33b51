"""Records as they are: a folder of record files, or one JSON record a line."""

import json
from collections.abc import Iterable
from typing import Any

from memcli.errors import BadInput, Problem
from memcli.formats.markdown import front_matter
from memcli.record.model import SPEC, Record
from memcli.record.validate import from_json, load_json

JSON_FILE_NAME = "records.jsonl"


def looks_like_record(text: str) -> bool:
    return SPEC in front_matter(text)


def looks_like_json_records(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and '"spec"' in text and SPEC.partition("/")[0] in text


def read_json(text: str, path: str) -> tuple[list[Record], list[Problem]]:
    """One record a line. An indented object or array, such as `mem list --json` prints, is read too."""
    records, problems = [], []
    for number, item in _items(text):
        try:
            data: Any = load_json(item) if isinstance(item, str) else item
            is_result = isinstance(data, dict) and "record" in data and "spec" not in data
            records.append(from_json(data["record"] if is_result else data))
        except BadInput as error:
            place = "this line" if isinstance(item, str) else f"item {number}"
            problems.append(
                Problem(path, f"{error}; {place} was skipped", number if isinstance(item, str) else None)
            )
    return records, problems


def _items(text: str) -> Iterable[tuple[int, object]]:
    start = text.lstrip()
    if start.startswith("[") or start.partition("\n")[0].strip() == "{":
        try:
            whole = load_json(text)
            return enumerate(whole if isinstance(whole, list) else [whole], 1)
        except BadInput:
            if start.partition("\n")[0].strip() in ("[", "{"):
                raise
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def write_json(records: Iterable[Record]) -> bytes:
    # Readers that split lines as Python does would break a record at these three.
    breaks = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}
    lines = (json.dumps(record.to_json(), ensure_ascii=False) for record in records)
    return "".join(f"{line if line.isascii() else line.translate(breaks)}\n" for line in lines).encode()
