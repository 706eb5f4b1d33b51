"""One config file of a client, and mem's entries in it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memcli.agents import jsonc
from memcli.agents.clients import Client
from memcli.agents.setup import entries, toml
from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.record.model import Json


class Config:
    """`receipt` holds what the text cannot tell an undo: what was there already, though empty."""

    def __init__(self, path: Path, receipt: Json) -> None:
        self.path, self.receipt = path, receipt
        self.before = read_bytes(path) if os.path.exists(path) else None
        try:
            self._original = (self.before or b"").decode()
        except UnicodeDecodeError:
            raise BadInput("the file is not UTF-8") from None
        self._is_toml = path.suffix == ".toml"
        self._empties: dict[str, str] = receipt.setdefault("empties", {})
        self._is_blank = not self._original if self._is_toml else jsonc.is_blank(self._original)
        self._filler = "" if self._is_toml else "{}\n"
        self._text = self._original
        if self._is_blank and not self._is_toml:
            self._text += "\n" * bool(self._text) + self._filler
        self._unedited = self._text

    def result(self) -> bytes | None:
        """The new bytes, or None for no file."""
        if self._text == self._unedited:
            return self.before
        if self._is_blank:
            self.receipt["blank"] = None if self.before is None else len(self._original)
        elif "blank" in self.receipt:
            length = self.receipt["blank"]
            if self._text[length or 0 :].strip() == self._filler.strip():
                self.receipt.pop("blank")
                return None if length is None else self._text[:length].encode()
        return self._text.encode()

    def _get(self, keys: tuple[str, ...]) -> Any:
        return toml.get(self._text, *keys) if self._is_toml else jsonc.get(self._text, keys)

    def server(self, keys: tuple[str, ...]) -> Json | None:
        entry = self._get(keys)
        return entry if entries.is_server(entry) else None

    def set_server(self, keys: tuple[str, ...], entry: Json | None) -> None:
        """Fields that a person added to the entry, such as `env`, are kept."""
        text, is_there = self._text, self.server(keys) is not None
        if entry is None:
            if is_there:
                text = toml.drop(text, *keys) if self._is_toml else jsonc.drop(text, keys, self._empties)
        elif not is_there and self._get(keys) is not None:
            raise BadInput(f"mem did not write the server named {keys[-1]!r}", "Rename or remove it.")
        elif self._is_toml:
            text = toml.put(text, keys[0], keys[1], entry)
        elif is_there:
            for name, value in entry.items():
                text = jsonc.put(text, (*keys, name), value, self._empties)
        else:
            text = jsonc.put(text, keys, entry, self._empties)
        self._text = text

    def set_server_for_all(self, keys: tuple[str, ...], entry: Json | None) -> None:
        """One that a person added under the same name stays as it is."""
        present = self.server(keys)
        if not present or entries.IF_SET_UP in present["args"]:
            self.set_server(keys, entry)

    def set_default(self, keys: tuple[str, ...], value: Any, *, wanted: bool) -> None:
        """A setting that mem gives only where there is none, and takes back only if it gave it."""
        name = ".".join(keys)
        if wanted and self._get(keys) is None:
            self._text, self.receipt[name] = jsonc.put(self._text, keys, value, self._empties), True
        elif not wanted and self.receipt.pop(name, None) and self._get(keys) == value:
            self._text = jsonc.drop(self._text, keys, self._empties)

    def _events(self) -> list[str]:
        events = self._get(("hooks",))
        return list(events) if isinstance(events, dict) else []

    def _handlers(self, event: str) -> Iterator[tuple[jsonc.Keys, str]]:
        groups = self._get(("hooks", event))
        for at, group in enumerate(groups if isinstance(groups, list) else []):
            if entries.is_hook(group):
                yield ("hooks", event, at), group["command"]
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for place, handler in enumerate(handlers if isinstance(handlers, list) else []):
                if entries.is_hook(handler):
                    yield ("hooks", event, at, "hooks", place), handler["command"]

    def hooks(self) -> dict[str, str]:
        return {event: command for event in self._events() for _, command in self._handlers(event)}

    def is_on(self, setting: str) -> bool:
        return self._get((setting,)) is True

    def set_hooks(self, client: Client, commands: dict[str, str]) -> None:
        for event in dict.fromkeys([*self._events(), *reversed(commands)]):
            found, command = [keys for keys, _ in self._handlers(event)], commands.get(event)
            for keys in reversed(found[bool(command) :]):
                self._text = jsonc.drop(self._text, keys, self._empties)
            if command and found:
                self._text = jsonc.put(self._text, (*found[0], "command"), command, self._empties)
            elif command:
                handler = {"type": "command", "command": command, "timeout": client.hook_timeout}
                added = handler if client.has_flat_hooks else {"hooks": [handler]}
                self._text = jsonc.put(self._text, ("hooks", event, -1), added, self._empties)
