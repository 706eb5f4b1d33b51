"""The store as the folder /memories: the files that agents made there, and the repo's imported notes."""

from dataclasses import replace
from typing import NamedTuple

from memcli.adapters import common
from memcli.agent_files.sources import as_documents
from memcli.errors import BadInput, Declined
from memcli.formats import memory_tool_files
from memcli.formats.documents import write_document
from memcli.formats.model import Document, Source
from memcli.operations import curate, write
from memcli.operations.write_request import LONGEST_KEY, WriteRequest
from memcli.record.encoding import decode
from memcli.record.model import Record
from memcli.store import agent_permissions
from memcli.store.workspace import Entry, Workspace


class File(NamedTuple):
    text: str
    entries: list[Entry]  # the last is the one shown; a merge can leave several at one path
    is_imported: bool = False


class Files:
    """For one command."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        entries = common.live(workspace)
        self.at = _imported(workspace, entries)
        for entry in entries:
            path = entry.record.key
            known = self.at.get(path, File("", []))
            if memory_tool_files.is_file(entry.record) and not (known.is_imported and known.entries):
                self.at[path] = File(memory_tool_files.text_of(entry.record), [*known.entries, entry])

    def under(self, path: str) -> list[str]:
        """The file at `path`, or all the files in that folder."""
        return sorted(name for name in self.at if name == path or name.startswith(f"{path}/"))

    def read(self, path: str) -> str:
        self._workspace.note("read", self.at[path].entries[-1:])
        return self.at[path].text

    def save(self, path: str, text: str) -> tuple[str, list[str]]:
        """The text as it was stored, and the kinds of secret that were masked in it."""
        if path in self.at:
            self._require_changeable([path])
            record = self.at[path].entries[-1].record
            written = write.write(self._workspace, _request(path, text, record))
        else:
            self._require_free(path)
            written = write.write(self._workspace, _request(path, text))
        return memory_tool_files.text_of(written.record), written.masked

    def delete(self, path: str) -> None:
        for entry in self._require_changeable(self.under(path)):
            curate.archive(self._workspace, entry.record.id)

    def move(self, old: str, new: str) -> None:
        """Each record keeps its id, and so its history."""
        targets = {path: new + path.removeprefix(old) for path in self.under(old)}
        entries = self._require_changeable(list(targets))
        for target in targets.values():
            self._require_free(target)
        for record in (entry.record for entry in entries):
            write.write(
                self._workspace, _request(targets[record.key], memory_tool_files.text_of(record), record)
            )

    def _require_free(self, path: str) -> None:
        if len(path) > LONGEST_KEY:
            raise BadInput(f"a path may have at most {LONGEST_KEY} characters")
        common.refuse_secret_names(self._workspace, path)
        other = memory_tool_files.in_the_way(path, self.at)
        if path == memory_tool_files.ROOT or (other and other.startswith(f"{path}/")):
            raise BadInput(f"{path} is a directory")
        if other:
            raise BadInput(f"{other} is a file, not a directory")

    def _require_changeable(self, paths: list[str]) -> list[Entry]:
        """Asked of every file first, so that a refusal leaves no folder half changed."""
        for path in paths:
            if self.at[path].is_imported:
                raise Declined(
                    f"{path} was imported from the repo, so only a person can change it",
                    "Write to another file.",
                )
        entries = [entry for path in paths for entry in self.at[path].entries]
        for entry in entries:
            agent_permissions.check_change(self._workspace.writer, entry.record, "change")
        return entries


def _request(path: str, text: str, old: Record | None = None) -> WriteRequest:
    body, attributes = memory_tool_files.body_and_attributes(text)
    content_type = "text/markdown" if path.lower().endswith((".md", ".markdown")) else "text/plain"
    request = WriteRequest(
        body, path, memory_tool_files.KIND, attributes=attributes, content_type=content_type, force=True
    )
    return replace(request, id=old.id, expected_version=old.version or 1) if old else request


def _imported(workspace: Workspace, entries: list[Entry]) -> dict[str, File]:
    sources = workspace.sources(workspace.repo).with_those_in_place(workspace.repo.index.agent_sources())
    by_id = {entry.record.id: entry for entry in entries}
    empty = [Document(source) for source in sources.values() if "empty" in source.spelling]
    filled, _ = as_documents([entry.record for entry in entries], sources)
    return {
        f"/{document.source.path}": File(
            decode(write_document(document))[0],
            [by_id[record.id] for record in document.records],
            is_imported=True,
        )
        for document in [*empty, *filled]
        if _is_note(document.source)
    }


def _is_note(source: Source) -> bool:
    return (
        source.format == "memories" and not source.outside and memory_tool_files.is_inside(f"/{source.path}")
    )
