"""`mem audit verify`. A failure is proof of tampering; a notice is something that honest work also causes."""

from dataclasses import dataclass, field

from memcli.errors import Problem, notice
from memcli.record.model import Json
from memcli.record.names import id_as_name
from memcli.store.audit import reads
from memcli.store.audit.committed_events import CommittedEvents, State
from memcli.store.audit.event import SHORT
from memcli.store.audit.hash_chain import Log, path_of
from memcli.store.audit.ledger import Ledger

_ACCEPT = "If that was meant, `mem audit accept` says so on the record"


@dataclass
class Verdict:
    events: int
    findings: list[Problem] = field(default_factory=list)
    faulty: set[str] = field(default_factory=set)  # the events that `accept` would have to name

    def to_json(self) -> Json:
        return {
            "verdict": self.word,
            "events": self.events,
            "problems": [one._asdict() for one in self.findings],
        }

    @property
    def word(self) -> str:
        if any(not finding.notice for finding in self.findings):
            return "failed"
        return "notices" if self.findings else "verified"


def verify(
    log: Log, records: dict[str, State], shown: str, against: str | None = None, *, kept: Ledger | None = None
) -> Verdict:
    """`records` is the state of each record file, by id, and `shown` the store's path in messages.

    It trusts no cache, unless it is given the ledger that was `kept`.
    """
    ledger = kept or Ledger.read(log)
    committed = CommittedEvents(log.folder, against, may_keep=kept is not None)
    verdict, broken, excused = Verdict(len(ledger.numbers)), ledger.broken, ledger.excused
    pruned = set()

    def report(name: str, message: str, *, fails: bool = True) -> None:
        path, excuse = f"{shown}/{path_of(name)}", excused.get(name[:SHORT])
        if excuse == "prune" and name not in broken:
            pruned.add(name)
        elif excuse == "accept" or not fails:
            verdict.findings.append(notice(path, f"{message}; that was accepted" if excuse else message))
        else:
            verdict.findings.append(Problem(path, f"{message}. {_ACCEPT}"))
            verdict.faulty.add(name)

    for name, cause in sorted(broken.items()):
        report(name, f"this event is broken: {cause}")
    for name in sorted(set(ledger.out_of_order)):
        report(name, "this event is out of order: its n is not above its parent's")
    present = ledger.numbers.keys() | broken.keys()
    missing = (committed.names | committed.in_other.keys()) - present
    unexplained = {name for name in missing if name[:SHORT] not in excused}
    touches = {touch for event in log.read()[0].values() for touch in event.records} if unexplained else set()
    reverted = committed.reverted(unexplained, records, touches) if unexplained else set()
    for name in sorted(missing):
        if name in reverted:
            report(name, "this event was removed together with its change, as by a revert", fails=False)
        elif committed.is_committed(name):
            report(name, "this event is in git history, and was removed")
        else:
            report(
                name, f"{against} has this event, and this branch does not: it is behind, or was rewritten"
            )
    for parent, children in sorted(ledger.orphans.items()):
        if parent not in missing and parent not in present:
            child = max(children, key=lambda name: (children[name], name))
            is_explained = committed.is_committed(child) or parent in committed.in_any_ref
            cause = ", as after a cherry-pick or in a shallow clone" * is_explained
            report(
                parent,
                f"this event is missing, though {child[:12]} follows it{cause}",
                fails=not is_explained,
            )
    if pruned:
        verdict.findings.append(notice(f"{shown}/audit", f"old events were pruned: {len(pruned):,}"))
    verdict.findings += [
        Problem(f"{shown}/audit/{name}", "this is not an event's name") for name in log.strangers()
    ]
    verdict.findings += _against_records(log, ledger, records, shown)
    if line := reads.first_break(log.folder):
        verdict.findings.append(notice(shown, f"this clone's chain of reads breaks at entry {line}"))
    return verdict


def unlogged(ledger: Ledger, records: dict[str, State]) -> dict[str, str | None]:
    """The records that match no event, each with the digest that the log last gave it."""
    changed = [
        id_
        for id_, (now, is_archived) in records.items()
        if ledger.n_of(id_, now) is None or (is_archived and id_ not in ledger.archived)
    ]
    gone = [id_ for id_ in ledger.states.keys() - records.keys() if ledger.n_of(id_, None) is None]
    return {id_: ledger.latest(id_) for id_ in (*changed, *gone)}


def _against_records(log: Log, ledger: Ledger, records: dict[str, State], shown: str) -> list[Problem]:
    tombstones, erasures = log.folder.names("erased"), ledger.erasures
    back = sorted(id_ for id_ in records if id_ in erasures or (tombstones and id_as_name(id_) in tombstones))
    findings = [
        Problem(
            f"{shown}/{path_of(erasures[id_])}" if id_ in erasures else shown,
            f"the erased record {id_} is back; `mem erase {id_}` removes it again",
        )
        for id_ in back
    ]
    for id_ in sorted(unlogged(ledger, records).keys() - set(back)):
        what = (
            "matches no event, as after a hand edit"
            if id_ in records
            else "is gone or unreadable, and no event says so"
        )
        findings.append(notice(shown, f"the record {id_} {what}; `mem sync` logs that"))
    return findings
