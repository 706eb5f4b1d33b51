"""Documents and written memories as the files of one format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from posixpath import dirname, join, normpath

from memcli.errors import Problem, notice
from memcli.formats import markdown, memory_tool_files, symptom_text
from memcli.formats.contained_text import without_repeats
from memcli.formats.documents import write_document
from memcli.formats.format import Format
from memcli.formats.layout import Layout, Placement
from memcli.formats.model import Document
from memcli.formats.passages import passages
from memcli.formats.registry import FORMATS
from memcli.record.model import Record
from memcli.record.portable_paths import folded, is_portable


@dataclass
class Output:
    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    # Files of another format that ours import or link to, and that ours mean nothing without.
    companions: set[str] = field(default_factory=set)
    losses: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    placements: list[Placement] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)


def compose(
    target: Format,
    documents: list[Document],
    written: list[Record],
    origin: str | None = None,
    keep: Collection[str] = (),
) -> Output:
    """Each file of the target's own, as it was; everything else after that, in the target's idiom.

    `keep` names files that stand at the destination already, whatever their format.
    """
    ordered = sorted(
        documents, key=lambda doc: (doc.source.outside, doc.source.path.count("/"), doc.source.path)
    )
    wanted = [document for document in ordered if origin in (None, document.source.format)]
    own = {doc.source.path: doc for doc in reversed(wanted) if doc.source.format == target.name}
    own |= {doc.source.path: doc for doc in wanted if doc.source.path in keep and not doc.source.outside}
    companions = _reached(own, ordered)
    own |= companions
    converted = {document.source.path: document for document in wanted}
    foreign = [
        _without_imports_of(record, document, own if len(record.body.split()) > 1 else converted)
        for document in wanted
        if own.get(document.source.path) is not document
        for record in document.records
    ]
    made = (
        memory_tool_files.at_own_paths(written, own) if target.name == "memories" and origin is None else []
    )
    made_at = {document.source.path: document for _, document in made}
    layout = Layout(target.name, (own | made_at).values())
    layout.placements += [Placement(record, document.source.path) for record, document in made]
    placed = {record.id for record, _ in made}
    written = [record for record in written if record.id not in placed]
    layout.placements += [
        Placement(record, path, record.title if record.kind == "entity" else None)
        for path, document in own.items()
        for record in document.records
    ]
    layout.losses += [
        notice(record.key, f"{path} is written as it was, with no place for the symptom {symptom!r}")
        for record, path, _ in layout.placements
        for symptom in symptom_text.unstated(record, record.body)
    ]
    held = [record for document in own.values() for record in document.records]
    incoming = passages(without_repeats([*foreign, *(written if origin is None else [])], held))
    for passage in (passage for passage in incoming if passage.is_empty_graph):
        layout.lose(passage, "this graph has no observation, type or relation, so it was left out")
    incoming = [passage for passage in incoming if not passage.is_empty_graph]
    target.place(incoming, layout)
    layout.finish({document.source.path for document in ordered})
    for passage in incoming:
        if names := passage.uncarried():
            layout.lose(passage, f"{target.name} has no place for the fields {', '.join(names)}")
    if count := sum(passage.is_written for passage in incoming):
        layout.losses.append(
            notice(
                "",
                f"{target.name} has no place for the id, writer and date of a written memory ({count} here)",
            )
        )
    output = Output(companions=set(companions), losses=layout.losses, placements=layout.placements)
    for path, document in sorted(layout.documents.items()):
        output.documents[path] = document
        if document.source.link:
            output.links[path] = document.source.link
        else:
            output.files[path] = write_document(document)
    output.warnings = [*target.warnings(output.files), *_unportable(output.documents)]
    return output


def _unportable(paths: Collection[str]) -> Iterator[Problem]:
    """An imported file keeps the name that its owner gave it, so there is only a warning."""
    first: dict[str, str] = {}
    for path in paths:
        if not is_portable(path):
            yield notice(path, "Windows cannot use this name")
        if (duplicate := first.setdefault(folded(path), path)) != path:
            yield notice(path, f"Windows or macOS takes this and {duplicate} for one file")


def references(document: Document) -> Iterator[str]:
    """The paths that a document links to or imports."""
    source = document.source
    if source.link:
        yield resolved(source.path, source.link)
    elif FORMATS[source.format].follows_imports:
        for record in document.records:
            for _, path in markdown.imports(record.body):
                yield resolved(source.path, bare_import(path))


def resolved(from_path: str, reference: str) -> str:
    return normpath(join(dirname(from_path), reference))


def bare_import(token: str) -> str:
    """An import's path, without a fragment or the punctuation of the sentence around it."""
    return token.partition("#")[0].rstrip(".,:;!?)")


def _reached(own: dict[str, Document], documents: list[Document]) -> dict[str, Document]:
    by_identity = {document.source.identity: document for document in documents}
    reached: dict[str, Document] = {}
    waiting = list(own.values())
    while waiting:
        document = waiting.pop()
        for path in references(document):
            found = by_identity.get((document.source.outside, path))
            if found and path not in own and path not in reached:
                reached[path] = found
                waiting.append(found)
    return reached


def _without_imports_of(record: Record, document: Document, own: dict[str, Document]) -> Record:
    """A stub's `@AGENTS.md` line must not end up in AGENTS.md itself, or as a rule that says nothing."""
    if not FORMATS[document.source.format].follows_imports:
        return record
    lines = record.body.split("\n")
    for number, path in markdown.imports(record.body):
        if lines[number - 1].strip() == f"@{path}" and resolved(document.source.path, path) in own:
            lines[number - 1] = ""
    return replace(record, body="\n".join(lines))
