"""The tracked log: a graph of events, one file each, with no head or counter for branches to conflict on."""

import os
from dataclasses import dataclass, field, replace

from memcli.disk.files import read_bytes
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput
from memcli.record import limits
from memcli.store.audit import reads
from memcli.store.audit.event import FILE_NAME, Event, read_event
from memcli.store.audit.usage import Usage

_CACHE = "audit"
_KNOWN = 12  # characters by which the cache remembers an event


def path_of(name: str) -> str:
    return f"audit/{name}.json"


@dataclass
class Summary:
    """All that everyday commands need of the log, so that they do not read it."""

    heads: dict[str, int] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    carried: Usage = field(default_factory=Usage)

    def absorb(self, events: dict[str, Event]) -> None:
        self.heads |= {name: event.n for name, event in events.items()}
        for event in events.values():
            for parent in event.parents:
                self.heads.pop(parent, None)
            self.usage.add(event.counted())
            self.carried.add(Usage.from_json(event.carried), overlapping=True)


class Log:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder

    def names(self) -> set[str]:
        return {
            name[:-5] for name in self.folder.names("audit") if len(name) == 69 and name.endswith(".json")
        }

    def read(self, names: set[str] | None = None) -> tuple[dict[str, Event], dict[str, str]]:
        """The sound events in their order, and what is wrong with each other one."""
        events, broken = {}, {}
        folder = self.folder.part("audit")
        for name in self.names() if names is None else names:
            try:
                if (folder / f"{name}.json").is_symlink():
                    raise BadInput("it is a symlink")
                events[name] = read_event(name, read_bytes(folder / f"{name}.json", limits.INPUT_FILE_BYTES))
            except BadInput as error:
                broken[name] = error.message
        return dict(sorted(events.items(), key=lambda item: (item[1].n, item[0]))), broken

    def strangers(self) -> list[str]:
        return sorted(name for name in self.folder.names("audit") if not FILE_NAME.fullmatch(name))

    def summary(self) -> Summary:
        names = self.names()
        now = {name[:_KNOWN] for name in names}
        summary, known = self._cached()
        if not known <= now:  # another branch, or a pruning
            summary, known = Summary(), set()
        if known != now:
            events, broken = self.read({name for name in names if name[:_KNOWN] not in known})
            summary.absorb(events)
            cache = {
                "heads": summary.heads,
                "usage": summary.usage.to_json(),
                "carried": summary.carried.to_json(),
            }
            if not broken:
                self.folder.cache(_CACHE, {**cache, "known": " ".join(now)})
        return summary

    def usage(self) -> Usage:
        """What every clone knows, and what only this checkout knows so far."""
        summary = self.summary()
        summary.usage.add(summary.carried)
        summary.usage.add(reads.unsent(self.folder)[0])
        return summary.usage

    def append(self, event: Event) -> str:
        """Link an event to the latest ones and store it. The caller holds the lock."""
        # Reads that cannot be marked as sent would be counted again with each event.
        can_mark = os.access(self.folder.state, os.W_OK)
        heads, (usage, through) = (
            self.summary().heads,
            reads.unsent(self.folder) if can_mark else (Usage(), 0),
        )
        linked = replace(
            event, parents=sorted(heads), n=max(heads.values(), default=0) + 1, usage=usage.to_json()
        )
        name, data = linked.file()
        self.folder.apply({path_of(name): data + b"\n"})
        if usage.days:
            reads.mark_sent(self.folder, through)
        return name

    def _cached(self) -> tuple[Summary, set[str]]:
        if not (cache := self.folder.cached(_CACHE)):
            return Summary(), set()
        usage, carried = (Usage.from_json(cache[name]) for name in ("usage", "carried"))
        return Summary(cache["heads"], usage, carried), set(cache["known"].split())
