"""The store as an import or a sync sees it, with the changes that they plan.

`synced/` holds empty markers, so that branches never conflict over them. `<id>.out` says that a record
has left its own file: it tells a restored record from a deleted section, and a section that was typed
again from one that still has to go. `<id>.<file>.<base>.in` says that a record stands in a file's
managed block: it tells a deleted entry from a new memory. `<id>.<file>.off` says that someone
deleted a shared rule from that block.
"""

import os
from collections.abc import Iterable

from memcli.disk.store_folder import record_file_name
from memcli.formats.model import Document
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.record.yaml_write import flow
from memcli.store.hand_edits import before_formatting
from memcli.store.index.outlines import COLUMNS, COUNTED, Outline
from memcli.store.memory_store import Change, MemoryStore
from memcli.store.workspace import Entry, Workspace
from memcli.sync.destination import existing
from memcli.sync.past_exports import Exported
from memcli.sync.sources import Sources

_IMPORTED = "row IN (SELECT row FROM outlines WHERE is_imported)"
OUT = "out"
HAS_BROKEN_RECORD = "skipped, because one of its records is broken; `mem check` names it"


def mark_name(record_id: str, mark: str) -> str:
    return f"{id_as_name(record_id)}.{mark}"


class Transaction:
    def __init__(
        self, workspace: Workspace, store: MemoryStore, operation: str, *, partly: bool = False
    ) -> None:
        """With `partly`, a written memory is among `records` only once it is loaded.

        That is enough to fill the blocks, but not to take an edit in, which looks at every key and text.
        """
        self._workspace, self.store = workspace, store
        self.change = Change(operation)
        self.sources = Sources(workspace, store)
        self._stored_marks = store.folder.names("synced")
        self.marks = set(self._stored_marks)
        self.exported = Exported(workspace.repo.folder)
        broken = store.index.problems() if store in workspace.stores else []
        # What can be seen of the files that are not valid records: their names and their text.
        self.broken = b"\n".join(
            os.fsencode(found.path) + b"\n" + (existing(store.folder.part("records"), found.path) or b"")
            for found in broken
        ).decode(errors="replace")
        is_open = store in workspace.stores
        self.is_partial = partly and is_open and not broken and not store.is_private
        self.reformatted = before_formatting(store) if is_open else {}
        self.stored: dict[str, Record] = {}
        self.records: dict[str, Record] = {}
        self._retired: dict[str, str | None] = {}
        if self.is_partial:
            self._take(workspace.entries(_IMPORTED, stores=[store]))
            self.load([*self.reformatted, *self._marked_ids()])
        else:
            self._take(workspace.entries("NOT in_place", stores=[store]))

    def _take(self, entries: list[Entry]) -> None:
        for entry in entries:
            record_id = entry.record.id
            self.assume(self.reformatted.get(record_id, entry.record))
            if entry.state in ("archived", "superseded", "erased"):
                self._retired[record_id] = entry.state

    def stored_ids(self) -> list[str]:
        return [id_ for (id_,) in self.store.index.query(f"SELECT id FROM {COUNTED}")]

    def _marked_ids(self) -> set[str]:
        names = {mark.partition(".")[0] for mark in self.marks}
        if any(name.startswith("_") for name in names):  # a digest stands for the id
            return {id_ for id_ in self.stored_ids() if id_as_name(id_) in names}
        return names

    def load(self, ids: Iterable[str]) -> None:
        if missing := [id_ for id_ in ids if id_ not in self.records]:
            self._take([e for e in self._workspace.having("id", missing, self.store) if not e.in_place])

    def loaded(self, record: Record | Outline) -> Record:
        self.load([record.id])
        return self.records[record.id]

    def not_loaded(self) -> list[Outline]:
        """The live memories that are not loaded, and that are meant for every branch."""
        sql = f"""SELECT {COLUMNS} FROM {COUNTED}
                  AND level != 'branch' AND id NOT IN (SELECT old FROM retirements)"""
        rows = self.store.index.query(sql) if self.is_partial else []
        found = [Outline._make(row) for row in rows if row[0] not in self.records]
        has_markers = self.store.archived or self.store.erased
        return [one for one in found if not self.store.retirement(one.id)] if has_markers else found

    def has_broken_record(self, document: Document) -> bool:
        """If so, the part that it stood for would look new, and be stored a second time."""
        if not self.broken:
            return False
        unknown = (record for record in document.records if record.id not in self.records)
        named = f"mem.thread: {flow(document.source.path)}"
        return named in self.broken or any(
            record_file_name(record).removesuffix("md") in self.broken for record in unknown
        )

    def checkpoint(self) -> Change:
        """The change so far. What is planned from here on is a change of its own."""
        change, self.change = self.change, Change(self.change.operation)
        self._retired |= dict.fromkeys(change.archive, "archived")
        self._retired |= dict.fromkeys(change.restore)
        self.stored, self._stored_marks = dict(self.records), set(self.marks)
        return change

    def retirement(self, record_id: str) -> str | None:
        if record_id in self.change.archive:
            return "archived"
        if record_id in self.change.restore:
            return None
        return self._retired[record_id] if record_id in self._retired else self.store.retirement(record_id)

    def put(self, record: Record) -> None:
        self.records[record.id] = record
        if self.stored.get(record.id) == record:
            self.change.records.pop(record.id, None)
        else:
            self.change.put(record)

    def assume(self, record: Record) -> None:
        """Go on as if this were stored, and leave its file as it is."""
        self.stored[record.id] = self.records[record.id] = record

    def set_archived(self, record_id: str, archived: bool) -> None:
        self.change.archive.discard(record_id)
        self.change.restore.discard(record_id)
        if archived != (self.retirement(record_id) == "archived"):
            (self.change.archive if archived else self.change.restore).add(record_id)

    def has_mark(self, record_id: str, mark: str) -> bool:
        return mark_name(record_id, mark) in self.marks

    def set_mark(self, record_id: str, mark: str, present: bool) -> None:
        name = mark_name(record_id, mark)
        (self.marks.add if present else self.marks.discard)(name)
        if present == (name in self._stored_marks):
            self.change.files.pop(f"synced/{name}", None)
        else:
            self.change.files[f"synced/{name}"] = b"" if present else None
