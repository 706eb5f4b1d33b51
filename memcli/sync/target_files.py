"""Reading the files that a sync is about."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import basename

from memcli.agent_files import in_place
from memcli.agent_files.synced_file import Owned
from memcli.disk import git
from memcli.disk.files import inside
from memcli.errors import BadInput, Problem
from memcli.formats.model import Document, Source
from memcli.formats.registry import claimant
from memcli.store.workspace import Workspace
from memcli.sync.settings import Settings


@dataclass
class Files:
    root: Path
    targets: dict[str, Document] = field(default_factory=dict)  # the owner's text of each, which may be none
    owned: dict[str, Owned] = field(default_factory=dict)  # every file that was read
    unreadable: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    has_generated_root_file: bool = False

    def own_text(self, path: str) -> str:
        """What a file says outside its block."""
        if (owned := self.owned.get(path)) is None:
            return ""
        if owned.context.in_graph:
            return "\n".join(record.body for record in owned.document.records)
        return owned.cut.own

    def may_write(self, path: str) -> bool:
        """A block goes into a file that was read, or where there is none yet and git would see one."""
        try:
            file = inside(self.root, path)
        except BadInput:
            return False
        return path in self.owned or not (os.path.lexists(file) or git.ignored(self.root, [path]))


def is_ours(path: str) -> bool:
    """True for the name of a file that sync makes to hold a list."""
    return basename(path).startswith(("mem.", "mem-"))


def read_files(workspace: Workspace, settings: Settings) -> Files:
    found, files = in_place.read(workspace.repo.folder, settings.added), Files(workspace.root)
    personal = {path for (_, path), document in found.documents.items() if document.private}
    files.owned = {path: owned for path, owned in found.owned.items() if path not in personal}
    files.problems = [
        problem for problem in found.problems if not problem.notice and problem.path not in personal
    ]
    files.unreadable = {problem.path for problem in files.problems} | _outside_sparse_checkout(workspace.root)
    files.has_generated_root_file = any(
        why == "generated" and "/" not in path for path, why in found.left_alone.items()
    )
    for path in settings.added:
        try:
            if inside(workspace.root, path) and claimant(path) is None and path not in files.owned:
                raise BadInput("sync.add names this file, but no agent reads one there")
        except BadInput as error:
            files.problems.append(error.at(path))
            files.unreadable.add(path)
    # A file that cannot be read is still where its agent looks, so nothing is routed around it.
    bare = ((path, claimant(path)) for path in (*settings.added, *sorted(files.unreadable)))
    files.targets = {path: Document(Source(format_.name, path)) for path, format_ in bare if format_}
    # An owner's empty file is still a target once it holds a list.
    files.targets |= {path: owned.document for path, owned in files.owned.items() if not is_ours(path)}
    files.targets |= {
        path: document for (_, path), document in found.documents.items() if path not in personal
    }
    files.targets = {
        path: document for path, document in files.targets.items() if path not in settings.removed
    }
    return files


def _outside_sparse_checkout(root: Path) -> set[str]:
    is_sparse = git.ask(root, "config", "--bool", "core.sparseCheckout") == "true"
    listing = git.ask(root, "ls-files", "-z", "-t") or "" if is_sparse else ""
    return {line[2:] for line in listing.split("\0") if line.startswith("S ") and claimant(line[2:])}


def tags_in_blocks(workspace: Workspace) -> set[str]:
    return {tag for owned in in_place.read(workspace.repo.folder).owned.values() for tag in owned.cut.tags}
