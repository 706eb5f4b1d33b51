"""How each memory is doing: its strength, its confidence, and whether the code that it cites has changed."""

from functools import cache
from typing import TYPE_CHECKING

from memcli.record.model import Json
from memcli.record.times import DAY, timestamp
from memcli.store.decay import WITH_CONFIDENCE, Rates, active_days
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace

if TYPE_CHECKING:
    from memcli.store.citations import Code

RECALLS = ("read", "search", "use", "repeat")


class Health:
    """For one operation: the caller has refreshed the workspace."""

    def __init__(self, workspace: Workspace, now: float | None = None) -> None:
        self._workspace = workspace
        self._now = workspace.now if now is None else now
        self.rates = Rates.of(workspace.stores[0].config)
        self._days = cache(self._active_days)
        self._arrivals = cache(_arrivals)
        self._code: Code | None = None

    def strength(self, entry: Entry, days_ahead: int = 0) -> float:
        record, usage = entry.record, self._workspace.usage(entry.store)
        days = self._idle_days(entry, RECALLS) + days_ahead if self.rates.per_day(record.kind) else 0
        return self.rates.strength(record.kind, record.importance, days, usage.count(record.id, *RECALLS))

    def days_since_recall(self, entry: Entry) -> int:
        """In active days, like `days_ahead`."""
        return self._idle_days(entry, RECALLS)

    def band(self, entry: Entry) -> str:
        strength, record = self.strength(entry), entry.record
        if strength >= self.rates.strong_from or record.pinned or not self.rates.per_day(record.kind):
            return "strong"
        return "fading" if strength >= 2 * self.rates.archive_below else "nearly archived"

    def confidence(self, entry: Entry) -> float | None:
        if entry.record.kind not in WITH_CONFIDENCE:
            return None
        return self.rates.confidence(self._idle_days(entry, ("read", "use", "repeat")))

    def stale(self, entry: Entry) -> list[str]:
        if "mem.cites" not in entry.record.attributes or self._workspace.found_root is None:
            return []
        from memcli.store.citations import Code

        self._code = self._code or Code(self._workspace.root)
        return self._code.stale(entry.record)

    def described(self, entry: Entry) -> Json:
        """The record, with its computed values beside it."""
        confidence = self.confidence(entry)
        return {
            "record": entry.record.to_json(),
            "version": entry.record.version or 1,
            "state": entry.state,
            "store": entry.store.name,
            "strength": round(self.strength(entry), 4),
            **({} if confidence is None else {"confidence": round(confidence, 4)}),
            "stale": bool(self.stale(entry)),
        }

    def _idle_days(self, entry: Entry, actions: tuple[str, ...]) -> int:
        # An imported record has no date of its own, so the log says when it came.
        written = entry.record.written or self._arrivals(entry.store).get(entry.record.id, self._now)
        last = max(written, self._workspace.usage(entry.store).last(entry.record.id, *actions))
        if last // DAY >= self._now // DAY:
            return 0
        return active_days(self._days(entry.store, entry.record.address.level == "global"), last, self._now)

    def _active_days(self, store: MemoryStore, is_global: bool) -> list[int]:
        from memcli.disk.commit_days import commit_days

        workspace = self._workspace
        days = set(workspace.usage(store).days)
        if workspace.found_root and not is_global:
            days |= {
                *workspace.usage(workspace.repo).days,
                *commit_days(workspace.root, workspace.repo.folder),
            }
        return sorted(days)


def _arrivals(store: MemoryStore) -> dict[str, float]:
    events = store.log.read()[0].values()
    return {
        t.id: timestamp(event.time)
        for event in events
        for t in event.records
        if t.before != t.after or event.operation == "prune"
    }
