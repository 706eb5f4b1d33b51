"""Pruning old events so that what is left still verifies, and still counts the same usage."""

from dataclasses import replace

from memcli.record.names import id_as_name
from memcli.record.times import DAY, timestamp
from memcli.store.audit.committed_events import State
from memcli.store.audit.event import SHORT, Event, Touch
from memcli.store.audit.hash_chain import Log, path_of

LEAST_DAYS = 90
# These explain why something is absent, which stays true for as long as git remembers it.
_KEPT_FOR_GOOD = ("accept", "prune", "erase")


def prunable(events: dict[str, Event], now: float, days: int) -> dict[str, Event]:
    cutoff = now - max(days, LEAST_DAYS) * DAY
    return {
        name: e
        for name, e in events.items()
        if timestamp(e.time) < cutoff and e.operation not in _KEPT_FOR_GOOD
    }


def prune(log: Log, old: dict[str, Event], records: dict[str, State], event: Event) -> None:
    summary = log.summary()
    carried, vouched = summary.carried, set()
    for gone in old.values():
        carried.add(gone.counted())
        vouched |= {(touch.id, touch.after) for touch in gone.records if gone.operation != "repeat"}
    archived = {touch.id for gone in old.values() for touch in gone.records if touch.archived}
    touches = [
        Touch(id_, now, now, archived=True if is_archived and id_ in archived else None)
        for id_, (now, is_archived) in sorted(records.items())
        if (id_, now) in vouched
    ]
    # A retired lesson of a lesson file has no record, and is known by this alone once its file has moved.
    with_a_file = {id_ for id_, (now, _) in records.items() if now}
    erased = log.folder.names("erased")
    retired = {
        id_: text
        for gone in sorted(old.values(), key=lambda gone: gone.n)
        for id_, text in gone.retired.items()
        if id_ not in with_a_file and id_as_name(id_) not in erased
    }
    # The retention event comes first, so that a crash cannot leave an absence unexplained.
    log.append(
        replace(
            event,
            records=touches,
            retired=retired,
            excuses=sorted(name[:SHORT] for name in old),
            carried=carried.to_json(),
        )
    )
    log.folder.apply(dict.fromkeys(map(path_of, old)))
