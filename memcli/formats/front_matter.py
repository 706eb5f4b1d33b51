"""The front matter of agent files, a third of which is not valid YAML.

Each field is read by itself, and a bare value is taken literally, as Cursor takes it. So one odd field
costs no other, and a field can be replaced without touching the rest.
"""

import re
from typing import Any

from memcli.errors import BadInput
from memcli.record.globs import readable, split_commas
from memcli.record.model import Json

_FIELD = re.compile(r"[\"']?([\w$][\w$. -]{0,80}?)[\"']? {0,9}:")


def _chunks(header: str) -> list[tuple[str, str]]:
    """The header cut into (field name, its lines). Fences and comments have no name."""
    chunks: list[tuple[str, list[str]]] = []
    for line in re.findall(r"[^\n]*\n|[^\n]+", header):
        if found := _FIELD.match(line):
            chunks.append((found[1], [line]))
        elif not chunks or line.startswith(("---", "#")):
            chunks.append(("", [line]))
        else:
            chunks[-1][1].append(line)
    return [(name, "".join(lines)) for name, lines in chunks]


def fields(header: str) -> Json:
    return {name: _value(text.partition(":")[2]) for name, text in _chunks(header) if name}


def _value(text: str) -> Any:
    from memcli.record.yaml_read import load_yaml

    first, *rest = (line.strip() for line in text.strip(" \t").rstrip().split("\n"))
    if first[:1] in ("", '"', "'", "[", "|", ">"):
        try:
            return load_yaml(f"value: {text}")["value"]
        except BadInput:
            pass
    if not first and any(line.startswith("-") for line in rest):
        return [_unquoted(line[1:].strip()) for line in rest if line.startswith("-")]
    return _unquoted(" ".join([first, *rest]).strip())


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(as_text, value)) + "]"
    return "" if value is None else str(value).strip()


def as_word(value: Any) -> str:
    """A flag or a keyword, in lower case and without a comment after it."""
    return as_text(value).partition("#")[0].strip().lower()


def as_globs(value: Any) -> list[str]:
    if isinstance(value, list):
        return [readable(glob) for item in value for glob in split_commas(as_text(item))]
    text = as_text(value).partition(" #")[0].strip()
    is_list = text.startswith("[") and text.endswith("]") and "]" not in text[:-1]
    globs = [] if text in ("null", "~") else split_commas(text[1:-1] if is_list else text)
    return list(map(readable, globs))


def written(lines: dict[str, str]) -> str:
    """A new header from each field's lines; none if there are no fields."""
    return f"---\n{''.join(lines.values())}---\n" if lines else ""


def patched(header: str, before: dict[str, str], after: dict[str, str]) -> str:
    """`header`, with only the fields that differ between `before` and `after` written anew."""
    if not header:
        return written(after) if before != after else ""
    changes = {
        name: after.get(name, "") for name in {**before, **after} if before.get(name) != after.get(name)
    }
    chunks = _chunks(header)
    closing = max(at for at, (_, text) in enumerate(chunks) if text.startswith("---"))
    texts = [changes.get(name, text) for name, text in chunks]
    added = [text for name, text in changes.items() if all(name != known for known, _ in chunks)]
    return "".join([*texts[:closing], *added, *texts[closing:]])
