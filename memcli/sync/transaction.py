"""The store as an import or a sync sees it, with the changes that they plan.

`synced/` holds empty markers, so that branches never conflict over them. `<id>.out` says that a record
has left its own file: it tells a restored record from a deleted section, and a section that was typed
again from one that still has to go. `<id>.<file>.<base>.in` says that a record stands in a file's
managed block: it tells a deleted entry from a new memory. `<id>.<file>.off` says that someone
deleted a shared rule from that block.
"""

import os

from memcli.disk.store_folder import record_file_name
from memcli.formats.model import Document
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.record.yaml_write import flow
from memcli.store.hand_edits import before_formatting
from memcli.store.memory_store import Change, MemoryStore
from memcli.store.workspace import Workspace
from memcli.sync.destination import existing
from memcli.sync.past_exports import Exported
from memcli.sync.sources import Sources

OUT = "out"
HAS_BROKEN_RECORD = "skipped, because one of its records is broken; `mem check` names it"


def mark_name(record_id: str, mark: str) -> str:
    return f"{id_as_name(record_id)}.{mark}"


class Transaction:
    def __init__(self, workspace: Workspace, store: MemoryStore, operation: str) -> None:
        self.store = store
        self.change = Change(operation)
        self.sources = Sources(workspace, store)
        entries = workspace.entries("NOT in_place", stores=[store])
        self.reformatted = before_formatting(store) if entries else {}
        self.stored = {e.record.id: self.reformatted.get(e.record.id, e.record) for e in entries}
        self.records = dict(self.stored)
        self._retired: dict[str, str | None] = {
            entry.record.id: entry.state
            for entry in entries
            if entry.state in ("archived", "superseded", "erased")
        }
        self._stored_marks = store.folder.names("synced")
        self.marks = set(self._stored_marks)
        self.exported = Exported(workspace.repo.folder)
        broken = store.index.problems() if store in workspace.stores else []
        # What can be seen of the files that are not valid records: their names and their text.
        self.broken = b"\n".join(
            os.fsencode(found.path) + b"\n" + (existing(store.folder.part("records"), found.path) or b"")
            for found in broken
        ).decode(errors="replace")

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
