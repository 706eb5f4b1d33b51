"""Secrets in files that are read: masked on their way into a store, or only pointed out."""

from dataclasses import replace

from memcli.agent_files.secrets import masked_file, without_escaped_secrets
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
        self._masks = workspace is not None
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
        for line, secret in found[:_MOST_NOTICES_A_FILE]:
            self._tell(shown, [secret], line)
        if rest := found[_MOST_NOTICES_A_FILE:]:
            self._tell(shown, [secret for _, secret in rest], None)
        return line_endings.to_bytes(clean, spelling) if self._masks else data

    def finish(self, found: Input) -> None:
        """The rest: records that came as records, and what a side file or a header's escapes had hidden."""
        for document in found.documents.values() if self._masks else []:
            masker, source = self._personal if document.private else self._shared, document.source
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
                self._tell(document.source.path, secrets, None)
        for at, one in enumerate(found.records):
            record, spelling = one.record, one.spelling
            masker = self._personal if record.is_private else self._shared
            clean, spelling = (
                mask_file(masker, record, spelling) if spelling else (masker.record(record), None)
            )
            if secrets := masker.take():
                self._tell(f"{one.path}: {clean.key}", secrets, None)
                if self._masks:
                    found.records[at] = one._replace(record=clean, spelling=spelling)

    def _tell(self, place: str, secrets: list[Secret], line: int | None) -> None:
        kinds = ", ".join(kinds_of(secrets))
        message = (
            f"masked {kinds} in the store; the file keeps it"
            if self._masks
            else f"this looks like a secret ({kinds}); it is not masked"
        )
        self.notices.append(notice(place, message, line))


def secrets_in(data: bytes) -> set[str]:
    """The texts of an agent file's secrets, whatever its shape."""
    text = line_endings.to_text(data)[0]
    sources = [Source("agents-md", ""), *[Source("mcp-jsonl", "")] * text.lstrip().startswith("{")]
    return {secret.text for source in sources for _, secret in masked_file(Masker(), source, text)[1]}
