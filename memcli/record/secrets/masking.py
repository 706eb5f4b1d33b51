"""Masking the secrets in text, JSON and records, and keeping count of them."""

import json
import re
import uuid
from collections.abc import Container
from dataclasses import replace
from typing import Any, NamedTuple

from memcli.errors import BadInput
from memcli.record.model import Json, Record, as_list, from_valid_json
from memcli.record.names import digest, slug
from memcli.record.secrets.scan import Finding, find, masked
from memcli.record.secrets.values import kind_by_name
from memcli.record.validate import check_storable, load_json

_LONGEST_REMEMBERED = 80
_NAME_ENDINGS = (
    "word",
    "wd",
    "phrase",
    "pass",
    "token",
    "secret",
    "key",
    "base",
    "credential",
    "credentials",
)


class Secret(NamedTuple):
    kind: str
    text: str

    def __repr__(self) -> str:
        return f"Secret({self.kind})"


def fingerprint(text: str) -> str:
    """Names a false alarm that was allowed, whatever its line ends."""
    return digest("".join(text.split()), 32)


class Masker:
    """Each method gives its argument with the secrets masked, and adds those to `found`."""

    def __init__(self, allowed: Container[str] = ()) -> None:
        self.found: list[Secret] = []
        self._allowed = allowed
        self._clean: set[str] = set()  # most of a header is the same in every record

    def take(self) -> list[Secret]:
        """What was found since the last call."""
        found, self.found = self.found, []
        return found

    def findings(self, text: str) -> list[Finding]:
        return [one for one in find(text) if fingerprint(text[one.start : one.end]) not in self._allowed]

    def text(self, text: str) -> str:
        if text in self._clean:
            return text
        findings = self.findings(text)
        if not findings and len(text) <= _LONGEST_REMEMBERED:
            self._clean.add(text)
        self.found += [Secret(kind, text[start:end]) for start, end, kind in findings]
        return masked(text, findings)

    def value(self, value: Any, name: str = "") -> Any:
        """A JSON value that `check_storable` has passed, and the name that it stands under."""
        if isinstance(value, str):
            clean = self.text(value)
            return self._named(name, clean) if clean == value else clean
        if isinstance(value, dict):
            return self._mapping(value)
        if isinstance(value, list):
            return [self.value(item, name) for item in value]
        return self._named(name, value) if type(value) is int and value >= 1000 else value

    def json_text(self, text: str) -> str:
        """JSON stays valid, and keeps its spelling where it can. Escapes hide nothing."""
        try:
            value = load_json(text)
            check_storable(value)
        except BadInput:
            return self.text(text)
        clean = self.value(value)
        # The spelling can hold what the value lacks, such as the first of two fields with one name.
        spelled = masked(text, self.findings(text)) if clean != value else self.text(text)
        try:
            if load_json(spelled) == clean:
                return spelled
        except BadInput:
            pass
        return json.dumps(clean, ensure_ascii=False) + text[len(text.rstrip()) :]

    def body(self, text: str, content_type: str | None) -> str:
        return self.json_text(text) if content_type == "application/json" else self.text(text)

    def record(self, record: Record) -> Record:
        start = len(self.found)
        fields = record.to_json()
        del fields["body"]
        header, body = self._mapping(fields), self.body(record.body, record.content_type)
        if len(self.found) == start:
            return record
        clean = from_valid_json({**header, "body": body})
        # Two ids must not become one, and `supersedes` must still name them.
        retired = list(map(self._id, as_list(record.supersedes)))
        return replace(
            clean,
            id=self._id(record.id),
            supersedes=retired[0] if isinstance(record.supersedes, str) else retired or record.supersedes,
            key=_without_slugs(clean.key, self.found[start:]),
        )

    def _id(self, id_: str) -> str:
        return str(uuid.UUID(digest(id_, 32), version=4)) if self.findings(id_) else id_

    def _mapping(self, mapping: Json) -> Json:
        clean: Json = {}
        for name, value in mapping.items():
            # As in a list of environment variables or headers: {"name": ..., "value": ...}
            label = mapping.get("name", mapping.get("key")) if name == "value" else name
            free = self.text(name)
            if free != name and (free in clean or free in mapping):
                free = f"{free}-{len(clean)}"
            clean[free] = self.value(value, label if isinstance(label, str) else name)
        return clean

    def _named(self, name: str, value: str | int) -> str | int:
        name, text = name[-40:], str(value)
        if name.lower().endswith("authorization"):
            kind = "authorization" if self.findings(f"{name}: {text}") else None
        else:
            kind = (
                kind_by_name(name, text) if name.lower().endswith(_NAME_ENDINGS) and name != "key" else None
            )
        if kind is None or fingerprint(text) in self._allowed:
            return value
        self.found.append(Secret(kind, text))
        return masked(text, [Finding(0, len(text), kind)])


def kinds_of(secrets: list[Secret]) -> list[str]:
    return sorted({secret.kind for secret in secrets})


def _without_slugs(key: str, secrets: list[Secret]) -> str:
    """A key that was made from the text holds a secret in lower case and cut short, where no rule sees it."""
    words = {word for secret in secrets for word in slug(secret.text, 200).split("-")}
    starts = {word[:12] for word in words if len(word) >= 12 or (len(word) >= 6 and not word.isalpha())}
    return re.sub(r"[^\W_]+", lambda word: "masked" if word[0][:12] in starts else word[0], key)
