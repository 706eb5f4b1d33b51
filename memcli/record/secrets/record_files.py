"""Secrets in a record's file, whose header can hold more than the record does: comments, anchors, tags."""

from memcli.record.encoding import decode
from memcli.record.file import dump, split
from memcli.record.model import Record
from memcli.record.secrets.masking import Masker, Secret
from memcli.record.secrets.scan import Finding, masked, with_lines

_MOST_SEARCHED_FOR = 100


def mask_file(masker: Masker, record: Record, data: bytes) -> tuple[Record, bytes]:
    """The record that `data` spells, and that spelling, both masked."""
    clean = masker.record(record)
    if clean != record:
        data = dump(clean, data)
    header, body, _ = split(data)
    if findings := _in_spelling(masker, clean, header):
        data = f"---\n{masked(header, findings)}---\n{body}".encode()
    return clean, data


def locate(masker: Masker, record: Record, data: bytes) -> list[tuple[int, Secret]]:
    """Each secret in the file, with its line."""
    masker.record(record)
    _in_spelling(masker, record, split(data)[0])
    secrets = dict.fromkeys(masker.take())
    if not secrets:
        return []
    text = decode(data)[0].replace("\r\n", "\n")
    lines: dict[str, list[int]] = {}
    for line, (start, end, _) in with_lines(text, masker.findings(text)):
        lines.setdefault(text[start:end], []).append(line)
    located = []
    for number, secret in enumerate(secrets):
        if secret.text not in lines:  # the file spells it in another way, as with escapes
            at = text.find(secret.text.split("\n")[0][:20]) if number < _MOST_SEARCHED_FOR else 0
            lines[secret.text] = [text.count("\n", 0, max(at, 0)) + 1]
        located += [(line, secret) for line in lines[secret.text]]
    return sorted(located)


def _in_spelling(masker: Masker, record: Record, header: str) -> list[Finding]:
    findings = masker.findings(header) if any(mark in header for mark in "#&!") else []
    if findings:
        # Values are judged as values, and not again as YAML happens to spell them.
        plain = split(dump(record))[0]
        in_values = {plain[start:end] for start, end, _ in masker.findings(plain)}
        findings = [one for one in findings if header[one.start : one.end] not in in_values]
    masker.found += [Secret(kind, header[start:end]) for start, end, kind in findings]
    return findings
