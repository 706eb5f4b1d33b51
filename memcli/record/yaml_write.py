"""Writing YAML headers.

New headers are written directly: the bytes must not vary with a library's version, since two branches
that import one file have to agree, and the output must mean the same under YAML 1.1 and 1.2.
"""

import io
import json
import re
import warnings
from typing import Any

from memcli.record.model import Json

_PLAIN = re.compile(r"(?:[^\W\d]|\.[a-z]+/|[0-9a-f]{8}-[0-9a-f]{4}-)[\w./@+() -]*(?<! )")
_RESERVED = frozenset(["y", "n", "yes", "no", "on", "off", "true", "false", "null"])
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LONGEST_SIMPLE_KEY = 250  # YAML stops looking for the colon after 1,024 bytes


def dump_yaml(fields: Json) -> str:
    """Block style for the first two levels, flow style below."""
    lines = []
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            lines.append(_key(name, "\n"))
            lines += ["  " + _key(inner, "\n  ") + f" {flow(item)}" for inner, item in value.items()]
        else:
            lines.append(_key(name, "\n") + f" {flow(value)}")
    return "".join(f"{line}\n" for line in lines)


def flow(value: Any) -> str:
    """One value on one line."""
    if isinstance(value, str):
        return value if _PLAIN.fullmatch(value) and value.lower() not in _RESERVED else quoted(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(name, ' ')} {flow(item)}" for name, item in value.items()) + "}"
    # YAML 1.1 reads an exponent as a number only after a decimal point.
    return re.sub(r"^(-?\d+)e", r"\1.0e", json.dumps(value))


def quoted(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _key(name: str, line_break: str) -> str:
    text = flow(name)
    return f"{text}:" if len(text) <= _LONGEST_SIMPLE_KEY else f"? {text}{line_break}:"


def patch_yaml(text: str, before: Json, after: Json) -> str | None:
    """`text` with the differences applied, keeping its comments, order and spelling. None if it cannot."""
    from ruamel.yaml import YAML
    from ruamel.yaml.nodes import ScalarNode
    from ruamel.yaml.resolver import VersionedResolver

    class DatesAreText(VersionedResolver):
        # ruamel.yaml would respell a date that it recognised.
        def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
            tag = super().resolve(kind, value, implicit)
            return super().resolve(ScalarNode, "text", implicit) if str(tag).endswith(":timestamp") else tag

    editor = YAML()
    editor.Resolver = DatesAreText
    editor.preserve_quotes = True
    editor.width = 1_000_000
    editor.indent(mapping=2, sequence=4, offset=2)
    editor.representer.add_representer(
        type(None), lambda representer, _: representer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    output = io.StringIO()
    try:
        with warnings.catch_warnings(action="ignore"):
            document = editor.load(text)
            _apply(document, before, after, lambda value: editor.load(flow(value)))
            editor.dump(document, output)
    except Exception:  # ruamel.yaml fails in many ways on tags that our reader passes over
        return None
    return output.getvalue()


def _apply(document: Any, before: Json, after: Json, spell: Any) -> None:
    for name in before.keys() - after.keys():
        document.pop(name, None)
    for name, value in after.items():
        if name in before and json.dumps(before[name]) == json.dumps(value):
            continue
        if isinstance(value, dict) and isinstance(document.get(name), dict):
            _apply(document[name], before[name], value, spell)
        else:
            document[name] = spell(value)
