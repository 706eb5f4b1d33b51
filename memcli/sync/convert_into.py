"""Converting into a folder that has files of its own: they stay, and what they lack is added."""

from dataclasses import replace
from pathlib import Path
from posixpath import basename, dirname, join

from memcli.agent_files.detect import Area
from memcli.disk.file_listing import list_files
from memcli.errors import Problem
from memcli.formats.compose import Output, compose
from memcli.formats.contained_text import Texts
from memcli.formats.documents import read_document
from memcli.formats.format import Format
from memcli.formats.layout import POINTER_HEADING
from memcli.formats.model import Document, Source
from memcli.formats.passages import text_of
from memcli.formats.shapes.note import Activation
from memcli.record.model import Address, Record
from memcli.report import Reporter
from memcli.sync.convert_versions import Missing
from memcli.sync.reader import Reader

_HERE = Address("repo", "destination")


def merged_into(
    out: Path | None,
    target: Format,
    documents: list[Document],
    written: list[Record],
    converted: Output,
    reporter: Reporter,
    *,
    force: bool,
) -> tuple[Output, list[Problem], set[str]]:
    """The files to write, the reasons not to, and the paths whose present text the files keep."""
    own = _own_documents(out, target, converted, reporter) if out and out.is_dir() else {}
    if not own:
        return replace(converted, files=dict(converted.files)), [], set()
    refusals, complete = [], set()
    for path in (path for path in converted.files if path in own and not own[path].source.link):
        wanted = read_document(converted.documents[path].source, converted.files[path], _HERE)[0].records
        # Pointers are added to the list that is there, so they are never another version of it.
        records = own[path].records
        missing = Missing(
            [new for new in _not_in(records, wanted) if not new.body.startswith(POINTER_HEADING)]
        )
        unwanted = {old.id for old in _not_in(wanted, records)} if missing.records else set()
        for at, old in enumerate(records):
            if old.id not in unwanted or (found := missing.version_of(old)) is None:
                continue
            new = missing.records[found]
            if force or _only_grows(old, new):
                place = {name: old.attributes.get(name) for name in ("mem.position", "mem.raw.gap")}
                records[at] = new.with_attributes(place)
                missing.remove(found)
            else:
                what = (
                    f"its part {old.title!r}"
                    if old.title and "mem.position" in old.attributes
                    else "its text"
                )
                refusals.append(Problem(path, f"{what} differs from the converted one; --force replaces it"))
        if not missing.records:
            complete.add(path)
    due = {placement.record.id for placement in converted.placements if placement.path not in complete}
    rest = [replace(doc, records=[record for record in doc.records if record.id in due]) for doc in documents]
    output = compose(
        target, [*own.values(), *rest], [record for record in written if record.id in due], keep=set(own)
    )
    return output, refusals, set(own)


def _not_in(records: list[Record], others: list[Record]) -> list[Record]:
    """Those of `others` whose text, scope or relations `records` lack."""
    texts = Texts([text_of(record) for record in records] + [record.title for record in records])
    scopes = {Activation.of(record) for record in records}
    is_note = any("mem.position" not in record.attributes for record in records)
    return [
        other
        for other in others
        if text_of(other) not in texts
        or other.title not in texts
        or (is_note and Activation.of(other) not in scopes)
    ]


def _own_documents(out: Path, target: Format, converted: Output, reporter: Reporter) -> dict[str, Document]:
    reader = Reader(_HERE, None, reporter)
    present = list_files(out)
    wanted = [path for path in converted.files if (out / path).exists() and path not in converted.companions]
    formats = dict.fromkeys(
        [*wanted, *(path for path in present if _is_always_read(target, path))], target.name
    )
    stubs = _stubs(out, present, converted) if target.name == "claude-md" else []
    formats |= {join(dirname(path), "AGENTS.md"): "agents-md" for path in stubs}
    reader.add_files(Area(out.resolve()), formats, honour_ignores=False)
    documents = [document for document in reader.found.documents.values() if not document.private]
    documents += [read_document(Source(target.name, path), b"@AGENTS.md\n", _HERE)[0] for path in stubs]
    return {document.source.path: document for document in documents}


def _is_always_read(target: Format, path: str) -> bool:
    """Other graphs and folders of notes are other memories, so only instruction files count as having a text."""
    return target.claims(path) and (
        target.name not in ("memories", "mcp-jsonl") or dirname(path) == "memories"
    )


def _stubs(out: Path, present: list[str], converted: Output) -> list[str]:
    """Claude Code stops reading AGENTS.md once there is a CLAUDE.md, so a new one has to import it."""

    def has_claude(folder: str) -> bool:
        return any((out / folder / name).exists() for name in ("CLAUDE.md", ".claude/CLAUDE.md"))

    names = ("CLAUDE.md", "CLAUDE.local.md")
    new = {
        dirname(path).removesuffix(".claude").rstrip("/")
        for path in converted.files
        if basename(path) in names
    }
    folders = [
        dirname(path) for path in present if basename(path) == "AGENTS.md" and not has_claude(dirname(path))
    ]
    switches_all_off = any(not has_claude(folder) for folder in new) and not has_claude("")
    return [join(folder, "CLAUDE.md") for folder in folders if switches_all_off or folder in new]


def _only_grows(old: Record, new: Record) -> bool:
    kept = set(old.body.split("\n")) <= set(new.body.split("\n"))
    return kept and old.links == new.links and old.text("mem.raw.header") == new.text("mem.raw.header")
