"""A CLAUDE.md that is nearly a copy of the AGENTS.md beside it, and the stub that can replace it."""

from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename, dirname, join

from memcli.agent_files.changes import FileChange
from memcli.agent_files.synced_file import read_owned
from memcli.disk.files import existing
from memcli.disk.links import link_target
from memcli.errors import BadInput
from memcli.formats import line_endings
from memcli.formats.compose import references
from memcli.formats.contained_text import Texts, content_lines
from memcli.formats.model import Document, Source
from memcli.store.workspace import Workspace

_LEAST_SHARED = 0.6


def text_of(document: Document) -> str:
    return "\n".join(record.body for record in document.records)


def near_copies(documents: dict[str, Document]) -> Iterator[tuple[Document, Document]]:
    """Each such pair, AGENTS.md first."""
    for path, claude in documents.items():
        agents = documents.get(join(dirname(path), "AGENTS.md")) if basename(path) == "CLAUDE.md" else None
        if agents and agents.source.path not in references(claude):
            ours, theirs = (set(content_lines(text_of(document))) for document in (agents, claude))
            if ours and len(ours & theirs) >= _LEAST_SHARED * max(len(ours), len(theirs)):
                yield agents, claude


def as_stub(workspace: Workspace, path: str) -> FileChange:
    """The file as `@AGENTS.md` and the sections that AGENTS.md does not have word for word."""
    agents = existing(workspace.root, join(dirname(path), "AGENTS.md"))
    data = None if link_target(workspace.root / path) else existing(workspace.root, path)
    if (
        basename(path) != "CLAUDE.md"
        or agents is None
        or data is None
        or link_target(workspace.root / dirname(path) / "AGENTS.md")
    ):
        raise BadInput(f"{path} is not a CLAUDE.md with an AGENTS.md beside it")
    source = Source("claude-md", path)
    owned, said = (
        read_owned(source, data, workspace.address()),
        Texts([line_endings.to_text(agents)[0], "@AGENTS.md"]),
    )
    text = "\n".join(
        ["@AGENTS.md\n", *(record.body for record in owned.document.records if record.body not in said)]
    )
    return FileChange(path, data, owned.with_block(replace(owned.cut, own=text, followed_by="")))
