"""Editing JSON with comments in place. Whatever an edit does not name keeps its bytes."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from memcli.errors import BadInput

Keys = tuple[str | int, ...]
_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_DECODER = json.JSONDecoder()


@dataclass
class _Node:
    start: int
    end: int = 0
    value: Any = None
    label: int = 0  # where its key starts, or itself in a list
    comma: int | None = None
    comma_before: int | None = None
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _node(text: str, start: int) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _DECODER.raw_decode(text, start)
        return _Node(start, end, value)
    node, at = _Node(start), _skip(text, start + 1)
    comma = None
    while not text.startswith(closer, at):
        label = at
        key: str | int = len(node.children)
        if closer == "}":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, at)
            if not isinstance(key, str) or not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting a quoted name and ':'", text, label)
            at = _skip(text, at + 1)
        child = node.children[key] = _node(text, at)
        child.label, child.comma_before, at = label, comma, _skip(text, child.end)
        if text.startswith(",", at):
            comma = child.comma = at
            at = _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
    values = {key: child.value for key, child in node.children.items()}
    node.end, node.value = at + 1, values if closer == "}" else list(values.values())
    return node


@lru_cache(maxsize=2)
def _parse(text: str) -> _Node:
    try:
        root = _node(text, _skip(text, 0))
        if (end := _skip(text, root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        raise BadInput(f"not valid JSON ({error.msg})", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise BadInput("the JSON is nested too deeply, or holds too long a number") from None
    return root


def _trail(text: str, keys: Keys) -> list[_Node]:
    """The nodes from the root along `keys`, as far as they exist."""
    trail = [_parse(text)]
    for depth, key in enumerate(keys):
        wanted, name = (dict, "an object") if isinstance(key, str) else (list, "a list")
        if not isinstance(trail[-1].value, wanted):
            raise BadInput(f"{'.'.join(map(str, keys[:depth])) or 'the top level'} is not {name}")
        if key not in trail[-1].children:
            break
        trail.append(trail[-1].children[key])
    return trail


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def get(text: str, keys: Keys) -> Any:
    trail = _trail(text, keys)
    return trail[-1].value if len(trail) > len(keys) else None


def put(text: str, keys: Keys, value: Any, empties: dict[str, str]) -> str:
    """Set a value; the index -1 adds to a list. `empties` learns how a container looked before it was filled."""
    trail = _trail(text, keys)
    node, depth = trail[-1], len(trail) - 1
    if depth == len(keys):
        return text if node.value == value else text[: node.start] + _dump(value) + text[node.end :]
    for key in reversed(keys[depth + 1 :]):
        value = {key: value} if isinstance(key, str) else [value]
    label = f"{_dump(keys[depth])}: " if isinstance(keys[depth], str) else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    inside, lead = node.start + 1, newline + step * (depth + 1)
    member = lead + label + _dump(value, step).replace("\n", lead)
    if node.children and not label:
        # At the end, since Codex trusts a hook by its place in the list.
        end = node.children[len(node.children) - 1].end
        return f"{text[:end]},{member}{text[end:]}"
    if node.children:
        # In front, since the last member would need a comma.
        return f"{text[:inside]}{member},{text[inside:]}"
    inner = text[inside : node.end - 1]
    if not inner.strip():
        empties[_dump(keys[:depth])] = inner
        return text[:inside] + member + newline + step * depth + text[node.end - 1 :]
    return text[:inside] + member + text[inside:]


def drop(text: str, keys: Keys, empties: dict[str, str]) -> str:
    """Undo `put`: the value goes, and so do the containers that were there only to hold it."""
    trail = _trail(text, keys)
    if len(trail) <= len(keys):
        return text
    parent, node = trail[-2:]
    # The line break stays where it ends a comment and something follows on the line.
    start = len(text[: node.label].rstrip(" \t\r\n"))
    rest = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    if "//" in text[max(text.rfind("\n", 0, start), parent.start) : start] and rest[:1] not in "\r\n":
        start = node.label
    head = text[:start]
    if node.comma is None and (comma := node.comma_before):
        head = head[:comma] + head[comma + 1 :]
    text = head + rest
    parent = _trail(text, keys[:-1])[-1]
    if isinstance(keys[-1], str) and keys[-1] in parent.children:  # the name stood twice
        return drop(text, keys, empties)
    if text[parent.start + 1 : parent.end - 1].strip():
        return text
    inner = empties.pop(_dump(keys[:-1]), None)
    if inner is None and len(keys) > 1:
        return drop(text, keys[:-1], empties)
    return text[: parent.start + 1] + (inner or "") + text[parent.end - 1 :]


def _dump(value: Any, indent: str | None = None) -> str:
    return json.dumps(value, indent=indent)
