"""A file's encoding and line ends, kept apart from its text."""

import re
from collections import Counter
from collections.abc import Iterator

from memcli.record.encoding import decode, encode
from memcli.record.model import Json
from memcli.record.names import digest

_LINE_END = re.compile(r"((?<!\r)\r*\n)")


def to_text(data: bytes) -> tuple[str, Json]:
    """The text with LF line ends, and the spelling with which `to_bytes` gives `data` again."""
    text, encoding = decode(data)
    spelling: Json = {} if encoding == "utf-8" else {"encoding": encoding}
    if "\r" not in text:
        return text, spelling
    if "\n" not in text:
        return text.replace("\r", "\n"), {**spelling, "line_end": "\r"}
    if text.endswith("\r"):  # half of a line end, which a newline after it would make whole
        text, spelling["cut_line_end"] = text.rstrip("\r"), text[len(text.rstrip("\r")) :]
    pieces = _LINE_END.split(text)
    lines, ends = pieces[::2], pieces[1::2]
    usual = Counter(ends).most_common(1)[0][0]
    if usual != "\n":
        spelling["line_end"] = usual
    if len(set(ends)) > 1:
        spelling["other_line_ends"] = {
            name: end for name, end in zip(_line_names(lines), ends, strict=False) if end != usual
        }
    return "\n".join(lines), spelling


def to_bytes(text: str, spelling: Json) -> bytes:
    usual, others = spelling.get("line_end", "\n"), spelling.get("other_line_ends")
    *lines, last = with_lf(text).split("\n")
    ends = [others.get(name, usual) for name in _line_names(lines)] if others else [usual] * len(lines)
    joined = "".join(line + end for line, end in zip(lines, ends, strict=True)) + last
    return encode(joined + spelling.get("cut_line_end", ""), spelling.get("encoding", "utf-8"))


def with_lf(text: str) -> str:
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _line_names(lines: list[str]) -> Iterator[str]:
    """Names that an edit elsewhere in the file does not shift, as it would line numbers."""
    seen: Counter[str] = Counter()
    latest = ""
    for line in lines:
        latest = digest(line, 8) if line.strip() else latest
        seen[latest] += 1
        yield f"{latest}.{seen[latest]}"
