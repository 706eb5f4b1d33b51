"""`mem convert`: from any format to any other, with no store."""

from dataclasses import dataclass, field
from pathlib import Path
from posixpath import basename

from memcli.agent_files.sources import as_documents
from memcli.disk import git
from memcli.disk.claude_memory import INDEX_NAME
from memcli.disk.files import existing
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput, Problem, notice
from memcli.formats import lossless_envelope, record_formats
from memcli.formats.compose import Output, compose
from memcli.formats.documents import read_document
from memcli.formats.lesson_files import LESSONS
from memcli.formats.model import Document
from memcli.formats.names import BUNDLE_FORMATS
from memcli.formats.registry import FORMATS, require_known
from memcli.record.model import Address, Record
from memcli.report import Reporter
from memcli.sync import destination, lesson_transfer
from memcli.sync.convert_into import merged_into
from memcli.sync.export import record_files
from memcli.sync.imported_secrets import ImportedSecrets
from memcli.sync.input import Input
from memcli.sync.lossless_input import unseal
from memcli.sync.reader import Reader


@dataclass
class Conversion:
    output: Output
    losses: list[Problem]
    problems: list[Problem]  # input that was skipped, and what an agent would not load
    refusals: list[Problem] = field(default_factory=list)  # if there are any, nothing may be written
    always_loaded: tuple[int, int] | None = None  # bytes, before and after


def plan(
    path: Path,
    source_format: str | None,
    to: str,
    out: Path | None,
    reporter: Reporter,
    *,
    lossless: bool,
    force: bool,
) -> Conversion:
    require_known(to)
    folder = path.resolve() if path.is_dir() else path.absolute().parent.resolve()
    address = Address("repo", git.repo_address(git.work_tree(folder) or folder) if folder.exists() else "")
    secrets = ImportedSecrets()
    # Within a repo that has a store, sync brings each file its block; a copy would outlive the memory.
    is_synced = out is not None and Folder(out / STORE_NAME).exists() and folder.is_relative_to(out.resolve())
    reader = Reader(address, None, reporter, label="source", skip_blocks=is_synced, secrets=secrets)
    area = reader.add(path, source_format and require_known(source_format))
    found = reader.found
    unseal(found, area, address, but=to)
    secrets.finish(found)
    found.problems += secrets.notices
    if not found.documents and not found.records:
        if found.problems:
            return Conversion(Output(), [], found.problems)
        raise BadInput(
            f"found no {source_format or 'agent'} files in {path}", "Check the path, or name --from."
        )
    if to in BUNDLE_FORMATS:
        return _as_bundle(found, to, out)
    if to not in FORMATS:
        output = _as_records(found, to)
        guard = None if force else destination.refuse
        return Conversion(
            output, output.losses, found.problems, destination.objections(out, output, guard) if out else []
        )
    documents, written, withheld = _shareable(found, to, is_named=not path.is_dir())
    found.problems += [
        notice(area.shown(doc.source.path), "this file holds nothing to convert")
        for doc in documents
        if not (doc.records or doc.source.link or doc.source.format == to)
    ]
    converted = compose(FORMATS[to], documents, written)
    output, refusals, replaceable = merged_into(
        out, FORMATS[to], documents, written, converted, reporter, force=force
    )
    # Files that are all back in their own format need nothing beside them.
    is_home = not written and all(converted.documents.get(doc.source.path) == doc for doc in documents)
    if lossless and not is_home:
        name = lossless_envelope.file_name(to)
        output.files[name] = lossless_envelope.seal(documents, written, converted, output.files)
        earlier = out and existing(out, name)
        if earlier and lossless_envelope.sealed_paths(earlier) <= lossless_envelope.sealed_paths(
            output.files[name]
        ):
            replaceable.add(name)
    if out:
        refusals += destination.objections(
            out, output, lambda at, data: None if force or at in replaceable else destination.refuse(at, data)
        )
    reread = [
        read_document(converted.documents[at].source, data, address)[0]
        for at, data in converted.files.items()
    ]
    sizes = _always_loaded(documents), _always_loaded(reread)
    losses = withheld + ([] if lossless else converted.losses)
    return Conversion(output, losses, found.problems + output.warnings, refusals, sizes)


def _as_bundle(found: Input, to: str, out: Path | None) -> Conversion:
    from memcli.sync import export_bundle

    records = [*_records_of_documents(found), *(incoming.record for incoming in found.records)]
    output = export_bundle.as_bundle(
        to, (one for one in records if not one.is_private), set(found.tombstones)
    )
    withheld = [
        notice(one.key, "this memory is private, and was left out") for one in records if one.is_private
    ]
    refusals = export_bundle.objections(out, to, output) if out else []
    return Conversion(output, withheld + output.losses, found.problems, refusals)


def _records_of_documents(found: Input) -> list[Record]:
    flags = {private: {"mem.outside": None, "mem.private": private or None} for private in (True, False)}
    return [
        record.with_attributes(flags[doc.private])
        for doc in found.documents.values()
        for record in doc.records
    ]


def _as_records(found: Input, to: str) -> Output:
    records = _records_of_documents(found)
    spellings: list[bytes | None] = [
        *(None for _ in records),
        *(incoming.spelling for incoming in found.records),
    ]
    records += [incoming.record for incoming in found.records]
    if to == LESSONS:
        return lesson_transfer.as_files(records)
    return Output(
        {record_formats.JSON_FILE_NAME: record_formats.write_json(records)}
        if to == "json"
        else record_files(records, spellings)
    )


def _shareable(
    found: Input, to: str, *, is_named: bool
) -> tuple[list[Document], list[Record], list[Problem]]:
    """What may go into agent files, and a loss for all that may not."""
    documents, withheld = [], []
    for document in found.documents.values():
        if document.private and document.source.format != to and not is_named:
            withheld.append(
                notice(document.source.path, "this file is private, and was left out; name it to convert it")
            )
        else:
            documents.append(document)
    retired = {old for incoming in found.records for old in incoming.record.retires}
    records = []
    for incoming in found.records:
        record = incoming.record
        if (
            record.id in retired
            or record.attributes.get("mem.archived")
            or record.attributes.get("mem.private")
        ):
            withheld.append(
                notice(record.key, "this memory is archived, superseded or private, and was left out")
            )
        else:
            outside = (
                {"mem.outside": f"source{record.text('mem.outside')}"}
                if "mem.origin" in record.attributes
                else {}
            )
            records.append(record.with_attributes(outside))
    more, written = as_documents(records, {})
    return documents + more, written, withheld


def _always_loaded(documents: list[Document]) -> int:
    return sum(
        len(record.body.encode())
        for document in documents
        for record in document.records
        if basename(document.source.path) == INDEX_NAME
        or (record.kind == "rule" and not record.paths and not record.text("mem.load"))
    )
