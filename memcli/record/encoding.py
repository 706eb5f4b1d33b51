"""Bytes to text and back, for files as editors and shells really save them."""

import codecs

from memcli.errors import BadInput

_MARKS = {
    "utf-8-bom": codecs.BOM_UTF8,
    "utf-32-le-bom": codecs.BOM_UTF32_LE,  # starts with the UTF-16 mark, so it is tried first
    "utf-32-be-bom": codecs.BOM_UTF32_BE,
    "utf-16-le-bom": codecs.BOM_UTF16_LE,
    "utf-16-be-bom": codecs.BOM_UTF16_BE,
}
ENCODINGS = (*_MARKS, "utf-8", "utf-16-le", "utf-16-be", "windows-1252")
# Python's cp1252 leaves five bytes undefined. Windows maps them to control characters, and so do we.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of the encoding that `encode` needs to give the same bytes."""
    for name, mark in _MARKS.items():
        if data.startswith(mark):
            return _strictly(data[len(mark) :], name.removesuffix("-bom")), name
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if len(data) % 2 == 0 and abs(even - odd) * 4 > min(len(data), 400):
        name = "utf-16-le" if odd > even else "utf-16-be"
        return _strictly(data, name), name
    try:
        return data.decode(), "utf-8"
    except UnicodeDecodeError:
        if b"\0" in data:
            raise BadInput("this is a binary file, not text") from None
        return codecs.charmap_decode(data, "strict", _WINDOWS_1252)[0], "windows-1252"


def encode(text: str, encoding: str) -> bytes:
    """The bytes of `text`. Text that Windows-1252 cannot hold is written as UTF-8."""
    if encoding == "windows-1252":
        fits = set(_WINDOWS_1252) >= set(text)
        return bytes(map(_WINDOWS_1252.index, text)) if fits else text.encode()
    return _MARKS.get(encoding, b"") + text.encode(encoding.removesuffix("-bom"))


def _strictly(data: bytes, codec: str) -> str:
    try:
        return data.decode(codec)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(codec, "replace").count("\n") + 1
        raise BadInput(f"the file starts as {codec.upper()} but holds other bytes", line=line) from None
