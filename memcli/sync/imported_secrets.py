"""Secrets in files that are read: masked on their way into a store, or only pointed out."""

from dataclasses import replace
from pathlib import Path

from memcli.agent_files.secrets import masked_file, without_escaped_secrets
from memcli.disk import git
from memcli.errors import Problem, notice
from memcli.formats import line_endings
from memcli.formats.model import Source
from memcli.record.secrets.masking import Masker, Secret, kinds_of
from memcli.record.secrets.record_files import mask_file
from memcli.store.allowed_secrets import masker_for
from memcli.store.workspace import Workspace
from memcli.sync.input import Input

_MOST_NOTICES_A_FILE = 20


class ImportedSecrets:
    """With no workspace nothing is stored, so it only warns. `private` is for an import into the user's store."""

    def __init__(self, workspace: Workspace | None = None, *, private: bool = False) -> None:
        self.notices: list[Problem] = []
        self._root: Path | None = workspace.root if workspace else None
        self._private = private
        self._shared = masker_for(workspace.repo) if workspace else Masker()
        self._personal = masker_for(workspace.user) if workspace else self._shared

    def agent_file(self, source: Source, data: bytes, shown: str, private: bool) -> bytes:
        """The bytes to parse. Masking comes first, so that no key, id or spelling is made from a secret."""
        private = private or self._private
        masker = self._personal if private else self._shared
        text, spelling = line_endings.to_text(data)
        clean, found = masked_file(masker, source, text)
        if not found:
            return data
        masks = bool(self._root and (private or source.outside or git.ignored(self._root, [source.path])))
        for line, secret in found[:_MOST_NOTICES_A_FILE]:
            self._tell(shown, [secret], line, masks=masks)
        if rest := found[_MOST_NOTICES_A_FILE:]:
            self._tell(shown, [secret for _, secret in rest], None, masks=masks)
        if not masks:
            return data
        return line_endings.to_bytes(clean, spelling)

    def finish(self, found: Input) -> None:
        """The rest: records that came as records, and what a side file or a header's escapes had hidden."""
        for document in found.documents.values() if self._root else []:
            private, source = document.private or self._private, document.source
            if private or source.outside:
                masker = self._personal if private else self._shared
                document.records = [
                    without_escaped_secrets(masker, masker.record(one)) for one in document.records
                ]
                document.source = replace(
                    source,
                    path=masker.text(source.path),
                    link=masker.text(source.link),
                    spelling=masker.value(source.spelling),
                )
                if secrets := masker.take():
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
            f"masked {kinds} in the store; the file keeps it"
            if masks
            else f"this looks like a secret ({kinds}); {kept}"
        )
        self.notices.append(notice(place, message, line))


def secrets_in(data: bytes) -> set[str]:
    """The texts of an agent file's secrets, whatever its shape."""
    text = line_endings.to_text(data)[0]
    sources = [Source("agents-md", ""), *[Source("mcp-jsonl", "")] * text.lstrip().startswith("{")]
    return {secret.text for source in sources for _, secret in masked_file(Masker(), source, text)[1]}
