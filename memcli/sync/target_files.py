"""Reading the files that a sync is about."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import dirname

from memcli.disk import git
from memcli.disk.files import inside
from memcli.errors import BadInput, Problem, notice
from memcli.formats.contained_text import content_lines
from memcli.formats.model import Document, Source, home_of
from memcli.formats.registry import FORMATS, claimant, shape_of
from memcli.formats.shapes.note import Note
from memcli.record.globs import whole_folder
from memcli.record.model import Record
from memcli.store.workspace import Workspace
from memcli.sync.destination import existing
from memcli.sync.detect import Area, detect, is_sample
from memcli.sync.imported_secrets import ImportedSecrets
from memcli.sync.managed_block.entries import Context
from memcli.sync.managed_block.items import tags_of
from memcli.sync.managed_block.routes import could_be_ours
from memcli.sync.reader import Reader
from memcli.sync.settings import Settings
from memcli.sync.synced_file import Owned
from memcli.sync.transaction import HAS_BROKEN_RECORD, Transaction


@dataclass
class Files:
    root: Path
    documents: dict[str, Document] = field(default_factory=dict)  # the owner's text of each target
    owned: dict[str, Owned] = field(default_factory=dict)  # every file that was read
    deleted: list[Document] = field(default_factory=list)
    bare: dict[str, Document] = field(default_factory=dict)  # added targets that have no text of their own
    unreadable: set[str] = field(default_factory=set)
    masked: set[str] = field(default_factory=set)  # their edits flow in, and nothing flows back
    problems: list[Problem] = field(default_factory=list)
    advice: list[Problem] = field(default_factory=list)

    def context(self, path: str) -> Context:
        document = self.owned[path].document
        shape = shape_of(document.source)
        probe = document.records or shape.read("text", path).units
        folder = whole_folder(list(probe[0].attributes.get("mem.paths", []))) if probe else ""
        return Context(folder or "", in_graph=document.source.format == "mcp-jsonl")

    def may_write(self, path: str) -> bool:
        """A block goes into a file that was read, or where there is none yet and git would see one."""
        try:
            file = inside(self.root, path)
        except BadInput:
            return False
        return path in self.owned or not (os.path.lexists(file) or git.ignored(self.root, [path]))

    def edited_paths(self, transaction: Transaction, taken: list[Record]) -> set[str]:
        homes = [home_of(record) for new in taken for record in (new, transaction.stored.get(new.id, new))]
        return {home[1] for home in homes if home and not home[0]}


def read_files(workspace: Workspace, transaction: Transaction, settings: Settings) -> Files:
    root, files = workspace.root, Files(workspace.root)
    sources = {path: source for (outside, path), source in transaction.sources.known.items() if not outside}
    sources = {path: source for path, source in sources.items() if path not in settings.removed}
    formats = {path: source.format for path, source in sources.items() if os.path.lexists(root / path)}
    if transaction.store.is_private:
        # The user's store serves every checkout of the repo, and private text must not reach a tracked file.
        tracked = git.ask(root, "--literal-pathspecs", "ls-files", "-z", "--", *formats) if formats else ""
        formats = {path: name for path, name in formats.items() if path not in (tracked or "").split("\0")}
    else:
        absent = sources.keys() - formats.keys()
        sparse = _outside_sparse_checkout(root) if absent else set()
        files.deleted = [
            Document(sources[path]) for path in sorted(absent - sparse) if _is_safe(root, path, files)
        ]
        files.unreadable |= sparse & absent
        formats |= _newcomers(workspace, transaction, sources, settings, files)
    secrets = ImportedSecrets(workspace, private=transaction.store.is_private)
    reader = Reader(workspace.address(), root, workspace.reporter, secrets=secrets)
    reader.add_files(Area(root), formats, honour_ignores=False, follow=not transaction.store.is_private)
    found = reader.found
    secrets.finish(found)
    files.advice += secrets.notices
    files.masked = {path for _, path in secrets.masked}
    files.unreadable |= files.masked
    files.owned = found.owned
    files.problems += [problem for problem in found.problems if not problem.notice]
    files.unreadable |= {problem.path for problem in files.problems}
    for (_, path), document in found.documents.items():
        if path not in settings.removed and (
            transaction.store.is_private or not document.private or path in sources
        ):
            files.documents[path] = document
    for path in found.owned.keys() & sources.keys():
        files.documents[path] = found.owned[path].document
    if transaction.broken:
        _hold_back_for_broken_records(files, transaction)
    return files


def _hold_back_for_broken_records(files: Files, transaction: Transaction) -> None:
    tags = {"", *(tag for record_id in transaction.records for tag in tags_of(record_id))}
    for path, owned in list(files.owned.items()):
        if transaction.has_broken_record(owned.document) or any(
            item.tag not in tags for item in owned.cut.items
        ):
            files.problems.append(Problem(path, HAS_BROKEN_RECORD))
            files.unreadable.add(path)
            files.documents.pop(path, None)
            del files.owned[path]


def _is_safe(root: Path, path: str, files: Files) -> bool:
    try:
        return bool(inside(root, path))
    except BadInput as error:
        files.problems.append(error.at(path))
        return False


def _outside_sparse_checkout(root: Path) -> set[str]:
    listing = git.ask(root, "ls-files", "-z", "-t") or ""
    return {line[2:] for line in listing.split("\0") if line.startswith("S ")}


def _newcomers(
    workspace: Workspace,
    transaction: Transaction,
    sources: dict[str, Source],
    settings: Settings,
    files: Files,
) -> dict[str, str]:
    """Files that join without an import: added targets, our own, a new rule beside others, a moved file."""
    root, joining = workspace.root, {}
    for path in settings.added:
        if (format_ := claimant(path)) is None:
            files.problems.append(Problem(path, "sync.add names this file, but no agent reads one there"))
        elif _is_safe(root, path, files) and path not in settings.removed:
            files.bare[path] = Document(Source(format_.name, path))
            if os.path.lexists(root / path):
                joining[path] = format_.name
    rule_folders = {
        (source.format, dirname(path))
        for path, source in sources.items()
        if isinstance(shape_of(source), Note)
    }
    lost = {document.source.identity for document in files.deleted}
    lost_lines = {
        line
        for r in transaction.records.values()
        if lost and home_of(r) in lost and not transaction.retirement(r.id)
        for line in content_lines(r.body)
    }

    def has_moved_here(path: str) -> bool:
        text = (existing(root, path) or b"").decode(errors="replace")
        said = set(content_lines(text)) if lost_lines else set()
        return (
            "\n<!-- mem:begin" in f"\n{text}"
            or len(said & lost_lines) * 3 > len(said)
            or (bool(lost) and text.startswith("{"))
        )

    strangers = []
    for path, name in detect(root, None, root)[1].items():
        if path in sources or path in joining or path.endswith(".local.md") or name not in FORMATS:
            continue
        if path in settings.removed:
            joining[path] = name  # read only to take its block out
        elif could_be_ours(path) or (name, dirname(path)) in rule_folders or has_moved_here(path):
            joining[path] = name
        elif not (settings.as_list and is_sample(path)):
            strangers.append(path)
    if strangers:
        names = ", ".join(strangers[:3]) + ", …" * (len(strangers) > 3)
        files.advice.append(notice("", f"not synced until you run `mem import`: {names}"))
    return joining


def tags_in_blocks(workspace: Workspace) -> set[str]:
    transaction = Transaction(workspace, workspace.repo, "", partly=True)
    files = read_files(workspace, transaction, Settings.of(workspace.repo.config))
    return {tag for owned in files.owned.values() for tag in owned.cut.tags}
