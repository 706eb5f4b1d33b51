"""Bringing the store's copies of agent files up to date, for `mem import`."""

from collections import Counter
from dataclasses import replace

from memcli.agent_files.annotations import distinct, joined
from memcli.agent_files.sources import Identity
from memcli.errors import Problem
from memcli.formats.matching import ANNOTATES, BASE, is_edited, match, print_of, with_base
from memcli.formats.model import Document, home_of
from memcli.record.model import Record, corrected
from memcli.store.change import Change
from memcli.store.memory_store import MemoryStore

_STEP = "`mem import --force` takes the file's side"


class Copies:
    def __init__(self, store: MemoryStore, stored: list[Record], change: Change, *, force: bool) -> None:
        self.counts: dict[Identity, Counter[str]] = {}
        self.problems: list[Problem] = []
        self._store, self._stored, self._change, self._force = store, stored, change, force

    def update(self, documents: list[Document], gone: set[Identity], taken: set[str]) -> None:
        """The files that are `gone` may have been renamed. If not, their copies stay, as the only ones.

        The `taken` ids include those of other repos, which share the user's store.
        """
        self.counts = {document.source.identity: Counter() for document in documents}
        replaced = {old for record in self._stored for old in record.retires}
        ours = [
            one for one in self._stored if home_of(one) in {*self.counts, *gone} and one.id not in replaced
        ]
        ours.sort(key=lambda one: bool(self._store.retirement(one.id)))
        found = [with_base(record) for document in documents for record in document.records]
        pairs = match(found, ours, lambda one: not self._store.retirement(one.id))
        ids = set(taken)
        keys = {one.key for one in self._stored if not self._store.retirement(one.id, one.id in replaced)}
        for record in found:
            if record.id in pairs:
                self._merge(record, pairs[record.id])
            elif self._store.retirement(record.id) == "erased" and not self._force:
                self._refuse(record, f"{record.key} was erased, and was not imported again")
            else:
                new = distinct(record, ids | {*filter(self._store.retirement, [record.id])}, keys)
                ids.add(new.id)
                keys.add(new.key)
                self._change.put(new)
                self._count(new, "created")
        kept = {record.id for record in pairs.values()}
        for copy in (one for one in ours if one.id not in kept and home_of(one) not in gone):
            if is_edited(copy) and not (self._force or self._store.retirement(copy.id)):
                self._refuse(copy, f"{copy.key} changed both here and in the store")
            elif not (self._store.retirement(copy.id) or ANNOTATES in copy.attributes):
                self._change.archive.add(copy.id)
                self._count(copy, "archived")

    def _merge(self, found: Record, copy: Record) -> None:
        is_same_file = found.text(BASE) == copy.text(BASE)
        if is_archived := self._store.retirement(copy.id) == "archived":
            if is_same_file and found.text("mem.outside"):
                return  # it was archived here, and not deleted there
            self._change.restore.add(copy.id)
        if is_edited(copy) and print_of(copy) != print_of(found) and not self._force:
            if is_same_file:
                self._count(copy, "unchanged")
            else:
                self._refuse(found, f"{copy.key} changed both here and in the store")
            return
        new, is_first = joined(found, copy), ANNOTATES in copy.attributes
        is_changed = not is_first and print_of(new) != print_of(copy)
        if (new := corrected(copy, new) if is_changed else replace(new, version=copy.version)) != copy:
            self._change.put(new)
        self._count(new, "created" if is_first else "updated" if is_changed or is_archived else "unchanged")

    def _count(self, record: Record, outcome: str) -> None:
        self.counts[home_of(record) or ("", "")][outcome] += 1

    def _refuse(self, record: Record, why: str) -> None:
        self.problems.append(Problem(record.text("mem.thread"), f"{why}; {_STEP}"))
