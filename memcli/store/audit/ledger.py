"""What the whole log says, in the form in which it is asked about.

`mem audit verify` makes one from the events themselves. Other commands use the one in the cache, which
takes in only the new events, and is made anew if the file of an old one has been touched.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from memcli.disk.store_folder import stamp_of
from memcli.record.times import timestamp
from memcli.store.audit.event import Event
from memcli.store.audit.hash_chain import Log

_CACHE = "ledger"
_MOST_UNSAVED = 20  # reading this many events again is quicker than saving a large ledger


@dataclass
class Ledger:
    # By an event's name:
    numbers: dict[str, int] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    out_of_order: list[str] = field(default_factory=list)
    orphans: dict[str, dict[str, int]] = field(default_factory=dict)  # no sound event: its children's numbers
    excused: dict[str, str] = field(default_factory=dict)  # by the name's start: accept or prune
    # By a record's id:
    states: dict[str, dict[str, int]] = field(
        default_factory=dict
    )  # each digest's latest n; "" for no record
    archived: dict[str, bool] = field(default_factory=dict)
    erasures: dict[str, str] = field(default_factory=dict)
    retired: dict[str, list[str]] = field(default_factory=dict)
    arrivals: dict[str, list[float]] = field(default_factory=dict)  # the n and time of its last change

    @classmethod
    def read(cls, log: Log) -> "Ledger":
        ledger = cls()
        ledger._absorb(*log.read())
        return ledger

    @classmethod
    def kept(cls, log: Log) -> "Ledger":
        stamps = _stamps(log)
        total, fields = log.folder.cached(_CACHE) or (0, {})
        ledger = cls(**fields)
        if sum(stamps.get(name, 0) for name in ledger.numbers) != total:
            ledger = cls()
        known = len(ledger.numbers)
        ledger._absorb(*log.read(stamps.keys() - ledger.numbers.keys()))
        if len(ledger.numbers) - known > min(_MOST_UNSAVED, known // 100):
            log.folder.cache(_CACHE, [sum(stamps[name] for name in ledger.numbers), vars(ledger)])
        return ledger

    def n_of(self, record_id: str, digest: str | None) -> int | None:
        """Of the latest event that left the record like this."""
        return self.states.get(record_id, {}).get(digest or "")

    def latest(self, record_id: str) -> str | None:
        states = self.states.get(record_id, {})
        return max(states, key=lambda digest: (states[digest], digest), default="") or None

    def _absorb(self, events: dict[str, Event], broken: dict[str, str]) -> None:
        self.broken = broken
        self.numbers |= {name: event.n for name, event in events.items()}
        for name, event in events.items():
            self.out_of_order += [child for child, n in self.orphans.pop(name, {}).items() if n <= event.n]
            for parent in event.parents:
                if parent not in self.numbers:
                    self.orphans.setdefault(parent, {})[name] = event.n
                elif self.numbers[parent] >= event.n:
                    self.out_of_order.append(name)
            self.excused |= dict.fromkeys(event.excuses, event.operation)
            for record_id, text in event.retired.items():
                self.retired.setdefault(record_id, []).append(text)
            # A repeat changes nothing, so it does not vouch for a hand edit.
            if event.operation != "repeat":
                self._absorb_touches(name, event)

    def _absorb_touches(self, name: str, event: Event) -> None:
        arrival = [event.n, timestamp(event.time)]
        for touch in event.records:
            states = self.states.setdefault(touch.id, {})
            states[touch.after or ""] = max(event.n, states.get(touch.after or "", event.n))
            if touch.archived:
                self.archived[touch.id] = True
            if event.operation == "erase" and touch.after is None:
                self.erasures[touch.id] = name
            # What was written has a date of its own.
            if event.operation == "prune" or (touch.before != touch.after and event.operation != "write"):
                self.arrivals[touch.id] = max(arrival, self.arrivals.get(touch.id, arrival))


def _stamps(log: Log) -> dict[str, int]:
    folder, stamps = str(log.folder.part("audit")), {}
    for name in log.names():
        with suppress(OSError):  # another process has pruned it
            stamps[name] = hash(stamp_of(os.lstat(f"{folder}/{name}.json")))
    return stamps
