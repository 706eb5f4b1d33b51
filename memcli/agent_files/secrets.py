"""Masking an agent file before it is parsed, so that no key, id or spelling is made from a secret."""

import re
from contextlib import suppress

from memcli.errors import BadInput
from memcli.formats.model import Source
from memcli.formats.registry import shape_of
from memcli.formats.shapes.graph import Graph
from memcli.record.model import Record
from memcli.record.secrets.masking import Masker, Secret
from memcli.record.secrets.scan import masked, with_lines
from memcli.record.yaml_write import quoted


def without_escaped_secrets(masker: Masker, record: Record) -> Record:
    """The record without the secrets that its file's header spells with YAML escapes."""

    def clean(quote: re.Match[str]) -> str:
        with suppress(BadInput):
            value = load_yaml(quote[0])
            if (kept := masker.text(value)) != value:
                return quoted(kept)
        return quote[0]

    raw = record.text("mem.raw.header")
    if "\\" not in raw:
        return record
    from memcli.record.yaml_read import load_yaml

    return record.with_attributes({"mem.raw.header": re.sub(r'(?s)(?<!\\)"(?:[^"\\]|\\.)*+"', clean, raw)})


def masked_file(masker: Masker, source: Source, text: str) -> tuple[str, list[tuple[int, Secret]]]:
    """The masked text, and each secret with its line."""
    if not isinstance(shape_of(source), Graph):
        findings = masker.findings(text)
        located = [
            (line, Secret(kind, text[start:end])) for line, (start, end, kind) in with_lines(text, findings)
        ]
        return masked(text, findings), located
    clean, located = [], []
    for number, raw in enumerate(text.split("\n"), 1):
        clean.append(masker.json_text(raw))
        located += [(number, secret) for secret in masker.take()]
    return "\n".join(clean), located
