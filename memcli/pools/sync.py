"""`mem pool sync`: what was written here becomes one commit on top of the remote's latest.

The trees are joined file by file. Git's own merge could take two records for a rename, or stop half-way.
"""

import random
import time
import uuid
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.disk.locations import pool_names
from memcli.errors import Declined, MemError, notice
from memcli.pools import forced_push, intake, manage
from memcli.pools.checkout import SYNCED, Checkout
from memcli.pools.conflicts import key_beside
from memcli.pools.intake import Intake
from memcli.pools.ledger import CONFIG, RECORDS, Ledger
from memcli.record.file import parse
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.store import pool_roles
from memcli.store.change import Change
from memcli.store.merge_conflicts import contested_keys, late_edits
from memcli.store.workspace import Workspace

_ATTEMPTS = 30
_LOST_RACE = ("[rejected]", "cannot lock ref", "failed to update ref", "incorrect old value")


@dataclass
class Outcome:
    name: str
    pulled: int = 0  # record files
    pushed: int = 0
    conflicts: list[str] = field(default_factory=list)  # the keys of texts that met another member's
    error: str | None = None
    undone: list[str] = field(default_factory=list)  # the files that someone changed beyond their role
    removed: int = 0  # record files that left the pool
    dropped: list[str] = field(
        default_factory=list
    )  # what a forced push took out: back, unless there is an error


def sync_all(workspace: Workspace, names: list[str] | None = None, *, restore: bool = False) -> list[Json]:
    """Sync these pools, or all. One that fails has an `error`, and does not stop the others."""
    checkouts = {name: manage.checkout_of(name) for name in names or pool_names()}
    outcomes = [Outcome(name) for name in checkouts]
    for outcome in outcomes:
        try:
            with checkouts[outcome.name].exclusively():
                _sync(workspace, checkouts[outcome.name], outcome, restore=restore)
            if outcome.pulled:
                outcome.conflicts += _contested(workspace, outcome.name)
        except MemError as error:
            outcome.error = str(error)
    return [asdict(outcome) for outcome in outcomes]


def in_words(outcome: Json) -> list[str]:
    """What one pool's sync did, apart from its error."""
    lines = []
    if not outcome["error"]:
        removed = f", removed {outcome['removed']:,}" if outcome["removed"] else ""
        lines.append(
            f"{outcome['name']}: pulled {outcome['pulled']:,}, pushed {outcome['pushed']:,}{removed}."
        )
        if outcome["dropped"]:
            lines.append(f"Restored {', '.join(outcome['dropped'])}.")
    return lines + [
        f"Two members changed {key} at once. Both texts are kept." for key in outcome["conflicts"]
    ]


def _contested(workspace: Workspace, name: str) -> list[str]:
    """The keys that two members superseded at once, or that one corrected while another superseded it."""
    workspace.refresh(warn=False)
    keys = set()
    for store in (store for store in workspace.stores if store.name == name):
        entries = workspace.entries(stores=[store])
        late = {entry.record.id for entry in late_edits(store, entries)}
        keys |= {rivals[0].record.key for rivals in contested_keys(entries)}
        keys |= {e.record.key for e in entries if e.state == "live" and late.intersection(e.record.retires)}
    return sorted(keys)


def _sync(workspace: Workspace, checkout: Checkout, outcome: Outcome, *, restore: bool) -> None:
    email = pool_roles.identity(checkout.path)
    for attempt in range(1, _ATTEMPTS + 1):
        remote = checkout.fetch()
        if _is_in_step(checkout, remote):
            return
        taken = intake.take_in(checkout, remote)
        if lost := forced_push.dropped(checkout, taken.commit):
            outcome.dropped = lost.names
            if not restore:
                raise lost.refusal(outcome.name)
            taken = _restored(checkout, taken, lost)
            remote = checkout.fetch()
        role = taken.ledger.role(email)  # by the remote's members: it may have changed since the write
        with checkout.folder.locked():
            commit, needs = _join(workspace, checkout, taken, email, outcome)
        if taken.undone != outcome.undone:
            outcome.undone = taken.undone
            intake.report(taken, outcome.name, workspace.reporter)
        if not all(pool_roles.allows(role, needed) for needed in needs.values()):
            raise Declined(
                f"{email} now has the role {role}, so the changes made here were kept but not pushed"
            )
        if commit == remote or not pool_roles.allows(role, "contributor"):
            return
        try:
            checkout.push(commit)
        except Declined as error:
            if attempt == _ATTEMPTS or not any(sign in error.message for sign in _LOST_RACE):
                raise
            time.sleep(random.uniform(0, min(0.1 * attempt, 2)))
        else:
            outcome.pushed = sum(path.startswith(RECORDS) for path in needs)
            return


def _restored(checkout: Checkout, taken: Intake, lost: forced_push.Dropped) -> Intake:
    commit = forced_push.put_back(checkout, taken.commit, lost)
    restored = intake.take_in(checkout, commit)
    if not lost.entries.keys().isdisjoint(restored.undone):
        raise Declined("your role does not allow putting all of that back", "Ask an admin to.")
    checkout.git("push", "-q", "origin", f"{commit}:refs/heads/main")
    return restored


def _is_in_step(checkout: Checkout, remote: str) -> bool:
    """Spares the replay of the history when neither side has anything new."""
    return checkout.git("rev-parse", "HEAD", SYNCED).split() == [remote, remote] and not checkout.unpushed()


def _join(
    workspace: Workspace, checkout: Checkout, taken: Intake, email: str, outcome: Outcome
) -> tuple[str, dict[str, str]]:
    """Check out both sides' work. Gives the commit, and the role that each of its changes takes."""
    remote, ledger = taken.commit, taken.ledger
    base, theirs = checkout.files(_base(checkout, remote)), checkout.files(remote)
    ours = checkout.files(checkout.snapshot())
    clashes = {
        path
        for path in base.keys() & ours.keys()
        if len({base[path], ours[path], theirs.get(path)}) == 3  # each side changed it in its own way
    }
    contested = set(clashes)
    if ledger.role(email) != "admin" and not checkout.git("diff", "-I^format *=", SYNCED, "--", CONFIG):
        contested.add(CONFIG)  # drop an upgrade by someone who has since lost the role, and push the rest
    mine = (_differing(base, ours) & _differing(theirs, ours)) - contested
    refused = _refused(ledger, email, {path: ours.get(path) for path in mine})
    edits = {
        path for path in (contested & theirs.keys()) | (refused & ours.keys()) if path.startswith(RECORDS)
    }
    if edits:
        renamed = _keep_beside(
            workspace, checkout, outcome, edits, lambda id_: ledger.is_anothers(email, id_), theirs
        )
        refused -= renamed
        ours = checkout.files(checkout.snapshot())
    for path in sorted(refused - edits):
        message = "this would change or replace another member's record, and was not pushed"
        workspace.reporter.warn(notice(f"{outcome.name}/{path}", message))
    for path in sorted(clashes - edits):
        message = "another member changed or erased this first, so your change was not pushed"
        workspace.reporter.warn(notice(f"{outcome.name}/{path}", message))
    mine = (_differing(base, ours) & _differing(theirs, ours)) - contested - refused
    commit = (
        checkout.commit_on(remote, {path: ours.get(path) for path in mine}, "Share memories")
        if mine
        else remote
    )
    checkout.move_to(commit, remote)
    arrived = {path for path in _differing(base, theirs) if path.startswith(RECORDS)}
    outcome.pulled += len(arrived & theirs.keys())
    outcome.removed += len((arrived - theirs.keys()) & ours.keys())
    return commit, {
        path: pool_roles.role_needed(path, existed=path in theirs, exists=path in ours) for path in mine
    }


def _refused(ledger: Ledger, email: str, entries: dict[str, str | None]) -> set[str]:
    """A write is checked when it is made, but another member may have taken its key since."""
    if ledger.role(email) != "contributor":
        return set()
    blobs = {path: entry and entry.split()[-1] for path, entry in entries.items()}
    ledger.load(blobs.items())
    return {path for path, blob in blobs.items() if ledger.objection(email, path, blob)}


def _base(checkout: Checkout, remote: str) -> str:
    """What both sides last had. After a purge rewrote the remote's history, that is no ancestor of it."""
    fork = git.ask(checkout.path, "merge-base", "HEAD", remote)
    is_later = fork and git.ask(checkout.path, "merge-base", "--is-ancestor", SYNCED, fork) is not None
    return fork if fork and is_later else SYNCED


def _differing(one: dict[str, str], other: dict[str, str]) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def _keep_beside(
    workspace: Workspace,
    checkout: Checkout,
    outcome: Outcome,
    paths: set[str],
    is_anothers: Callable[[str], bool],
    theirs: Collection[str],
) -> set[str]:
    """What was pushed first keeps its id and key. Gives the paths whose record needed only another key."""
    store, change, renamed = workspace.pool(outcome.name), Change("conflict"), set()
    store.recover()
    for path in sorted(paths):
        data = read_bytes(checkout.path / path)
        record, mark = parse(data), digest(data)
        own = [old for old in record.retires if not is_anothers(old)]
        record = replace(record, key=key_beside(record.key, mark), supersedes=own or None)
        if path in theirs or is_anothers(record.id):
            # Derived from the text, so that a sync that was cut short makes no second copy.
            record = replace(record, id=str(uuid.uuid5(uuid.NAMESPACE_OID, mark)), version=None)
        else:
            renamed.add(path)
        change.put(record)
    workspace.commit(store, change)
    outcome.conflicts += [record.key for record in change.records.values()]
    return renamed
