"""What has become of the repo's records since a commit, counting what is not committed yet."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memcli.disk import git, git_history
from memcli.disk.store_folder import is_record_name
from memcli.errors import BadInput
from memcli.record import times
from memcli.record.model import Record, as_list
from memcli.record.names import id_as_name
from memcli.store.filters import Filter
from memcli.store.workspace import Entry, Workspace

What = Literal["added", "changed", "restored", "superseded", "archived", "removed"]


class Difference(NamedTuple):
    what: What
    record: Record
    before: Record | None  # None if the record is new
    file_changed: bool = True


def narrowed_since(workspace: Workspace, wanted: Filter, since: str) -> Filter:
    """The filter, kept to what is newer than a date, an age or a commit."""
    if re.fullmatch(f"{times.INSTANT}|{times.DURATION}", since, re.ASCII) and not _is_hash(workspace, since):
        return wanted._replace(since=times.moment(since))
    if git.work_tree(workspace.start) is None or not _commit_named(workspace, since):
        raise BadInput(
            f"{since!r} is not a date, an age or a commit",
            f"Write it as 2026-03-31, 7d or origin/main. {_fetch_hint(workspace.start)}".strip(),
        )
    found = differences(workspace, since)
    return wanted._replace(ids=frozenset(one.record.id for one in found if one.file_changed))


def differences(workspace: Workspace, reference: str) -> list[Difference]:
    """As a pull request shows them: what the other branch did after the two parted is left out."""
    top = git_history.top_of(workspace.root)
    commit = git_history.commit_named(top, reference)
    if commit is None:
        raise BadInput(f"git knows no commit {reference!r}", _fetch_hint(top))
    workspace.refresh()
    folder = workspace.repo.folder.path.relative_to(top).as_posix()
    changed = git_history.changed_since(
        top, git_history.fork_point(top, commit), [f"{folder}/records", f"{folder}/archived"]
    )
    files, markers = (
        {path.removeprefix(prefix): blob for path, blob in changed.items() if path.startswith(prefix)}
        for prefix in (f"{folder}/records/", f"{folder}/archived/")
    )
    before = _parsed(top, [blob for name, blob in files.items() if blob and is_record_name(Path(name).name)])
    toggled = {name for name, blob in markers.items() if (blob is None) == (name in workspace.repo.archived)}
    entries = {entry.record.id: entry for entry in workspace.entries(stores=[workspace.repo])}
    found: dict[str, Difference] = {}
    for id_, entry in entries.items():
        old = before.get(id_) if entry.file in files else entry.record
        if what := _what(entry, old, bool(toggled) and id_as_name(id_) in toggled):
            found[id_] = Difference(what, entry.record, old)
    for _, record, old, _ in list(found.values()):
        for id_ in set(as_list(record.supersedes)) - set(as_list(old and old.supersedes)) - found.keys():
            if id_ in entries and entries[id_].state == "superseded":
                found[id_] = Difference("superseded", entries[id_].record, entries[id_].record, False)
    for id_, old in before.items():
        if id_ not in entries or entries[id_].state == "erased":
            found[id_] = Difference("removed", old, old)
    return sorted(found.values(), key=lambda one: (one.record.key, one.record.id))


def _what(entry: Entry, old: Record | None, marker_changed: bool) -> What | None:
    if entry.state == "erased":
        return None
    if marker_changed:
        return "archived" if entry.state == "archived" else "restored"
    if old is None:
        return "superseded" if entry.state == "superseded" else "added"
    bookkeeping = {"mem.base": None}  # a sync moves it, and the memory stays the same
    is_same = old is entry.record or old.with_attributes(bookkeeping) == entry.record.with_attributes(
        bookkeeping
    )
    return None if is_same else "changed"


def _parsed(top: Path, blobs: list[git_history.Blob]) -> dict[str, Record]:
    records = []
    for data in git_history.read_blobs(top, blobs).values():
        from memcli.record.file import parse

        with suppress(BadInput):  # it was no record then
            records.append(parse(data))
    return {record.id: record for record in records}


def _is_hash(workspace: Workspace, text: str) -> bool:
    """A short hash such as 482913d also reads as a number of days."""
    return bool(re.fullmatch(r"\d{6,}d", text) and _commit_named(workspace, text))


def _commit_named(workspace: Workspace, reference: str) -> str | None:
    return git_history.commit_named(workspace.start, reference)


def _fetch_hint(folder: Path) -> str:
    if git_history.is_shallow(folder):
        return "This clone is shallow: fetch that commit first, or check out with `fetch-depth: 0`."
    return ""
