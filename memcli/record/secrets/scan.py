"""Finding the secrets in a text, in time linear in its length."""

import binascii
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memcli.record.secrets.rules import RULES

_HINTS = [(hint, at) for at, rule in enumerate(RULES) for hint in rule.hints]
_LAYERS_OF_BASE64 = 2
_MOST_ECHOES = 50
_SHORTEST_ECHO = 6  # a shorter password, such as `root`, is too often a word of the message
# A run goes on in the next line only as encoders wrap it: after a full line, and up to a line's end.
_BASE64 = re.compile(
    r"""[\w+/-]{16,}+(?:(?<=[\w+/-]{60})\r?\n[ \t]{0,20}[\w+/-]++(?![^=\r\n"']))*+={0,2}""", re.ASCII
)
_STANDARD_ALPHABET = bytes.maketrans(b"-_", b"+/")


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


def find(text: str, layers: int = _LAYERS_OF_BASE64) -> list[Finding]:
    """The secrets, in order. Those that overlap are one."""
    lower = text.lower()
    found = []
    for at in sorted({at for hint, at in _HINTS if hint in lower}):
        rule = RULES[at]
        for match in _compiled(at).finditer(text):
            if rule.accepts(match):
                found.append(Finding(*match.span(match.lastindex or 0), rule.kind))
    if layers and lower != text:
        found += _encoded(text, layers - 1)
    return _merged(found) if len(found) > 1 else found


def masked(text: str, findings: list[Finding] | None = None) -> str:
    pieces, done = [], 0
    for start, end, kind in find(text) if findings is None else findings:
        pieces += [text[done:start], f"[masked:{kind}]"]
        done = end
    return "".join(pieces) + text[done:]


def masked_after(command: str, output: str) -> str:
    """Also without the command's own secrets, which a program may repeat where no rule would know them."""
    for start, end, kind in find(command)[:_MOST_ECHOES]:
        if end - start >= _SHORTEST_ECHO:
            output = output.replace(command[start:end], f"[masked:{kind}]")
    return masked(output)


def with_lines(text: str, findings: list[Finding]) -> Iterator[tuple[int, Finding]]:
    line, counted = 1, 0
    for finding in findings:
        line, counted = line + text.count("\n", counted, finding.start), finding.start
        yield line, finding


@cache
def _compiled(at: int) -> re.Pattern[str]:
    return re.compile(RULES[at].pattern)


def _encoded(text: str, layers: int) -> Iterator[Finding]:
    for run in _BASE64.finditer(text):
        if run[0].islower() or run[0].isupper():
            continue
        data = run[0].encode().translate(_STANDARD_ALPHABET, b"=\r\n \t")
        # A path or a prefix may be part of the run, so the encoding can start at any of four offsets.
        decoded = [_decoded(data[skip:]) for skip in range(4)]
        texts = re.findall(rb"[ -~\t\r\n]{10,}", b"\0".join(decoded))
        if texts and (inner := find(b"\n".join(texts).decode(), layers)):
            yield Finding(*run.span(), f"base64-{inner[0].kind.removeprefix('base64-')}")


def _decoded(data: bytes) -> bytes:
    return binascii.a2b_base64((data[:-1] if len(data) % 4 == 1 else data) + b"==")


def _merged(found: list[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in sorted(found, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged
