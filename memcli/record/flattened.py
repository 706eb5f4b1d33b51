"""A record after a Markdown formatter that knows no front matter, and took the header for a heading."""

import json
import re

from memcli.record.yaml_write import quoted

_FLATTENED = re.compile(r"_{70}\n\n## (spec: [^\n]*)\n\n?")  # mdformat
_UNINDENTED = re.compile(r"---\n\n(spec: .*?)\n-{3,}\n", re.DOTALL)  # Biome
_TOP = "spec|id|key|kind|version|supersedes|content_type|address|written_by|lifecycle|attributes"
_FIELD = re.compile(rf"(?:^| )({_TOP}|level|value|type|name|expires_at|extended_by|\w+\.[\w.-]+):(?= |$)")


def unflattened(text: str) -> str:
    """The file with its header back in lines. Any other text stays as it is."""
    if found := _UNINDENTED.match(text):
        nested = (
            line if re.match(rf"(?:{_TOP}):| |#", line) else f"  {line}" for line in found[1].split("\n")
        )
        return "---\n" + "\n".join(nested) + f"\n---\n{text[found.end() :]}"
    found = _FLATTENED.match(text)
    if not found:
        return text
    _, *parts = _FIELD.split(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", found[1]))
    fields: list[list[str]] = []
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        if fields and fields[-1][1].startswith(' "') and not fields[-1][1].endswith('"'):
            fields[-1][1] += f" {name}:{value}"  # it only looked like a field
        else:
            fields.append([name, value])
    lines = [
        f"{'' if re.fullmatch(_TOP, name) else '  '}{name}:{_requoted(value)}\n" for name, value in fields
    ]
    return f"---\n{''.join(lines)}---\n{text[found.end() :]}"


def _requoted(value: str) -> str:
    """The quotes within a quoted value have lost their backslashes."""
    if not value.startswith(' "'):
        return value
    try:
        return " " + quoted(json.loads('"' + value[2:-1].replace('"', '\\"') + '"'))
    except ValueError:
        return value
