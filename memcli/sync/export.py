"""`mem export`."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from memcli.agent_files.past_exports import Exported
from memcli.agent_files.sources import Identity, as_documents
from memcli.agent_files.synced_file import Owned, read_owned
from memcli.disk.files import existing
from memcli.disk.personal import why_private
from memcli.disk.repo_identity import portable
from memcli.disk.store_folder import record_file_name
from memcli.errors import BadInput, Problem, notice
from memcli.formats import line_endings, lossless_envelope, record_formats
from memcli.formats.block import block
from memcli.formats.block.items import tag_of
from memcli.formats.compose import Output, compose
from memcli.formats.lesson_files import LESSONS
from memcli.formats.matching import print_of
from memcli.formats.model import Document, Source, home_of
from memcli.formats.names import BUNDLE_FORMATS
from memcli.formats.registry import FORMATS, require_known, shape_of
from memcli.record.file import dump
from memcli.record.model import Record
from memcli.store.filters import Filter
from memcli.store.upgrade import as_list
from memcli.store.workspace import Entry, Workspace
from memcli.sync import destination, lesson_transfer
from memcli.sync.overwrite_guard import OverwriteGuard


@dataclass(frozen=True)
class Selection:
    wanted: Filter = field(default_factory=Filter)
    origin: str | None = None
    private: bool = False  # the user's own store too
    any_state: bool = False


@dataclass
class Export:
    format_name: str
    output: Output
    entries: list[Entry]
    left_out: Counter[str]
    problems: list[Problem]


def plan(
    workspace: Workspace,
    format_name: str,
    selection: Selection,
    out: Path | None = None,
    *,
    lossless: bool = False,
) -> Export:
    require_known(format_name)
    origin = selection.origin and require_known(selection.origin)
    workspace.refresh(warn=False)
    stores = [workspace.repo, workspace.user] if selection.private else [workspace.repo]
    entries, left_out = [], Counter[str]()
    everything = _without_claude_notes(workspace, workspace.entries(stores=[workspace.repo, workspace.user]))
    personal = why_private({workspace.root / e.path for e in everything if e.in_lesson_file}, workspace.root)
    for entry in everything:
        is_personal = entry.in_lesson_file and workspace.root / entry.path in personal
        if is_personal:
            entry = replace(entry, record=entry.record.with_attributes({"mem.private": True}))
        elif entry.store.is_private:
            entry = replace(entry, record=replace(entry.record, address=portable(entry.record.address)))
        is_wanted = selection.private or not (is_personal or entry.store.is_private)
        if entry.state == "erased" or not selection.wanted.matches(entry.record):
            continue
        if is_wanted and (entry.state == "live" or selection.any_state):
            entries.append(entry)
        elif origin in (None, entry.record.text("mem.origin")):
            left_out[entry.state if is_wanted else "private"] += 1
    problems = [problem for store in workspace.stores if store in stores for problem in store.problems()]
    if format_name not in FORMATS:
        wanted_origin = origin if origin in (*FORMATS, LESSONS) else ""
        entries = [
            entry for entry in entries if not origin or entry.record.text("mem.origin") == wanted_origin
        ]
        if format_name == LESSONS:
            return Export(LESSONS, lesson_transfer.exported(workspace, entries), entries, left_out, problems)
        if format_name in BUNDLE_FORMATS:
            from memcli.sync.export_bundle import as_bundle

            erased = {name for store in stores for name in store.erased}
            output = as_bundle(format_name, map(_travelling, entries), erased)
            return Export(format_name, output, entries, left_out, problems)
        return Export(format_name, _as_records(format_name, entries), entries, left_out, problems)
    if (count := sum(entry.in_lesson_file for entry in entries)) and not origin:
        problems.append(notice("", f"lessons that stay in their own files were left out: {count:,}"))
    entries = [entry for entry in entries if not entry.in_lesson_file]
    sources: dict[Identity, Source] = {}
    for store in stores:
        known = workspace.sources(store)
        standing = store.index.agent_sources() if store in workspace.stores else []
        sources, problems = known.with_those_in_place(standing) | sources, problems + known.problems
    documents, written = as_documents([entry.record for entry in entries], sources)
    blocks = _blocks(workspace, sources, format_name) if out and out.resolve() == workspace.root else {}
    in_blocks = {tag for one in blocks.values() for tag in as_list(one.cut, one.context, written).tags}
    written = [record for record in written if tag_of(record.id) not in in_blocks]
    if not selection.wanted:
        filled = {document.source.identity for document in documents}
        bare = (source for source in sources.values() if source.link or "empty" in source.spelling)
        documents += [Document(source) for source in bare if source.identity not in filled]
    output = compose(FORMATS[format_name], documents, written, origin)
    for path in blocks.keys() & output.files.keys():
        (text, spelling), cut = line_endings.to_text(output.files[path]), blocks[path].cut
        shape = shape_of(blocks[path].document.source)
        output.files[path] = line_endings.to_bytes(block.paste(replace(cut, own=text), shape), spelling)
    if lossless:
        if origin:
            kept = {placement.path for placement in output.placements} | output.companions
            documents = [doc for doc in documents if doc.source.format == origin or doc.source.path in kept]
        sealed = lossless_envelope.seal(documents, [] if origin else written, output, output.files)
        output.files[lossless_envelope.file_name(format_name)], output.losses = sealed, []
    return Export(format_name, output, entries, left_out, problems)


def _without_claude_notes(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """They are Claude Code's own, unless the user has imported them."""
    ids = [entry.record.id for entry in entries if entry.in_claude_memory]
    imported = {one.id for _, _, one, _ in workspace.user.index.with_ids(ids) if one.body} if ids else set()
    return [entry for entry in entries if not entry.in_claude_memory or entry.record.id in imported]


def _blocks(workspace: Workspace, sources: dict[Identity, Source], format_name: str) -> dict[str, Owned]:
    """The repo's files that have a managed block, which an export leaves as it is."""
    found = {}
    for (outside, path), source in sources.items():
        is_read = source.format == format_name or FORMATS[format_name].follows_imports
        data = existing(workspace.root, path) if is_read and not outside and not source.link else None
        with suppress(BadInput):
            if data and (owned := read_owned(source, data, workspace.address())).cut.has_entries:
                found[path] = owned
    return found


def _as_records(format_name: str, entries: list[Entry]) -> Output:
    entries = sorted(entries, key=lambda entry: (entry.record.created, entry.record.key, entry.record.id))
    records = [_travelling(entry) for entry in entries]
    if format_name == "json":
        return Output({record_formats.JSON_FILE_NAME: record_formats.write_json(records)})
    spellings = [None if entry.in_place else entry.store.record_bytes(entry.file) for entry in entries]
    return Output(record_files(records, spellings))


def record_files(records: list[Record], spellings: list[bytes | None]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for record, spelling in zip(records, spellings, strict=True):
        name = record_file_name(record)
        files[record_file_name(record, 40) if name in files else name] = dump(record, spelling)
    return files


def _travelling(entry: Entry) -> Record:
    """Outside a store, the state that its markers and its place held is in attributes."""
    flags = {"mem.archived": entry.state == "archived", "mem.private": entry.store.is_private}
    return entry.record.with_attributes({name: True for name, is_set in flags.items() if is_set})


def write(
    workspace: Workspace, export: Export, out: Path, *, force: bool = False
) -> tuple[list[str], list[Problem]]:
    """The paths that were written; or nothing is written, and the reasons."""
    if export.format_name in BUNDLE_FORMATS:
        from memcli.sync.export_bundle import objections

        refusals = objections(out, export.format_name, export.output)
        return [] if refusals else destination.write(out, export.output), refusals
    if export.format_name == LESSONS:
        refusals = destination.objections(out, export.output, None if force else destination.refuse)
        return [] if refusals else destination.write(out, export.output), refusals
    earlier = Exported(workspace.repo.folder)
    guard = OverwriteGuard(workspace, export.format_name, export.output, out.resolve(), earlier)
    if refusals := destination.objections(out, export.output, None if force else guard):
        return [], refusals
    changed = destination.write(out, export.output)
    if out.resolve() == workspace.root:
        documents = export.output.documents
        earlier.copies |= {
            path: _copies(workspace, export.output, path) for path in changed if path in documents
        }
    earlier.save(out.resolve(), export.output.files)
    return changed, []


def _copies(workspace: Workspace, output: Output, path: str) -> list[str]:
    """The fingerprints of the parts of a written file that came from elsewhere."""
    document = output.documents[path]
    own = [record for record in document.records if home_of(record) == ("", path)]
    found = read_owned(document.source, output.files[path], workspace.address()).document.records
    is_all_its_own = len(own) == len(document.records)
    return [] if is_all_its_own else sorted({*map(print_of, found[len(own) :])} - {*map(print_of, own)})
