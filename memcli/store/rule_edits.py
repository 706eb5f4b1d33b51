"""A change to a rule that is read in place goes to its file. The store keeps only what the file cannot."""

import os
from dataclasses import replace
from pathlib import Path

from memcli.agent_files.annotations import annotation, joined
from memcli.agent_files.changes import FileChange
from memcli.agent_files.sources import Sources
from memcli.agent_files.synced_file import Owned, read_owned
from memcli.disk import git
from memcli.disk.files import existing
from memcli.errors import Declined
from memcli.formats.matching import ANNOTATES, BASE, print_of
from memcli.formats.model import Source
from memcli.formats.registry import FORMATS
from memcli.record.model import Record
from memcli.store.change import Change
from memcli.store.index.database import Index

_FILE_SPELLING = "mem.raw.file"  # on an archived rule whose file went with it


class _File:
    """The file of a rule, with the changes that are planned for it."""

    def __init__(self, root: Path, rule: Record) -> None:
        self._source, self._address = Source(rule.text("mem.origin"), rule.text("mem.thread")), rule.address
        self._before = existing(root, self._source.path)
        self._owned = self._read(self._before)
        self._records = list(self._owned.document.records)

    def _read(self, data: bytes | None) -> Owned:
        return read_owned(self._source, data or b"", self._address)

    def place_of(self, rule: Record, *, is_erased: bool = False) -> int:
        same = [at for at, record in enumerate(self._records) if print_of(record) == rule.text(BASE)]
        if is_erased:
            same = same or [at for at, record in enumerate(self._records) if record.title == rule.title]
        if not same:
            cause = f"{rule.key} stands in {self._source.path} with a secret or with generated text"
            raise Declined(cause, "Change it in that file.")
        return min(same, key=lambda at: abs(self._records[at].position - rule.position))

    def replace(self, rule: Record, new: Record | None, *, is_erased: bool = False) -> None:
        at = self.place_of(rule, is_erased=is_erased)
        self._records[at : at + 1] = [new] if new else []

    def put_back(self, rule: Record) -> None:
        if self._before is None:
            self._owned.spelling = rule.attributes.get(_FILE_SPELLING, self._owned.spelling)
        self._records.insert(max(int(rule.position) - 1, 0), rule)

    def kept_whole(self, rule: Record) -> Record:
        """A rule that has left the file, with all that is needed to put it back."""
        is_gone = self.change().after is None
        return rule.with_attributes({_FILE_SPELLING: self._owned.spelling}) if is_gone else rule

    def change(self) -> FileChange:
        is_same = self._records == self._owned.document.records
        return FileChange(
            self._source.path,
            self._before,
            self._before if is_same else self._owned.with_rules(self._records),
        )

    def as_found(self, rule: Record) -> Record:
        """The rule as the file alone will give it."""
        if rule in self._records:
            return [*self._read(self.change().after).document.records[self._records.index(rule) :], rule][0]
        same = [record for record in self._records if record.title == rule.title] or [rule]
        return replace(min(same, key=lambda record: abs(record.position - rule.position)), body=rule.body)


class Rehearsal:
    """The checks of `take_to_files` for many rules, with each file read once and nothing changed."""

    def __init__(self, index: Index, root: Path) -> None:
        self._index, self._root = index, root
        self._files: dict[str, _File] = {}
        self._shared: set[str] = set()

    def edit(self, rule: Record) -> None:
        path = rule.text("mem.thread")
        if path not in self._files:
            self._files[path] = _File(self._root, rule)
        self._files[path].place_of(rule)

    def archive(self, rule: Record) -> None:
        self.edit(rule)
        if self._index.is_repo and (path := rule.text("mem.thread")) not in self._shared:
            _require_shared(self._root, rule)
            self._shared.add(path)


def replacing(root: Path, rule: Record, new: Record | None) -> FileChange:
    (file := _File(root, rule)).replace(rule, new)
    return file.change()


def as_found(root: Path, rule: Record) -> Record:
    return _File(root, rule).as_found(rule)


def take_to_files(index: Index, root: Path, change: Change) -> list[FileChange]:
    """What remains of `change` is the store's part: an annotation, or the text of a rule that leaves its file."""
    retired = change.archive | {old for record in change.records.values() for old in record.retires}
    ids = {*change.records, *retired, *change.erase, *change.restore}
    rules, stored = index.rules(ids), {record.id: record for _, _, record, _ in index.with_ids(ids)}
    files: dict[str, _File] = {}
    staying: list[Record] = []

    def file_of(rule: Record) -> _File:
        path = rule.text("mem.thread")
        return files.get(path) or files.setdefault(path, _File(root, rule))

    for rule in rules.values():
        new = change.records.pop(rule.id, rule)
        if rule.id in change.erase or rule.id in retired:
            file_of(rule).replace(rule, None, is_erased=rule.id in change.erase)
            if rule.id not in change.erase:
                if index.is_repo:
                    _require_shared(root, rule)
                change.put(file_of(rule).kept_whole(new))
            continue
        if print_of(new) != print_of(rule):
            file_of(rule).replace(rule, new)
        staying.append(new)
    for copy in (stored[id_] for id_ in sorted(change.restore & stored.keys() - rules.keys())):
        if _has_its_home_here(index, root, copy):
            file_of(copy).put_back(copy)
            staying.append(copy)
    for rule in staying:
        old = stored.get(rule.id)
        is_imported = old and ANNOTATES not in old.attributes and _was_imported(index, old)
        # A copy that `mem import` made stays one, of the text that it copied.
        if old and is_imported:
            copy = joined(old.with_attributes({_FILE_SPELLING: None}), rule)
            new_part: Record | None = replace(copy, version=old.version)
        else:
            new_part = annotation(file_of(rule).as_found(rule), rule)
        if new_part and (not old or _said(new_part) != _said(old)):
            change.put(new_part)
        elif old and not new_part:
            change.drop.add(rule.id)
    return [one for file in files.values() if (one := file.change()).after != one.before]


def _require_shared(root: Path, rule: Record) -> None:
    """The store is committed, so it takes no text from a file that is kept out of git."""
    path = rule.text("mem.thread")
    if git.commit(root) and not git.ask(root, "--literal-pathspecs", "ls-files", "--", path):
        raise Declined(
            f"git does not track {path}, and this would copy {rule.key} into the shared store",
            "Remove the rule from that file, or `git add` the file first.",
        )


def _said(record: Record) -> Record:
    return replace(record.with_attributes({"mem.updated_at": None}), version=None)


def _was_imported(index: Index, copy: Record) -> bool:
    sources = Sources(index.folder, None if index.is_repo else copy.address.value)
    return copy.text("mem.thread") in sources.in_the_repo


def _has_its_home_here(index: Index, root: Path, copy: Record) -> bool:
    """Not for what was imported from elsewhere, or in a clone of the store alone."""
    path = copy.text("mem.thread")
    if copy.text("mem.outside") or copy.text("mem.origin") not in FORMATS:
        return False
    is_read = any(source["path"] == path for source in index.agent_sources())
    return (
        is_read
        or _FILE_SPELLING in copy.attributes
        or not (os.path.lexists(root / path) or _was_imported(index, copy))
    )
