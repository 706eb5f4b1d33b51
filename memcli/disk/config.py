"""A store's config.toml."""

import json
import re
import tomllib
from typing import Any, TypeVar

from memcli.disk.files import read_bytes
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.encoding import decode
from memcli.record.model import Address

FORMAT = 3  # `store/upgrade.py` brings earlier ones to it
Value = TypeVar("Value")
# tomllib takes time and memory by the square of a dotted name's length.
_DEEP_NAME = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{limits.NESTING}}}"""
_TYPE_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


class Config:
    def __init__(self, folder: Folder) -> None:
        self.path = folder.part("config.toml")
        self._text = ""
        try:
            if self.path.exists():
                data = read_bytes(self.path, limits.CONFIG_BYTES)
                # Every command reads this file, and a keyword search has no time for one more import.
                self._text = data.decode() if data.isascii() else decode(data)[0]
            if self._text.count(".") >= limits.NESTING and re.search(_DEEP_NAME, self._text):
                raise BadInput(f"values are nested more than {limits.NESTING} deep")
            self._values = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{self.path}: {error}", "Mend it, or get it back with git restore.") from None
        self.format = self.get("format", 1)
        if self.format > FORMAT:
            raise BadInput(
                f"{folder.path} has store format {self.format}, and this mem reads formats up to {FORMAT}",
                "Upgrade mem.",
            )

    @property
    def address(self) -> Address:
        return Address("repo", self.get("address.repo", self.path.parent.parent.name))

    def get(self, dotted_name: str, default: Value) -> Value:
        """A setting, which must be of the default's type. A list holds text."""
        value: Any = self._values
        for step in dotted_name.split("."):
            if not isinstance(value, dict) or step not in value:
                return default
            value = value[step]
        if type(default) is float and type(value) is int:
            value = float(value)
        mixed = isinstance(value, list) and not all(isinstance(item, str) for item in value)
        if type(value) is not type(default) or mixed:
            expected = _TYPE_NAMES.get(type(default), "a table")
            raise BadInput(f"{self.path}: {dotted_name} must be {expected}, not {value!r}")
        return value

    def edited(self, changes: dict[str, Any]) -> bytes:
        """The file with these dotted names set, or removed for None. Comments are kept."""
        import tomlkit

        document = tomlkit.parse(self._text)
        for dotted_name, value in changes.items():
            *tables, name = dotted_name.split(".")
            table: Any = document
            for step in tables if value is not None or tables[0] in document else ():
                table = table.setdefault(step, tomlkit.table())
            if value is None:
                table.pop(name, None)
            else:
                table[name] = value
        return tomlkit.dumps(document).encode()


def new_config(repo: str = "", project: str = "", id_: str = "") -> bytes:
    text = f"format = {FORMAT}\n"
    if repo:
        text += "\n# Fixed here, so that clones and forks agree.\n[address]\n"
        text += f"repo = {json.dumps(repo, ensure_ascii=False)}\n"
        text += f"project = {json.dumps(project, ensure_ascii=False)}\n"
    if id_:
        text += f'id = "{id_}"\n'
    return text.encode(errors="replace")
