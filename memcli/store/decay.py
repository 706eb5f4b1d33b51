"""A memory's strength, confidence and staleness. All are computed, and never written into a record."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from memcli.disk.config import Config
from memcli.errors import BadInput
from memcli.record.kinds import behaviour
from memcli.record.model import Json, Record
from memcli.record.times import DAY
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


class Vitals(NamedTuple):
    """All that strength depends on in a record."""

    id: str
    kind: str
    importance: float
    written: float
    pinned: bool
    is_global: bool
    lasts: bool  # it is read in place from its file, or it waits for its error, however rare that is

    @classmethod
    def of(cls, record: Record, in_place: bool = False) -> "Vitals":
        is_global = record.address.level == "global"
        lasts = in_place or bool(record.symptoms)
        return cls(record.id, record.kind, record.importance, record.written, record.pinned, is_global, lasts)


class Health:
    """For one operation: the caller has refreshed the workspace."""

    def __init__(self, workspace: Workspace, now: float | None = None) -> None:
        self._workspace = workspace
        self._now = workspace.now if now is None else now
        self._days = cache(self._active_days)
        self._arrivals = cache(_arrivals)
        self._code: Code | None = None

    @cached_property
    def rates(self) -> Rates:
        return Rates.of(self._workspace.stores[0].config)

    def strength(self, entry: Entry, days_ahead: int = 0) -> float:
        return self._strength(entry.store, Vitals.of(entry.record, entry.in_place), days_ahead)

    def _strength(self, store: MemoryStore, memory: Vitals, days_ahead: int = 0) -> float:
        days = self._idle_days(store, memory, RECALLS) + days_ahead if self._fades(memory) else 0
        recalls = self._workspace.usage(store).count(memory.id, *RECALLS)
        return self.rates.strength(memory.kind, memory.importance, days, recalls)

    def fades(self, entry: Entry) -> bool:
        return self._fades(Vitals.of(entry.record, entry.in_place))

    def _fades(self, memory: Vitals) -> bool:
        return not memory.lasts and self.rates.per_day(memory.kind) > 0

    def days_since_recall(self, entry: Entry) -> int:
        """In active days, like `days_ahead`."""
        return self._idle_days(entry.store, Vitals.of(entry.record), RECALLS)

    def band(self, entry: Entry) -> str:
        return self._band(entry.store, Vitals.of(entry.record, entry.in_place))

    def bands(self, store: MemoryStore, memories: Iterable[Vitals]) -> Counter[str]:
        """Those that were written on one day and never recalled are mostly alike, and judged once."""
        used, found = self._workspace.usage(store).records, Counter[str]()
        alike = Counter[tuple[Any, ...]](
            (id_ if id_ in used or not written else "", kind, importance, written // DAY * DAY, *rest)
            for id_, kind, importance, written, *rest in memories
        )
        for values, count in alike.items():
            found[self._band(store, Vitals(*values))] += count
        return found

    def _band(self, store: MemoryStore, memory: Vitals) -> str:
        if memory.pinned or not self._fades(memory):
            return "strong"
        strength = self._strength(store, memory)
        if strength >= self.rates.strong_from:
            return "strong"
        return "fading" if strength >= 2 * self.rates.archive_below else "nearly archived"

    def confidence(self, entry: Entry) -> float | None:
        if entry.record.kind not in WITH_CONFIDENCE:
            return None
        return self.rates.confidence(
            self._idle_days(entry.store, Vitals.of(entry.record), ("read", "use", "repeat"))
        )

    def stale(self, entry: Entry) -> list[str]:
        """The code that it cites and that has changed, what it names that the repo has lost, and its own word."""
        status = entry.record.text("mem.stale")
        stated = [f"what it describes (status: {status})"] if status else []
        if self._workspace.found_root is None:
            return stated
        return stated + self.changed_code(entry) + self._lost.named_by(entry)

    def stale_entries(self) -> list[Entry]:
        """The live ones, without reading every record. Unlike `stale`, it reads git's history."""
        from memcli.store.stale.memories import Memories

        if self._workspace.found_root is None:
            return []
        found = [*self.outdated(), *Memories(self._workspace, reads_history=True).stale_entries()]
        return sorted({(e.store.name, e.row): e for e in found}.values(), key=lambda entry: entry.record.key)

    def outdated(self) -> list[Entry]:
        """The live ones whose cited code has changed, or that say themselves that they are stale."""
        changed = [entry for entry in self.citing_entries() if self.changed_code(entry)]
        marked = self._workspace.entries("instr(json, '\"mem.stale\"')")
        stated = [entry for entry in marked if entry.state == "live" and entry.record.text("mem.stale")]
        return list({(entry.store, entry.row): entry for entry in stated + changed}.values())

    def citing_entries(self) -> list[Entry]:
        from memcli.store import derived

        def cites(record: Record, _: str) -> bool:
            return "mem.cites" in record.attributes

        return [
            entry
            for store in self._workspace.stores
            for rows in [derived.by_row(store, "cites", cites, having="mem.cites")]
            for entry in self._workspace.having("row", rows, store)
            if entry.state == "live"
        ]

    def changed_code(self, entry: Entry) -> list[str]:
        if "mem.cites" not in entry.record.attributes or self._workspace.found_root is None:
            return []
        from memcli.store.citations import Code

        self._code = self._code or Code(self._workspace.root)
        return self._code.stale(entry.record)

    @cached_property
    def _lost(self) -> "Memories":
        from memcli.store.stale.memories import Memories

        return Memories(self._workspace)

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

    def _idle_days(self, store: MemoryStore, memory: Vitals, actions: tuple[str, ...]) -> int:
        # An imported record has no date of its own, so the log says when it came.
        written = memory.written or self._arrivals(store).get(memory.id, [self._now])[-1]
        last = max(written, self._workspace.usage(store).last(memory.id, *actions))
        if last // DAY >= self._now // DAY:
            return 0
        return active_days(self._days(store, memory.is_global), last, self._now)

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


def _arrivals(store: MemoryStore) -> dict[str, list[float]]:
    from memcli.store.audit.ledger import Ledger

    return Ledger.kept(store.log).arrivals
