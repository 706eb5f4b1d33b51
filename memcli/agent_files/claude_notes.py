"""The notes in Claude Code's own memory folder, as private records. Their files are only ever read."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memcli.agent_files.detect import label_of
from memcli.agent_files.secrets import masked_file, without_escaped_secrets
from memcli.disk.claude_memory import INDEX_NAME, without_pointers
from memcli.disk.files import inside, read_bytes
from memcli.errors import BadInput
from memcli.formats import line_endings
from memcli.formats.documents import read_text
from memcli.formats.matching import text_below_heading, with_base
from memcli.formats.model import Document, Source
from memcli.record.model import Address
from memcli.record.secrets.masking import Masker

_KEYS = "claude-memory/"


def read(folder: Path, notes: list[str], masker: Masker, address: Address) -> list[Document]:
    """With secrets masked, and with the ids that an import of the folder gives. A bad file costs only itself."""
    documents, label = [], label_of(folder.resolve())
    for path in filter(str.isprintable, notes):
        with suppress(BadInput):
            text, spelling = line_endings.to_text(read_bytes(inside(folder, path)))
            # An index may also hold notes of its own, under headings.
            is_index = path == INDEX_NAME
            source = Source("claude-md" if is_index else "memories", path, label)
            text = masked_file(masker, source, without_pointers(text, notes) if is_index else text)[0]
            document = read_text(source, text, spelling, address)[0]
            document.records = [
                with_base(without_escaped_secrets(masker, replace(record, key=_KEYS + record.key)))
                for record in document.records
                if text_below_heading(record) or (not is_index and record.body.strip())
            ]
            documents.append(document)
    return documents
