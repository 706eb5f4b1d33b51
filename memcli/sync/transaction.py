"""The store as an import or a sync sees it, with the changes that they plan."""

from collections.abc import Iterable

from memcli.record.model import Record
from memcli.store.change import Change
from memcli.store.index.outlines import COLUMNS, COUNTED, Outline
from memcli.store.index.rows import LESSON_FILE
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace

_IMPORTED = "(home NOT NULL OR row IN (SELECT row FROM outlines WHERE is_imported))"


class Transaction:
    def __init__(
        self, workspace: Workspace, store: MemoryStore, operation: str, *, partly: bool = False
    ) -> None:
        """With `partly`, a written memory is among `records` only once it is loaded.

        That is enough to fill the blocks, but not to take an edit in, which looks at every key and text.
        """
        self._workspace, self.store, self.is_partial = workspace, store, partly
        self.change = Change(operation)
        self.stored: dict[str, Record] = {}
        self.records: dict[str, Record] = {}
        self._retired: dict[str, str] = {}
        self._take(
            workspace.entries(f"in_place != {LESSON_FILE} AND {_IMPORTED if partly else 1}", stores=[store])
        )

    def _take(self, entries: list[Entry]) -> None:
        for entry in entries:
            record = self.stored[entry.record.id] = self.records[entry.record.id] = entry.record
            self._retired[record.id] = (
                entry.state if entry.state in ("archived", "superseded", "erased") else ""
            )

    def load(self, ids: Iterable[str]) -> None:
        if missing := [id_ for id_ in ids if id_ not in self.records]:
            self._take([e for e in self._workspace.having("id", missing, self.store) if not e.in_place])

    def load_all(self) -> None:
        if self.is_partial:
            self.load(id_ for (id_,) in self.store.index.query(f"SELECT id FROM {COUNTED}"))
            self.is_partial = False

    def loaded(self, record: Record | Outline) -> Record:
        self.load([record.id])
        return self.records[record.id]

    def not_loaded(self) -> list[Outline]:
        """The live memories that are not loaded, and that are meant for every branch."""
        sql = f"""SELECT {COLUMNS} FROM {COUNTED}
                  AND NOT is_imported AND level != 'branch' AND id NOT IN (SELECT old FROM retirements)"""
        rows = self.store.index.query(sql) if self.is_partial else []
        found = [Outline._make(row) for row in rows if row[0] not in self.records]
        has_markers = self.store.archived or self.store.erased
        return [one for one in found if not self.store.retirement(one.id)] if has_markers else found

    def live(self) -> list[Record]:
        replaced = {old for record in self.change.records.values() for old in record.retires}
        return [one for id_, one in self.records.items() if not self.retirement(id_) and id_ not in replaced]

    def retirement(self, record_id: str) -> str | None:
        if record_id in self.change.archive:
            return "archived"
        if record_id in self.change.restore:
            return None
        return self._retired.get(record_id, self.store.retirement(record_id)) or None

    def put(self, record: Record) -> None:
        self.records[record.id] = record
        if self.stored.get(record.id) == record:
            self.change.records.pop(record.id, None)
        else:
            self.change.put(record)

    def set_archived(self, record_id: str, archived: bool) -> None:
        self.change.archive.discard(record_id)
        self.change.restore.discard(record_id)
        if archived != (self.retirement(record_id) == "archived"):
            (self.change.archive if archived else self.change.restore).add(record_id)
