"""Bytes to text and back, for files as editors and shells really save them."""

import codecs
from contextlib import suppress
from typing import Any

from memcli.errors import BadInput

_MARKS = {
    "utf-8-bom": codecs.BOM_UTF8,
    "utf-32-le-bom": codecs.BOM_UTF32_LE,  # starts with the UTF-16 mark, so it is tried first
    "utf-32-be-bom": codecs.BOM_UTF32_BE,
    "utf-16-le-bom": codecs.BOM_UTF16_LE,
    "utf-16-be-bom": codecs.BOM_UTF16_BE,
}
# As a stored source may name them.
ENCODINGS = (*_MARKS, "utf-8", "utf-16-le", "utf-16-be", "windows-1252", "latin-1")
_NAMES = {"utf_8": "utf-8", "cp1252": "windows-1252", "latin_1": "latin-1"}
# Python's cp1252 leaves five bytes undefined. A stored source may hold them, as control characters.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


def _match(data: bytes) -> Any:
    from charset_normalizer import from_bytes

    # With no sample to judge, it never guesses: a byte order mark decides, or the first encoding that fits.
    candidates = ["utf_16", "utf_32", *_NAMES]
    return from_bytes(data, steps=1, chunk_size=0, cp_isolation=candidates, preemptive_behaviour=False).best()


def text_of(data: bytes) -> str:
    """The text of any bytes, such as a log's."""
    return str(_match(data))


def decode(data: bytes) -> tuple[str, str]:
    """A text file's text, and the name of the encoding that `encode` needs to give the same bytes."""
    match = _match(data)
    if match.bom:
        return str(match), next(name for name, mark in _MARKS.items() if data.startswith(mark))
    if b"\0" in (data[:2] if match.encoding == "utf_8" else data):
        raise BadInput("this is a binary file, or UTF-16 with no byte order mark", "Save text as UTF-8.")
    return str(match), _NAMES[match.encoding]


def encode(text: str, encoding: str) -> bytes:
    """The bytes of `text`. Text that the encoding cannot hold is written as UTF-8."""
    with suppress(ValueError):
        if encoding == "windows-1252":
            return bytes(map(_WINDOWS_1252.index, text))
        return _MARKS.get(encoding, b"") + text.encode(encoding.removesuffix("-bom"))
    return text.encode()
