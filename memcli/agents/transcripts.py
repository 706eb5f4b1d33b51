"""What the clients' modules share for reading past conversations."""

import json
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from memcli.agents.events import Json


class Transcript(NamedTuple):
    client: str
    conversation: str  # as the client's hooks name it
    place: str  # a file's path, or whatever the client's module needs to find it
    stamp: str  # changes when the conversation goes on


def in_files(client: str, files: Iterable[tuple[str, Path]]) -> Iterator[Transcript]:
    """Each file comes with its conversation's name."""
    for conversation, file in files:
        try:
            status = file.stat()
        except OSError:
            continue
        yield Transcript(client, conversation, os.fspath(file), f"{status.st_size} {status.st_mtime_ns}")


def rows_of(path: str, *marks: bytes) -> Iterator[Json]:
    """The JSON objects of the lines that hold one of the marks. A broken line costs only itself."""
    with open(path, "rb") as lines:
        for line in lines:
            if any(mark in line for mark in marks):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(row, dict):
                    yield row


def is_within(folder: Any, roots: list[str]) -> bool:
    real = os.path.realpath(folder) if isinstance(folder, str) and folder else ""
    return any(real == root or real.startswith(root + os.sep) for root in roots)


def time_of(stamp: Any) -> int:
    """In milliseconds, since agents that run side by side may meet one error in the same second."""
    try:
        return round(datetime.fromisoformat(stamp).timestamp() * 1000)
    except (TypeError, ValueError, OverflowError):
        return 0


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
