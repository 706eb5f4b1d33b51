"""The operations on the audit log."""

from dataclasses import dataclass, replace

from memcli.errors import BadInput, NotFound
from memcli.record.model import Json
from memcli.record.names import caseless
from memcli.record.times import instant, timestamp
from memcli.store import lookup
from memcli.store.audit import pending, reads, retention
from memcli.store.audit import verify as verifier
from memcli.store.audit.event import SHORT
from memcli.store.audit.verify import Verdict
from memcli.store.hand_edits import hand_edits, record_states
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace


@dataclass(frozen=True)
class LogFilter:
    actor: str | None = None
    operation: str | None = None
    record: str | None = None
    since: float | None = None
    until: float | None = None
    with_reads: bool = False


def log(workspace: Workspace, store: MemoryStore, wanted: LogFilter) -> list[Json]:
    """The events, latest first, each with its hash."""
    workspace.refresh()
    events = [{"hash": name, **event.to_json()} for name, event in reversed(store.log.read()[0].items())]
    if wanted.with_reads or wanted.operation in ("read", "search", "use"):
        local = [_as_event(entry) for entry in reads.entries(store.folder)]
        events = sorted([*reversed(local), *events], key=lambda event: timestamp(event["time"]), reverse=True)
    ids = wanted.record and _ids_meant_by(workspace, wanted.record)
    return [
        event
        for event in events
        if wanted.operation in (None, event["operation"])
        and (
            not wanted.actor or caseless(wanted.actor) in {caseless(name) for name in event["actor"].values()}
        )
        and (not ids or any(touch["id"] in ids for touch in event["records"]))
        and (wanted.since or 0) <= timestamp(event["time"]) < (wanted.until or float("inf"))
    ]


def _as_event(entry: Json) -> Json:
    return {
        "hash": None,
        "time": instant(entry["time"]),
        "actor": {"agent": str(entry["agent"])} if entry.get("agent") else {},
        "source": str(entry.get("source", "")),
        "operation": entry["operation"],
        "records": [{"id": record_id} for record_id in entry["ids"]],
    }


def _ids_meant_by(workspace: Workspace, reference: str) -> set[str]:
    try:
        return {entry.record.id for entry in lookup.candidates(workspace, reference)}
    except NotFound:
        return {reference}  # an erased record is known by its id alone


def verify(workspace: Workspace, store: MemoryStore, against: str | None = None) -> Verdict:
    # Taking the lock finishes what a killed writer left; a read-only checkout has nothing of that kind.
    with workspace.changing(*([store] if pending.waiting(store.log) else [])):
        return verifier.verify(store.log, record_states(workspace, store), store.shown_folder, against)


def accept(
    workspace: Workspace, store: MemoryStore, named: list[str], against: str | None = None
) -> tuple[list[str], int]:
    """Put on the record that these faults, or all, are known. Gives them, and the number of hand edits logged."""
    with workspace.changing(store):
        states = record_states(workspace, store)
        faulty = verifier.verify(store.log, states, store.shown_folder, against).faulty
        if unknown := [start for start in named if not any(name.startswith(start) for name in faulty)]:
            raise BadInput(f"no event that fails starts with {unknown[0]}", "`mem audit verify` names them.")
        chosen = sorted(name for name in faulty if not named or name.startswith(tuple(named)))
        touches = [] if named else hand_edits(store, states)
        if chosen or touches:
            store.log.append(
                replace(workspace.event("accept"), records=touches, excuses=[name[:SHORT] for name in chosen])
            )
        return chosen, len(touches)


def prune(workspace: Workspace, store: MemoryStore, days: int, *, dry_run: bool) -> int:
    if days < retention.LEAST_DAYS:
        raise BadInput(f"events are kept for at least {retention.LEAST_DAYS} days")
    with workspace.changing(*([] if dry_run else [store])):
        old = retention.prunable(store.log.read()[0], workspace.now, days)
        if old and not dry_run:
            retention.prune(store.log, old, record_states(workspace, store), workspace.event("prune"))
        return len(old)
