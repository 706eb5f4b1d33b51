"""Caches in `local/` that need no validating: one that is damaged, old or came with a clone reads as absent."""

import json
import zlib
from contextlib import suppress
from typing import Any

from memcli.disk.files import read_bytes, write_cache
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput

_VERSION = 1


def load(folder: Folder | None, name: str) -> Any:
    if folder is not None:
        with suppress(OSError, BadInput, ValueError):
            seal, _, data = read_bytes(folder.part(f"local/{name}")).partition(b"\n")
            if seal == _seal(folder, data):
                return json.loads(data)
    return None


def save(folder: Folder | None, name: str, value: Any) -> None:
    if folder is not None:
        with suppress(OSError, BadInput):
            file, data = folder.local(name), json.dumps(value, separators=(",", ":")).encode()
            write_cache(file, _seal(folder, data) + b"\n" + data)


def _seal(folder: Folder, data: bytes) -> bytes:
    return f"{_VERSION} {folder.part('local').stat().st_ino} {zlib.crc32(data)}".encode()
