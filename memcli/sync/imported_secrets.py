"""Secrets in files that are read: masked on their way into a store, or only pointed out."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memcli.disk import git
from memcli.errors import BadInput, Problem, notice
from memcli.formats import line_endings
from memcli.formats.model import Source
from memcli.formats.registry import shape_of
from memcli.formats.shapes.graph import Graph
from memcli.record.model import Record
from memcli.record.secrets.masking import Masker, Secret, kinds_of
from memcli.record.secrets.record_files import mask_file
from memcli.record.secrets.scan import masked, with_lines
from memcli.record.yaml_write import quoted
from memcli.store.allowed_secrets import masker_for
from memcli.store.workspace import Workspace
from memcli.sync.input import Input

_MOST_NOTICES_A_FILE = 20


class ImportedSecrets:
    """With no workspace nothing is stored, so it only warns. `private` is for an import into the user's store."""

    def __init__(self, workspace: Workspace | None = None, *, private: bool = False) -> None:
        self.notices: list[Problem] = []
        self.masked: set[tuple[str, str]] = set()  # the identities of the files that must never be written
        self._root: Path | None = workspace.root if workspace else None
        self._private = private
        self._shared = masker_for(workspace.repo) if workspace else Masker()
        self._personal = masker_for(workspace.user) if workspace else self._shared

    def agent_file(self, source: Source, data: bytes, shown: str, *, private: bool) -> bytes:
        """The bytes to parse. Masking comes first, so that no key, id or spelling is made from a secret."""
        private = private or self._private
        masker = self._personal if private else self._shared
        text, spelling = line_endings.to_text(data)
        clean, found = _masked_text(masker, text, is_graph=isinstance(shape_of(source), Graph))
        if not found:
            return data
        masks = bool(self._root and (private or source.outside or git.ignored(self._root, [source.path])))
        for line, secret in found[:_MOST_NOTICES_A_FILE]:
            self._tell(shown, [secret], line, masks=masks)
        if rest := found[_MOST_NOTICES_A_FILE:]:
            self._tell(shown, [secret for _, secret in rest], None, masks=masks)
        if not masks:
            return data
        self.masked.add(source.identity)
        return line_endings.to_bytes(clean, spelling)

    def finish(self, found: Input) -> None:
        """The rest: records that came as records, and what a side file or a header's escapes had hidden."""
        for document in found.documents.values() if self._root else []:
            private, source = document.private or self._private, document.source
            if private or source.outside:
                masker = self._personal if private else self._shared
                document.records = [_unescaped(masker, masker.record(one)) for one in document.records]
                document.source = replace(
                    source,
                    path=masker.text(source.path),
                    link=masker.text(source.link),
                    spelling=masker.value(source.spelling),
                )
                if secrets := masker.take():
                    self.masked.add(source.identity)
                    self._tell(document.source.path, secrets, None, masks=True)
        for at, (record, path, spelling, _) in enumerate(found.records):
            private = self._private or record.is_private
            masker = self._personal if private else self._shared
            clean, spelling = (
                mask_file(masker, record, spelling) if spelling else (masker.record(record), None)
            )
            if secrets := masker.take():
                self._tell(f"{path}: {clean.key}", secrets, None, masks=bool(self._root))
                if self._root:
                    found.records[at] = found.records[at]._replace(record=clean, spelling=spelling)

    def _tell(self, place: str, secrets: list[Secret], line: int | None, *, masks: bool) -> None:
        kinds = ", ".join(kinds_of(secrets))
        kept = (
            "it is stored as it is, since git does not ignore this file" if self._root else "it is not masked"
        )
        message = (
            f"masked {kinds} in the store; the file keeps it, and sync never writes to this file"
            if masks
            else f"this looks like a secret ({kinds}); {kept}"
        )
        self.notices.append(notice(place, message, line))


def secrets_in(data: bytes) -> set[str]:
    """The texts of an agent file's secrets, whatever its shape."""
    text = line_endings.to_text(data)[0]
    shapes = (False, True) if text.lstrip().startswith("{") else (False,)
    return {
        secret.text for is_graph in shapes for _, secret in _masked_text(Masker(), text, is_graph=is_graph)[1]
    }


def _unescaped(masker: Masker, record: Record) -> Record:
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


def _masked_text(masker: Masker, text: str, *, is_graph: bool) -> tuple[str, list[tuple[int, Secret]]]:
    if not is_graph:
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
