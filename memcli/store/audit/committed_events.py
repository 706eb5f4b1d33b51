"""The events that git history knows: a cherry-pick can leave the very files that a deletion leaves."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from memcli.disk import git, git_history
from memcli.disk.git_history import Blob, FileEvent
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput
from memcli.record.file import parse
from memcli.record.names import id_as_name
from memcli.store.audit.event import FILE_NAME, Event, Touch, read_event, record_digest

_CACHE = "committed-events"
WORKING_TREE = ""
State = tuple[str | None, bool]  # a record's digest, and whether it is archived


class CommittedEvents:
    def __init__(self, folder: Folder, against: str | None, *, may_keep: bool = False) -> None:
        self._folder = folder
        self.top = git.work_tree(folder.path)
        self._prefix = git.prefix_of(folder.path, self.top) if self.top else ""
        self._head = git_history.commit_named(self.top, "HEAD") if self.top else None
        other = git_history.commit_named(self.top, against) if self.top and against else None
        if against and not other:
            raise BadInput(f"git knows no commit {against!r}", "In CI, fetch the full history first.")
        self.in_other = self._changes([other] if other else [])
        self._may_keep = may_keep

    @cached_property
    def in_head(self) -> dict[str, list[FileEvent]]:
        return self._changes([self._head] if self._head else [])

    @cached_property
    def names(self) -> set[str]:
        """Of the events that HEAD's history has had."""
        if not (self._may_keep and self.top):
            return set(self.in_head)
        read, kept = self._folder.cached(_CACHE) or ([], [])
        read, commits = git_history.unread_commits(self.top, read)
        names = set() if commits == read[0] else set(kept)
        if commits:
            names.update(self._changes([commits]))
            self._folder.cache(_CACHE, [read, list(names)])
        return names

    @cached_property
    def in_any_ref(self) -> dict[str, list[FileEvent]]:
        return self._changes(["--all", "--reflog"])

    def is_committed(self, name: str) -> bool:
        return name in self.names

    def reverted(self, missing: set[str], now: dict[str, State], still_logged: set[Touch]) -> set[str]:
        """Those of the missing events whose removal also undid what they had recorded."""
        assert self.top is not None
        removals: dict[str, set[str]] = defaultdict(set)
        blobs = {}
        for name in missing:
            changes = [*self.in_head.get(name, []), *self.in_other.get(name, [])]
            blobs[name] = next(
                change.before or change.after for change in changes if change.before or change.after
            )
            commits = {change.commit for change in changes if change.after is None}
            is_in_head = name in self.in_head and self.in_head[name][0].after is not None
            for commit in commits | ({WORKING_TREE} if is_in_head else set()):
                removals[commit].add(name)
        texts = git_history.read_blobs(self.top, (blob for blob in blobs.values() if blob))
        events = {
            name: event for name, blob in blobs.items() if blob and (event := _sound(name, texts[blob]))
        }
        return {
            name
            for commit, names in removals.items()
            for name in self._undone(
                {name: events[name] for name in names if name in events}, commit, now, still_logged
            )
        }

    def _undone(
        self, events: dict[str, Event], commit: str, now: dict[str, State], still_logged: set[Touch]
    ) -> set[str]:
        touches: dict[str, list[Touch]] = defaultdict(list)
        for event in sorted(events.values(), key=lambda event: event.n):
            for touch in event.records:
                touches[touch.id].append(touch)
        changed = self._changed_in(commit, now)
        undone = {id_ for id_, steps in touches.items() if _is_undone(steps, changed, id_)}
        if not undone:
            return set()
        # A change that another branch had made too outlasts the revert, under that branch's event.
        return {
            name
            for name, event in events.items()
            if all(touch.id in undone or touch in still_logged for touch in event.records)
        }

    def _changed_in(self, commit: str, now: dict[str, State]) -> "_Changed":
        assert self.top is not None
        records, archived = f"{self._prefix}records", f"{self._prefix}archived"
        if commit == WORKING_TREE:
            before = git_history.changed_since(self.top, self._head or "", [records, archived])
            blobs = [blob for path, blob in before.items() if blob and path.startswith(records)]
            old = self._digests(blobs)
            markers = {path.rpartition("/")[2] for path in before if path.startswith(archived)}
            return _Changed(old, {id_: now[id_][0] for id_ in old if id_ in now}, markers)
        changes = git_history.commit_changes(self.top, commit, [records, archived])
        files = [change for change in changes if change.path.startswith(records)]
        markers = {change.path.rpartition("/")[2] for change in changes if change.path.startswith(archived)}
        old = self._digests([change.before for change in files if change.before])
        new = self._digests([change.after for change in files if change.after])
        return _Changed(old, dict(new), markers)

    def _digests(self, blobs: list[Blob]) -> dict[str, str]:
        assert self.top is not None
        found = {}
        for data in git_history.read_blobs(self.top, blobs).values():
            try:
                record = parse(data)
            except BadInput:
                continue
            found[record.id] = record_digest(record)
        return found

    def _changes(self, revisions: list[str]) -> dict[str, list[FileEvent]]:
        """What these revisions' history did to each event's file, the latest first."""
        found: dict[str, list[FileEvent]] = defaultdict(list)
        for change in (
            git_history.file_events(self.top, revisions, [f"{self._prefix}audit"])
            if self.top and revisions
            else []
        ):
            if named := FILE_NAME.fullmatch(change.path.rpartition("/")[2]):
                found[named[1]].append(change)
        return dict(found)


class _Changed(NamedTuple):
    """The records that one commit changed, by id, and the archive markers that it added or removed."""

    before: dict[str, str]
    after: dict[str, str | None]
    markers: set[str]


def _is_undone(steps: list[Touch], changed: _Changed, record_id: str) -> bool:
    flips = sum(step.archived is not None for step in steps)
    text_undone = steps[0].before == steps[-1].after or changed.before.get(record_id) != changed.after.get(
        record_id
    )
    return text_undone and (flips % 2 == 0 or id_as_name(record_id) in changed.markers)


def _sound(name: str, data: bytes) -> Event | None:
    try:
        return read_event(name, data)
    except BadInput:
        return None
