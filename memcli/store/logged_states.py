"""What the audit log says of each record, kept in `local/` so that only new events are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from memcli.store.audit.hash_chain import Log

_CACHE = "logged.json"
_KNOWN = 12  # characters by which the cache remembers an event


@dataclass
class LoggedStates:
    # By `ID DIGEST`, with no digest for a record that was gone: the highest `n` of an event that left it so.
    states: dict[str, int] = field(default_factory=dict)
    ids: set[str] = field(default_factory=set)
    archived: set[str] = field(default_factory=set)

    def n_of(self, record_id: str, digest: str | None) -> int:
        """0 if no event left the record like this."""
        return self.states.get(f"{record_id} {digest or ''}", 0)

    def explains(self, records: Mapping[str, tuple[str | None, bool]]) -> bool:
        """Whether these digests and archive marks, by id, are all on the log, and so is the end of any other."""
        return all(
            f"{id_} {digest}" in self.states and (not is_archived or id_ in self.archived)
            for id_, (digest, is_archived) in records.items()
        ) and all(f"{id_} " in self.states for id_ in self.ids - records.keys())


def logged_states(log: Log) -> LoggedStates:
    names = log.names()
    now = {name[:_KNOWN] for name in names}
    logged, known = _cached(log)
    if not known <= now:  # another branch, or a pruning
        logged, known = LoggedStates(), set()
    if known != now:
        events, broken = log.read({name for name in names if name[:_KNOWN] not in known})
        # A repeat changes nothing, so it does not vouch for a hand edit.
        for event in (event for event in events.values() if event.operation != "repeat"):
            for touch in event.records:
                n = max(event.n, logged.n_of(touch.id, touch.after))
                logged.states[f"{touch.id} {touch.after or ''}"] = n
                logged.ids.add(touch.id)
            logged.archived |= {touch.id for touch in event.records if touch.archived}
        if not broken:
            log.folder.cache(_CACHE, {**vars(logged), "known": " ".join(now)})
    return logged


def _cached(log: Log) -> tuple[LoggedStates, set[str]]:
    try:
        cache = log.folder.cached(_CACHE)
        sum(cache["states"].values())  # fails unless all are numbers
        logged = LoggedStates(cache["states"], set(cache["ids"]), set(cache["archived"]))
        return logged, set(cache["known"].split())
    except (LookupError, TypeError, AttributeError):
        return LoggedStates(), set()
