"""A memory's strength, confidence and staleness. All are computed, and never written into a record."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import TYPE_CHECKING

from memcli.disk.config import Config
from memcli.errors import BadInput
from memcli.record.kinds import behaviour
from memcli.record.model import Json
from memcli.record.times import DAY, timestamp
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace

WITH_CONFIDENCE = ("fact", "status")


@dataclass(frozen=True)
class Rates:
    """The table `[decay]` of the config."""

    archive_below: float = 0.05
    strong_from: float = 0.3
    importance_damping: float = 0.8
    recall_boost: float = 0.2
    confidence_loss: float = 0.02
    kinds: dict[str, float] = field(default_factory=dict)  # a day, where it is not the kind's own

    @classmethod
    def of(cls, config: Config) -> "Rates":
        numbers = {
            one.name: config.get(f"decay.{one.name}", getattr(cls, one.name)) for one in fields(cls)[:-1]
        }
        kinds: dict[str, float] = config.get("decay.kinds", {})
        for name, value in (numbers | {f"kinds.{kind}": rate for kind, rate in kinds.items()}).items():
            if type(value) not in (int, float) or not 0 <= value <= 1:
                raise BadInput(f"{config.path}: decay.{name} must be a number from 0 to 1, not {value!r}")
        return cls(**numbers, kinds=kinds)

    def per_day(self, kind: str) -> float:
        return self.kinds.get(kind, behaviour(kind).fading)

    def strength(self, kind: str, importance: float, days: int, recalls: int) -> float:
        faded = math.exp(-self.per_day(kind) * (1 - self.importance_damping * importance) * days)
        return min(importance * faded * (1 + self.recall_boost * recalls), 1.0)

    def confidence(self, days_unread: int) -> float:
        return (1 - self.confidence_loss) ** days_unread


def active_days(days: list[int], since: float, until: float) -> int:
    """How many of these sorted days lie after the day of `since`, up to that of `until`."""
    return max(bisect_right(days, until // DAY) - bisect_right(days, since // DAY), 0)


if TYPE_CHECKING:
    from memcli.store.citations import Code
    from memcli.store.stale.memories import Memories

RECALLS = ("read", "search", "use", "repeat")


class Health:
    """For one operation: the caller has refreshed the workspace."""

    def __init__(
        self, workspace: Workspace, now: float | None = None, *, reads_history: bool = False
    ) -> None:
        self._workspace = workspace
        self._reads_history = reads_history
        self._now = workspace.now if now is None else now
        self._days = cache(self._active_days)
        self._arrivals = cache(_arrivals)
        self._code: Code | None = None

    @cached_property
    def rates(self) -> Rates:
        return Rates.of(self._workspace.stores[0].config)

    def fades(self, entry: Entry) -> bool:
        """A lesson that is read in place lasts as long as its file."""
        return not entry.in_place and self.rates.per_day(entry.record.kind) > 0

    def strength(self, entry: Entry, days_ahead: int = 0) -> float:
        record, usage = entry.record, self._workspace.usage(entry.store)
        days = self._idle_days(entry, RECALLS) + days_ahead if self.fades(entry) else 0
        return self.rates.strength(record.kind, record.importance, days, usage.count(record.id, *RECALLS))

    def days_since_recall(self, entry: Entry) -> int:
        """In active days, like `days_ahead`."""
        return self._idle_days(entry, RECALLS)

    def band(self, entry: Entry) -> str:
        strength, record = self.strength(entry), entry.record
        if strength >= self.rates.strong_from or record.pinned or not self.fades(entry):
            return "strong"
        return "fading" if strength >= 2 * self.rates.archive_below else "nearly archived"

    def confidence(self, entry: Entry) -> float | None:
        if entry.record.kind not in WITH_CONFIDENCE:
            return None
        return self.rates.confidence(self._idle_days(entry, ("read", "use", "repeat")))

    def stale(self, entry: Entry) -> list[str]:
        """The code that it cites and that has changed, and what it names that the repo has lost."""
        return self.changed_code(entry) + self._lost.named_by(entry) if self._workspace.found_root else []

    def changed_code(self, entry: Entry) -> list[str]:
        if "mem.cites" not in entry.record.attributes or self._workspace.found_root is None:
            return []
        from memcli.store.citations import Code

        self._code = self._code or Code(self._workspace.root)
        return self._code.stale(entry.record)

    @cached_property
    def _lost(self) -> "Memories":
        from memcli.store.stale.memories import Memories

        return Memories(self._workspace, reads_history=self._reads_history)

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
