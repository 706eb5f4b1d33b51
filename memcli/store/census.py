"""Which records are live, and how many are not, without reading each one."""

from collections import Counter
from typing import Any

from memcli.record.model import Record
from memcli.store import derived
from memcli.store.decay import Vitals
from memcli.store.index.rows import agent_file_of, place_in_file
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace

_ROWS = "SELECT row FROM files WHERE row NOT IN (SELECT row FROM records WHERE is_copy)"


class Census:
    def __init__(self, workspace: Workspace) -> None:
        self.live: dict[MemoryStore, dict[int, Vitals]] = {store: {} for store in workspace.stores}  # by row
        self.retired = Counter[str]()
        for store in workspace.stores:
            # Whether a private memory counts depends on the repo and on who asks.
            entries = (
                workspace.entries(stores=[store])
                if store.is_private
                else workspace.having("row", self._count_plain(store), store)
            )
            for entry in entries:
                self._count(store, entry.row, Vitals.of(entry.record, entry.in_place), entry.state)

    def _count_plain(self, store: MemoryStore) -> list[int]:
        """Gives the other rows."""
        vitals, others = derived.by_row(store, "vitals-3", _vitals_if_plain), []
        superseded = {id_ for (id_,) in store.index.query("SELECT old FROM retirements")}
        for (row,) in store.index.query(_ROWS):
            if row in vitals:
                memory = Vitals(*vitals[row])
                self._count(
                    store, row, memory, store.retirement(memory.id, memory.id in superseded) or "live"
                )
            else:
                others.append(row)
        return others

    def _count(self, store: MemoryStore, row: int, memory: Vitals, state: str) -> None:
        if state == "live":
            self.live[store][row] = memory
        elif state != "erased":
            self.retired[state] += 1


def _vitals_if_plain(record: Record, file: str) -> list[Any]:
    """Plain means live unless retired, whatever the day and the branch."""
    may_lapse = (
        record.lifecycle.expires_at or "mem.ttl" in record.attributes or record.address.level == "branch"
    )
    return (
        [] if may_lapse or agent_file_of(record) else list(Vitals.of(record, place_in_file(file) is not None))
    )
