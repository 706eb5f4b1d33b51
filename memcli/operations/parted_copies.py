"""A rule that stands in several agent files: finding copies that have parted, and settling them.

Two files hold copies of a rule if they once said the same at the same time. Git's history tells that, so every
clone finds the same, and only the decision to keep two copies apart is stored.
"""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from posixpath import dirname, relpath
from typing import NamedTuple

from memcli.agent_files.changes import FileChange, write_changes
from memcli.disk import git, git_history
from memcli.disk.files import existing
from memcli.errors import BadInput, Declined, Problem, notice
from memcli.formats import line_endings
from memcli.formats.agents import mcp_jsonl
from memcli.formats.statements import Statement, Statements, edits
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.record.secrets.masking import Masker
from memcli.report import excerpt
from memcli.store.change import Change
from memcli.store.stale.dismissals import Dismissals, marker_files
from memcli.store.workspace import Workspace

_MOST_COMMITS = 300  # of those that changed an agent file
_NO_HISTORY = (
    "this clone has one commit, so rules that parted earlier go unseen; check out with `fetch-depth: 0`"
)
_Files = dict[str, Statements]  # by path


class Copy(NamedTuple):
    path: str
    line: int | None  # None, with no text, if the rule was deleted
    text: str  # with secrets masked


@dataclass(frozen=True)
class Parted:
    id: str  # the same in every clone, and after further edits
    edited: Copy
    behind: Copy
    change: FileChange  # what carrying the edit over does

    @property
    def place(self) -> str:
        return f"{self.behind.path}:{self.behind.line}"

    @property
    def problem(self) -> Problem:
        old, new = _from_first_difference(self.behind.text, self.edited.text)
        here = f'now says "{new}"' if self.edited.text else "has dropped a rule"
        place = shlex.quote(self.place)
        message = (
            f'{here}, but its copy in {self.place} says "{old}"; `mem sync --carry-over {place}` '
            f"makes them agree, and `mem sync --keep-apart {place}` says that they differ on purpose"
        )
        return notice(self.edited.path, message, self.edited.line, code="parted-copy")

    def to_json(self) -> Json:
        return {"id": self.id, "edited": self.edited._asdict(), "behind": self.behind._asdict()}


class _Link(NamedTuple):
    """Two files that both said `agreed`, and what each says in its place. The first was edited last."""

    agreed: str
    path: str
    said: str
    other: str
    other_said: str


def find_parted(workspace: Workspace, *, checkout: Path | None = None) -> list[Parted]:
    """`checkout` is the folder with the history, if the workspace is a copy of what is staged there."""
    workspace.refresh(warn=False)
    checkout = checkout or workspace.root
    formats = {
        source["path"]: source["format"]
        for source in workspace.repo.index.agent_sources()
        if not source.get("link") and source["format"] != mcp_jsonl.FORMAT.name
    }
    if len(formats) < 2 or not (top := git.work_tree(checkout)):
        return []
    data = {path: existing(workspace.root, path) or b"" for path in formats}
    now = {path: _statements(one) for path, one in data.items()}
    steps = [*_committed(top, git.prefix_of(checkout, top), sorted(now)), now]
    if (
        len(steps) == 2
        and _share_a_rule(now)
        and git_history.is_shallow(top)
        and not git_history.commit_named(top, "HEAD^")
    ):
        workspace.reporter.warn(notice("", _NO_HISTORY))
    dismissals, masker = Dismissals(checkout), Masker(workspace.repo.folder.names("allowed"))
    found: list[Parted] = []
    offered: set[tuple[str, int]] = set()
    settled: set[tuple[str, str, int]] = set()
    # A whole paragraph is carried over where both had it. Otherwise a sentence that they shared is.
    for unit in ("paragraphs", "sentences"):
        for link in reversed(_links(steps, unit)):
            source, target = now[link.path], now[link.other]
            new = next((one for one in getattr(source, unit) if one.said == link.said), None)
            olds = [one for one in getattr(target, unit) if one.said == link.other_said]
            if not olds or not _still_differ(source, new, target, olds[0]):
                continue
            sentences = target.sentences_of(olds[0])
            if not new and _only_dropped_a_repeat(link.path, sentences[0].said, now, formats):
                continue
            starts = {one.start for one in sentences}
            if any((link.path, link.other, start) in settled for start in starts):
                continue
            settled |= {(link.path, link.other, start) for start in starts}
            id_ = digest("\n".join([*sorted((link.path, link.other)), link.agreed]), 16)
            if dismissals.has(id_, "") or any((link.other, start) in offered for start in starts):
                continue
            offered |= {(link.other, start) for start in starts}
            change = _carried(link.other, data[link.other], olds, source.spelled(new) if new else "")
            copies = _copy(link.path, source, new, masker), _copy(link.other, target, olds[0], masker)
            found.append(Parted(id_, *copies, change))
    return sorted(found, key=lambda one: (one.behind.path, one.behind.line))


def carry_over(workspace: Workspace, parted: Parted) -> None:
    """Give the copy that is behind the edited one's words. The rest of its file stays byte for byte."""
    with workspace.changing(workspace.repo, warn=False):
        # Carrying another rule over may have changed the file since.
        for current in find_parted(workspace):
            if _as_shown(current) == _as_shown(parted):
                write_changes(workspace.root, [current.change])
                return
    raise Declined(f"{parted.place} or its copy has changed meanwhile", "Run `mem sync` again.")


def carry_back(workspace: Workspace, parted: Parted) -> None:
    """Undo `carry_over`, unless the file has changed since."""
    path, before, after = parted.change
    with workspace.changing(workspace.repo, warn=False):
        write_changes(workspace.root, [FileChange(path, after, before)])


def keep_apart(workspace: Workspace, parted: Parted, *, undo: bool = False) -> None:
    """Record for the team that these two differ on purpose, whatever either says later."""
    with workspace.changing(workspace.repo, warn=False):
        files = {name: None if undo else data for name, data in marker_files([(parted.id, "")]).items()}
        workspace.commit(workspace.repo, Change("dismiss", files=files))


def _as_shown(parted: Parted) -> tuple[str, ...]:
    return parted.id, parted.edited.text, parted.behind.path, parted.behind.text


def _statements(data: bytes) -> Statements:
    with suppress(BadInput):  # an old version may be no text
        return Statements(line_endings.to_text(data)[0])
    return Statements("")


def _committed(top: Path, prefix: str, paths: list[str]) -> Iterator[_Files]:
    """The files as they first stood, and then those that each commit changed."""
    events = git_history.mainline_events(top, [prefix + path for path in paths], _MOST_COMMITS + 1)[::-1]
    commits = [list(group) for _, group in groupby(events, key=lambda event: event.commit)]
    if not commits:
        return
    first = {f"{commits[0][0].commit}:{prefix}{path}": path for path in paths}
    later = [event.after.name for commit in commits[1:] for event in commit if event.after]
    blobs = git_history.read_small(top, [*first, *later])
    yield {path: _statements(blobs[name]) for name, path in first.items() if name in blobs}
    for commit in commits[1:]:
        # A file that was away for a while, or that a partial clone lacks, keeps its last known text.
        yield {
            event.path.removeprefix(prefix): _statements(blobs[event.after.name])
            for event in commit
            if event.after and event.after.name in blobs
        }


def _links(steps: list[_Files], unit: str) -> list[_Link]:
    """Follow each shared rule through the edits. Those that end up different remain, the latest last."""
    files: dict[str, list[Statement]] = {}
    said: dict[str, set[str]] = {}
    links: list[_Link] = []
    for step in steps:
        changed = {path: getattr(statements, unit) for path, statements in step.items()}
        became = {path: edits(files.get(path, []), new) for path, new in changed.items()}
        links += [
            _Link(rule, path, rule, other, rule)
            for path, rules in became.items()
            for rule in rules
            for other in said
            if rule in said[other] and other != path and _apply_to_the_same_files(path, other)
        ]
        followed = {link: _followed(link, became) for link in links}
        in_order = sorted(followed, key=lambda link: followed[link] != link)
        links = [new for link in in_order if (new := followed[link]).said != new.other_said]
        files |= changed
        said |= {path: {one.said for one in new} for path, new in changed.items()}
    return links


def _followed(link: _Link, became: dict[str, dict[str, str]]) -> _Link:
    said = became.get(link.path, {}).get(link.said, link.said)
    other_said = became.get(link.other, {}).get(link.other_said, link.other_said)
    if said == link.said and other_said != link.other_said:
        return _Link(link.agreed, link.other, other_said, link.path, said)
    return link._replace(said=said, other_said=other_said)


def _apply_to_the_same_files(path: str, other: str) -> bool:
    """Two packages may say the same for a while, and still each has its own rules."""
    outer, inner = sorted(f"/{dirname(one)}/".partition("/.")[0].rstrip("/") + "/" for one in (path, other))
    return inner.startswith(outer)


def _still_differ(source: Statements, new: Statement | None, target: Statements, old: Statement) -> bool:
    """Not if the words were only regrouped, were put back, or have reached the other file in another place."""
    olds = {one.said for one in target.sentences_of(old)}
    news = {one.said for one in source.sentences_of(new)} if new else set()
    if (olds - news) & source.all_said:
        return False
    return not (olds <= news <= target.all_said)


def _only_dropped_a_repeat(path: str, rule: str, files: _Files, formats: dict[str, str]) -> bool:
    """Whoever reads this file still gets the rule: it points to a file that has it, or its client loads both."""
    text = files[path].text
    return any(
        formats[other] == formats[path] or other in text or relpath(other, dirname(path) or ".") in text
        for other, file in files.items()
        if rule in file.all_said and _apply_to_the_same_files(path, other)
    )


def _share_a_rule(files: _Files) -> bool:
    rules = [{one.said for one in file.sentences if one.is_rule} for file in files.values()]
    return sum(map(len, rules)) > len(set[str]().union(*rules))


def _carried(path: str, data: bytes, olds: list[Statement], new: str) -> FileChange:
    text, spelling = line_endings.to_text(data)
    for old in reversed(olds):
        text = Statements(text).replaced(old, new)
    return FileChange(path, data, line_endings.to_bytes(text, spelling))


def _copy(path: str, file: Statements, one: Statement | None, masker: Masker) -> Copy:
    return Copy(path, file.line_of(one), masker.text(file.spelled(one))) if one else Copy(path, None, "")


def _from_first_difference(old: str, new: str) -> list[str]:
    """Short quotes of both, which show the edit even at the end of a long paragraph."""
    texts = old.split(), new.split()
    same = next((at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts)))
    start = same - 3 if same > 6 else 0
    return [excerpt(("…" if start else "") + " ".join(words[start:])) for words in texts]
