"""Reading the output of a `--lossless` conversion as the files that it was made from."""

from dataclasses import replace
from pathlib import Path

from memcli.agent_files.detect import Area
from memcli.disk.files import existing
from memcli.errors import BadInput
from memcli.formats import lossless_envelope
from memcli.formats.documents import read_document
from memcli.formats.model import Document, Source
from memcli.formats.registry import FORMATS
from memcli.record.model import Address
from memcli.sync.input import IncomingRecord, Input


def unseal(found: Input, area: Area, address: Address, *, but: str | None = None) -> None:
    """Replace the documents that an envelope in the area covers. The format `but` is left as it is."""
    if not area.outside or not area.folder.as_posix().endswith(area.prefix):
        return  # the repo's own files are sources themselves
    root = Path(area.folder.as_posix().removesuffix(area.prefix))
    ours = {
        path: document for (outside, path), document in found.documents.items() if outside == area.outside
    }
    for name in FORMATS.keys() & {document.source.format for document in ours.values()} - {but}:
        if (data := existing(root, lossless_envelope.file_name(name))) is None:
            continue
        try:
            # A rule that was named by itself is converted by itself; AGENTS.md stands for all that it points to.
            restored = lossless_envelope.unseal(
                data, lambda path: existing(root, path) if path in ours or not area.prefix else None
            )
        except BadInput as error:
            found.problems.append(error.at(root / lossless_envelope.file_name(name)))
            continue
        if any(path in ours for path, _ in restored.consumed):
            _replace(found, ours, restored, area.outside, address, name)


def _replace(
    found: Input,
    ours: dict[str, Document],
    restored: lossless_envelope.Restored,
    outside: str,
    address: Address,
    name: str,
) -> None:
    carriers = {path for path, _ in restored.consumed}
    for path, document in ours.items():
        if (path, None) in restored.consumed:
            document.records = []
        document.records = [
            record for record in document.records if (path, record.title) not in restored.consumed
        ]
        if not document.records and path in carriers:
            found.documents.pop(document.source.identity, None)
    for path, text in restored.added.items():
        added = read_document(Source(name, path, f"{outside}+"), f"{text.strip()}\n".encode(), address)[0]
        found.documents[added.source.identity] = added
    for document in restored.documents:
        # Two originals of one path stay apart, as they were when they were sealed.
        label = outside + document.source.outside.removeprefix(outside)
        records = [record.with_attributes({"mem.outside": label}) for record in document.records]
        found.documents[label, document.source.path] = Document(
            replace(document.source, outside=label), records
        )
    found.records += [
        IncomingRecord(record, lossless_envelope.file_name(name)) for record in restored.written
    ]
