"""Editing one table of a TOML file. Whatever else it holds keeps its bytes."""

from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memcli.errors import BadInput

_MARK = "\ufeff"  # Notepad and PowerShell start a file with it


def _spelled(document: Any, text: str) -> str:
    return _MARK * text.startswith(_MARK) + tomlkit.dumps(document)


def _parse(text: str) -> Any:
    try:
        return tomlkit.parse(text.removeprefix(_MARK))
    except TOMLKitError as error:
        raise BadInput(f"not valid TOML ({error})") from None


def get(text: str, group: str, name: str) -> Any:
    tables = _parse(text).unwrap().get(group, {})
    if not isinstance(tables, dict):
        raise BadInput(f"{group} is not a table")
    return tables.get(name)


def _block(text: str, group: str, name: str, values: dict[str, Any]) -> str:
    block = "\n" + tomlkit.dumps({group: {name: values}})
    return block.replace("\n", "\r\n") if "\r\n" in text else block


def put(text: str, group: str, name: str, values: dict[str, Any]) -> str:
    document = _parse(text)
    if get(text, group, name) is not None:
        table = document[group][name]
        table.update({key: value for key, value in values.items() if table.get(key) != value})
    elif isinstance(document.get(group), tomlkit.items.InlineTable):
        raise BadInput(f"{group} is an inline table", f"Write its entries as [{group}.NAME] tables.")
    else:
        # At the end, so that no comment is parted from its table.
        text += _block(text, group, name, values)
        _parse(text)
        return text
    return _spelled(document, text)


def drop(text: str, group: str, name: str) -> str:
    document = _parse(text)
    before, block, after = text.partition(_block(text, group, name, get(text, group, name)))
    if block and (not after or before.endswith("\n")):
        with suppress(BadInput):
            if get(before + after, group, name) is None:
                return before + after
    del document[group][name]
    return _spelled(document, text)
