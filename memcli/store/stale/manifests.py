"""The names that a Makefile, a justfile or a package.json lets one run."""

import json
import re
from contextlib import suppress

from memcli.errors import BadInput
from memcli.record.encoding import decode, text_of

FILE_NAMES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "script": ("package.json",),
}
_INCLUDED = {".mk": "make", ".just": "just"}
_MAKE_RULE = re.compile(r"^(?![\s#])([^:=#\n]++)::?+(?!=)", re.MULTILINE)
_JUST_RECIPE = re.compile(r"^(?:(?:alias|mod\??) +([\w-]+)|@?([\w-]++)(?: [^:\n]*+)?:(?!=))", re.MULTILINE)


def kind_of(path: str) -> str | None:
    name = path.rpartition("/")[2]
    by_name = (kind for kind, names in FILE_NAMES.items() if name in names)
    return next(by_name, None) or _INCLUDED.get(name[name.rfind(".") :])


def names_in(kind: str, data: bytes) -> set[str]:
    """A name with `%` or `*` is a pattern."""
    try:
        text = decode(data)[0]
    except BadInput:
        return set()
    if kind == "make":
        # A variable may stand for any text.
        rules = (re.sub(r"\$[({][^)}]{0,80}[)}]", "*", rule) for rule in _MAKE_RULE.findall(text))
        return {name for rule in rules for name in rule.split() if name.strip("*%")}
    if kind == "just":
        return {alias or recipe for alias, recipe in _JUST_RECIPE.findall(text)}
    return _keys(text, "scripts")


def programs_in(data: bytes) -> set[str]:
    """A package's dependencies, whose programs pnpm, Yarn and Bun run just like scripts."""
    text = text_of(data)
    return {name.rpartition("/")[2] for name in _keys(text, "dependencies", "devDependencies")}


def offers(names: set[str], name: str) -> bool:
    patterns = (re.split(r"[%*]", one) for one in names if "%" in one or "*" in one)
    return name in names or any(
        (parts[0] or parts[-1]) and name.startswith(parts[0]) and name.endswith(parts[-1])
        for parts in patterns
    )


def _keys(text: str, *tables: str) -> set[str]:
    with suppress(ValueError, AttributeError, RecursionError):
        package = json.loads(text)
        return {name for table in tables for name in package.get(table, {}).keys()}  # noqa: SIM118
    return set()
