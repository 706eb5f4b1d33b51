"""Strength and confidence. Both are computed, and never written into a record."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, fields

from memcli.disk.config import Config
from memcli.errors import BadInput
from memcli.record.kinds import behaviour
from memcli.record.times import DAY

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
