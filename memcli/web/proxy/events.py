"""Server-sent events, kept with their bytes so that an unknown one passes as it came."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from typing import NamedTuple

from memcli.record.model import Json

_END = re.compile(rb"(?>\r\n|\r|\n){2}")


class Event(NamedTuple):
    raw: bytes
    data: bytes

    @property
    def json(self) -> Json:
        return object_in(self.data) or {}


def object_in(text: str | bytes) -> Json | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def encoded(data: Json) -> bytes:
    # Half of a surrogate pair, which JavaScript clients send, becomes its JSON escape again.
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def written(data: Json, name: str = "") -> bytes:
    return (name and f"event: {name}\n").encode() + b"data: " + encoded(data) + b"\n\n"


async def events_in(chunks: AsyncIterator[bytes]) -> AsyncIterator[Event]:
    rest = bytearray()
    async for chunk in chunks:
        # One event can span thousands of chunks, so only what could hold its end is searched.
        unsearched = max(len(rest) - 2, 0)
        rest += chunk
        if _END.search(rest, unsearched):
            *whole, last = _END.split(bytes(rest))
            rest = bytearray(last)
            for raw in filter(bytes.strip, whole):
                yield _event(raw)
    if rest.strip():
        yield _event(bytes(rest).rstrip())


def _event(raw: bytes) -> Event:
    raw = raw.lstrip(b"\r\n").removeprefix(BOM_UTF8)  # a chunk may have ended between CR and LF
    lines = [line[5:].strip() for line in raw.splitlines() if line.startswith(b"data:")]
    return Event(raw + b"\n\n", b"\n".join(lines))
