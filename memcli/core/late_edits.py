"""Edits that met a retired record: one branch edited what another superseded or archived."""

from memcli.audit.event import Event
from memcli.core.catalog import Entry
from memcli.core.shelf import Shelf


def late_edits(shelf: Shelf, entries: list[Entry]) -> list[Entry]:
    """The retired entries of a shelf whose last edit no one who retired them had seen."""
    own = [entry for entry in entries if entry.shelf is shelf]
    retired = {entry.record.id: entry for entry in own if entry.state in ("superseded", "archived")}
    events = shelf.log.read()[0] if retired else {}
    edits = {
        touch.id: name
        for name, event in events.items()
        for touch in event.records
        if touch.id in retired and touch.before and touch.before != touch.after
    }
    bits = {name: 1 << at for at, name in enumerate(dict.fromkeys(edits.values()))}
    known = _known_at(events, bits)
    retires = {entry.record.id: entry.record.retires for entry in own}
    seen: dict[str, bool] = {}
    for name, event in events.items():
        for touch in event.records:
            replaced = retires.get(touch.id, []) if touch.before != touch.after else []
            for old in [*replaced, *[touch.id] * bool(touch.archived)]:
                if old in edits:
                    seen[old] = seen.get(old, False) or bool(known[name] & bits[edits[old]])
    return [retired[record_id] for record_id, was_seen in seen.items() if not was_seen]


def _known_at(events: dict[str, Event], bits: dict[str, int]) -> dict[str, int]:
    """For each event, the bits of those that it is or follows. Behind a missing parent, any may lie."""
    known: dict[str, int] = {}
    for name, event in events.items():
        known[name] = bits.get(name, 0)
        for parent in event.parents:
            known[name] |= known.get(parent, -1)
    return known
