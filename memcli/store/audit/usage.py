"""How often and how lately each memory was read, found, used or written again."""

from dataclasses import dataclass, field
from typing import Any

from memcli.record.model import Json
from memcli.record.times import DAY

REPEAT_BY = "repeat by "  # with a name, the action that says who repeated a memory


@dataclass
class Usage:
    # By id, then by action: [how often, when last].
    records: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    days: set[int] = field(default_factory=set)  # since the epoch, on which mem was used

    @classmethod
    def from_json(cls, data: Any) -> "Usage":
        """Whatever is malformed is left out: an event may come from anyone."""
        usage = cls()
        try:
            usage.days = {int(day) for day in data.get("days", [])}
            for record_id, actions in data.get("records", {}).items():
                usage.records[record_id] = {
                    name: [int(count), int(last)]
                    for name, (count, last) in actions.items()
                    if 0 < count < 1e9 and 0 < last < 1e11
                }
        except (AttributeError, TypeError, ValueError, OverflowError):
            pass
        return usage

    def to_json(self) -> Json:
        return {
            name: value for name, value in (("records", self.records), ("days", sorted(self.days))) if value
        }

    def note(self, action: str, ids: list[str], when: float) -> None:
        self.add(Usage({record_id: {action: [1, int(when)]} for record_id in ids}, {int(when // DAY)}))

    def add(self, other: "Usage", *, overlapping: bool = False) -> None:
        """With `overlapping`, the two count some of the same actions, so the higher count stands."""
        self.days |= other.days
        for record_id, actions in other.records.items():
            mine = self.records.setdefault(record_id, {})
            for action, (count, last) in actions.items():
                known, latest = mine.get(action, (0, 0))
                mine[action] = [max(known, count) if overlapping else known + count, max(latest, last)]

    def repeaters(self, record_id: str) -> list[str]:
        actions = self.records.get(record_id, {})
        return sorted(name.removeprefix(REPEAT_BY) for name in actions if name.startswith(REPEAT_BY))

    def last(self, record_id: str, *actions: str) -> float:
        return max(self.records.get(record_id, {}).get(action, (0, 0))[1] for action in actions)

    def count(self, record_id: str, *actions: str) -> int:
        return int(sum(self.records.get(record_id, {}).get(action, (0, 0))[0] for action in actions))
