"""`mem stale`: where memories, agent files and lesson files name something that the repo has lost."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from os.path import realpath
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from memcli.agent_files.detect import is_sample
from memcli.checks.agent_files import agent_files
from memcli.disk import git, git_history
from memcli.disk.files import write_files
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput, NotFound, Problem, notice
from memcli.formats.lesson_files import is_lesson_file
from memcli.record.encoding import decode
from memcli.record.globs import literal
from memcli.record.model import Json
from memcli.store.change import Change
from memcli.store.stale.dismissals import Dismissals, marker_files
from memcli.store.stale.losses import Judge, Loss, Text
from memcli.store.stale.memories import file_of, suspects, text_of
from memcli.store.stale.past import Past
from memcli.store.stale.references import references
from memcli.store.stale.trees import WorkingTree
from memcli.store.workspace import Entry, Workspace

_BLOCK = re.compile(
    r"^ {0,3}<!-- mem:begin\b(?:(?!<!-- mem:begin).)*?<!-- mem:end\b", re.MULTILINE | re.DOTALL
)


class Source(NamedTuple):
    """A file, or a memory that was written through mem."""

    path: str  # from the top of the repo; a private memory's is absolute
    text: Text
    entry: Entry | None = None

    @property
    def owner(self) -> str:
        return self.entry.record.id if self.entry else self.path


class Finding(NamedTuple):
    source: Source
    line: int
    losses: list[Loss]  # a link's label often spells its target again
    moved_to: str | None

    @property
    def reference(self) -> str:
        return self.losses[0].reference.text

    def to_json(self) -> Json:
        return {
            "path": self.source.path,
            "line": self.line,
            "reference": self.reference,
            "moved_to": self.moved_to,
        }

    @property
    def message(self) -> str:
        loss = self.losses[0]
        if loss.reference.is_command:
            return f"`{self.reference}` is no longer in {loss.path}"
        return f"{self.reference} " + (f"has moved to {self.moved_to}" if self.moved_to else "is gone")

    def as_notice(self) -> Problem:
        key = f" ({self.source.entry.record.key})" if self.source.entry else ""
        return notice(self.source.path, f"{self.message}{key}; see `mem stale`", self.line, "stale-reference")


@dataclass
class Survey:
    top: Path
    root: Path  # of the store, or else the top
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[Problem] = field(default_factory=list)


def survey(workspace: Workspace, *, reads_ahead: bool = False) -> Survey:
    """The caller has refreshed the workspace, if there is a store.

    With `reads_ahead`, git reads the history while the texts are read, before it is known to be needed.
    """
    if (top := _top(workspace)) is None:
        raise BadInput(f"{workspace.start} is not in a git repo", "Only its history can tell what was lost.")
    root, has_store = workspace.found_root or top, workspace.found_root is not None
    result, read = Survey(top, root), partial(Past.whole, top, workspace.repo.folder if has_store else None)
    with ThreadPoolExecutor(1) as background:
        judge = Judge(WorkingTree(top), background.submit(read).result if reads_ahead else read)
        result.findings = findings_in(sources_of(workspace, judge, result.unchecked), judge, root)
    if (names := sorted(judge.never_seen)) and git_history.is_shallow(top):
        message = (
            "this clone is shallow, so what was lost before its first commit could not be checked. Named, missing "
            f"and never seen: {len(names):,} ({', '.join(names[:3])}{', …' * (len(names) > 3)}). "
            "`git fetch --unshallow` gets the rest"
        )
        result.unchecked.append(notice("", message, code="shallow-clone"))
    return result


def notices(workspace: Workspace) -> list[Problem]:
    """For `mem check`. What could not be checked is no fault, since most clones in CI are shallow."""
    if _top(workspace) is None:
        return []
    found = survey(workspace)
    for problem in found.unchecked:
        workspace.reporter.warn(problem)
    return [finding.as_notice() for finding in found.findings]


def _top(workspace: Workspace) -> Path | None:
    """None also if git is missing, or refuses the repo."""
    top = git.work_tree(workspace.start)
    return top if top and git.ask(top, "rev-parse", "--git-dir") else None


def sources_of(
    workspace: Workspace, judge: Judge, unreadable: list[Problem], needles: set[str] | None = None
) -> list[Source]:
    """With `needles`, only the files that hold one of them."""
    top, files = judge.tree.top, judge.tree.files
    has_store, prefix = workspace.found_root is not None, git.prefix_of(workspace.found_root or top, top)
    imported = {source["path"] for source in workspace.repo.index.agent_sources()} if has_store else set()
    below = [path.removeprefix(prefix) for path in files if path.startswith(prefix)]
    paths = {path for path in agent_files(below, imported) if path in imported or not is_sample(path)}
    paths |= {path for path in below if path.lower().endswith(".md") and is_lesson_file(path)}
    documents = _documents(
        WorkingTree(top), [prefix + path for path in paths], unreadable, with_blocks=not has_store
    )
    found = [
        Source(path, Text(body, references(body), dirname(path), path))
        for path, body in documents
        if needles is None or any(needle in body for needle in needles)
    ]
    # An imported memory is judged in its file.
    return found + [
        Source(
            entry.path if entry.store.is_private else prefix + entry.path,
            text_of(entry.record, prefix),
            entry,
        )
        for entry in (suspects(workspace, judge, prefix) if has_store else [])
        if not file_of(entry.record)
    ]


def _documents(
    tree: WorkingTree, paths: list[str], unreadable: list[Problem], *, with_blocks: bool
) -> Iterator[tuple[str, str]]:
    """A block's entries are judged and mended as the memories that they are, where there is a store."""
    top = Path(realpath(tree.top))
    real = (Path(realpath(top / path)) if (top / path).is_symlink() else top / path for path in paths)
    for path in sorted({file.relative_to(top).as_posix() for file in real if file.is_relative_to(top)}):
        try:
            body = decode(tree.read(path))[0] if tree.has(path) else ""
        except BadInput as error:
            unreadable.append(
                notice(path, f"not checked for stale references: {error}", code="unreadable-file")
            )
            continue
        # Of the same length, so that a position here is one in the file.
        body = re.sub(r"\r(?!\n)", "\n", body) if "\r" in body else body
        if not with_blocks and "<!-- mem:begin" in body:
            body = _BLOCK.sub(lambda block: re.sub(r"[^\n]", " ", block[0]), body)
        yield path, body


def findings_in(sources: list[Source], judge: Judge, root: Path) -> list[Finding]:
    dismissals, found = Dismissals(root), []
    for source, losses in zip(sources, judge.losses([source.text for source in sources]), strict=True):
        above = _header_lines(source.entry) if source.entry and losses else 0
        by_place: dict[tuple[int, str], list[Loss]] = {}
        for loss in sorted(losses, key=lambda loss: loss.reference.kind != "link"):
            line = above + source.text.body.count("\n", 0, loss.reference.start) + 1
            if source.entry and loss.reference.kind == "scope":
                line = _line_of_scope(source.entry, loss.reference.text)
            what = loss.reference.text if loss.reference.is_command else loss.path
            if not dismissals.has(source.owner, loss.reference.text):
                by_place.setdefault((line, what), []).append(loss)
        found += [Finding(source, line, same, None) for (line, _), same in by_place.items()]
    with ThreadPoolExecutor(2) as pool:  # each removal is one `git diff`
        found = list(pool.map(lambda one: one._replace(moved_to=judge.moved_to(one.losses[0])), found))
    return sorted(found, key=lambda one: (one.source.path, one.line, one.losses[0].reference.start))


def _header_lines(entry: Entry) -> int:
    text = decode(entry.store.record_bytes(entry.file))[0]
    return max(text.rstrip().count("\n") - entry.record.body.rstrip().count("\n"), 0)


def _line_of_scope(entry: Entry, scope: str) -> int:
    text = decode(entry.store.record_bytes(entry.file))[0]
    field = max(text.find("mem.paths"), 0)
    return text.count("\n", 0, max(text.find(literal(scope), field), field)) + 1


def dismiss(workspace: Workspace, found: Survey, named: list[str]) -> None:
    """Each of `named` is a reference, a memory's key, a file, or a file and a line."""

    def names_of(one: Finding) -> set[str]:
        path, key = one.source.path, one.source.entry.record.key if one.source.entry else ""
        return {one.reference, key, path, f"{path}:{one.line}"} - {""}

    for name in named:
        if not any(name in names_of(one) for one in found.findings):
            raise NotFound(
                f"no finding is about {name!r}", "Give a reference or a place as `mem stale` prints it."
            )
    chosen = [one for one in found.findings if not names_of(one).isdisjoint(named)]
    markers = marker_files([(one.source.owner, loss.reference.text) for one in chosen for loss in one.losses])
    if workspace.found_root:
        with workspace.changing(workspace.repo):
            workspace.commit(workspace.repo, Change("dismiss", files={**markers}))
    else:  # with no store there is no log
        write_files((Folder(found.root / STORE_NAME).part(name), data) for name, data in markers.items())


def undismiss(workspace: Workspace, findings: list[Finding]) -> None:
    markers = marker_files(
        [(one.source.owner, loss.reference.text) for one in findings for loss in one.losses]
    )
    with workspace.changing(workspace.repo):
        workspace.commit(workspace.repo, Change("dismiss", files=dict.fromkeys(markers)))
