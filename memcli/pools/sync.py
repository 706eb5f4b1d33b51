"""`mem pool sync`: what was written here becomes one commit on top of the remote's latest.

The trees are joined file by file. Git's own merge could take two records for a rename, or stop half-way.
"""

import random
import time
import uuid
from dataclasses import asdict, dataclass, field, replace

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.disk.locations import pool_names
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import Declined, MemError
from memcli.pools import manage
from memcli.pools.checkout import SYNCED, Checkout
from memcli.record.file import parse
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.store import pool_roles
from memcli.store.memory_store import Change
from memcli.store.merge_conflicts import contested_keys, late_edits
from memcli.store.workspace import Workspace

_ATTEMPTS = 30
_RECORDS = f"{STORE_NAME}/records/"
_LOST_RACE = ("[rejected]", "cannot lock ref", "failed to update ref", "incorrect old value")


@dataclass
class Outcome:
    name: str
    pulled: int = 0  # record files
    pushed: int = 0
    conflicts: list[str] = field(default_factory=list)  # the keys of texts that met another member's
    error: str | None = None


def sync_all(workspace: Workspace, names: list[str] | None = None) -> list[Json]:
    """Sync these pools, or all. One that fails has an `error`, and does not stop the others."""
    checkouts = {name: manage.checkout_of(name) for name in names or pool_names()}
    outcomes = [Outcome(name) for name in checkouts]
    for outcome in outcomes:
        try:
            with checkouts[outcome.name].exclusively():
                _sync(workspace, checkouts[outcome.name], outcome)
            if outcome.pulled:
                outcome.conflicts += _contested(workspace, outcome.name)
        except MemError as error:
            outcome.error = str(error)
    return [asdict(outcome) for outcome in outcomes]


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


def _sync(workspace: Workspace, checkout: Checkout, outcome: Outcome) -> None:
    for attempt in range(1, _ATTEMPTS + 1):
        remote = checkout.fetch()
        with checkout.folder.locked():
            commit, needs = _join(workspace, checkout, remote, outcome)
        if commit == remote:
            return
        _require_role(checkout, remote, set(needs.values()))
        try:
            checkout.push(commit)
        except Declined as error:
            if attempt == _ATTEMPTS or not any(sign in error.message for sign in _LOST_RACE):
                raise
            time.sleep(random.uniform(0, min(0.1 * attempt, 2)))
        else:
            outcome.pushed = sum(path.startswith(_RECORDS) for path in needs)
            return


def _join(
    workspace: Workspace, checkout: Checkout, remote: str, outcome: Outcome
) -> tuple[str, dict[str, str]]:
    """Check out both sides' work. Gives the commit, and the role that each of its changes takes."""
    base, theirs = checkout.files(_base(checkout, remote)), checkout.files(remote)
    ours = checkout.files(checkout.snapshot())
    contested = {
        path
        for path in base.keys() & ours.keys()
        if len({base[path], ours[path], theirs.get(path)}) == 3  # each side changed it in its own way
    }
    if edits := sorted(path for path in contested & theirs.keys() if path.startswith(_RECORDS)):
        outcome.conflicts += _keep_edits(workspace, checkout, outcome.name, edits)
        ours = checkout.files(checkout.snapshot())
    mine = (_differing(base, ours) & _differing(theirs, ours)) - contested
    commit = remote
    if mine:
        lines = (f"{ours.get(path) or '0 ' + '0' * len(remote)}\t{path}\0" for path in sorted(mine))
        checkout.git("read-tree", remote, aside=True)
        checkout.git("update-index", "-z", "--index-info", feed="".join(lines), aside=True)
        tree = checkout.git("write-tree", aside=True)
        commit = checkout.git("commit-tree", tree, "-p", remote, "-m", "Share memories")
    checkout.move_to(commit, remote)
    outcome.pulled += sum(path.startswith(_RECORDS) for path in _differing(base, theirs))
    return commit, {
        path: pool_roles.role_needed(path, existed=path in theirs, exists=path in ours) for path in mine
    }


def _base(checkout: Checkout, remote: str) -> str:
    """What both sides last had. After a purge rewrote the remote's history, that is no ancestor of it."""
    fork = git.ask(checkout.path, "merge-base", "HEAD", remote)
    is_later = fork and git.ask(checkout.path, "merge-base", "--is-ancestor", SYNCED, fork) is not None
    return fork if fork and is_later else SYNCED


def _differing(one: dict[str, str], other: dict[str, str]) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


def _keep_edits(workspace: Workspace, checkout: Checkout, name: str, paths: list[str]) -> list[str]:
    """The edit that was pushed first keeps the id. This side's becomes a memory beside it."""
    store, change = workspace.pool(name), Change("conflict")
    store.recover()
    for path in paths:
        data = read_bytes(checkout.path / path)
        record, mark = parse(data), digest(data)
        # Derived from the text, so that a sync that was cut short makes no second copy.
        new_id = str(uuid.uuid5(uuid.NAMESPACE_OID, mark))
        change.put(replace(record, id=new_id, key=f"{record.key[:480]}-conflict-{mark[:6]}", version=None))
    workspace.commit(store, change)
    return [record.key for record in change.records.values()]


def _require_role(checkout: Checkout, remote: str, needed: set[str]) -> None:
    """By the remote's members: a role may have been taken away since the write."""
    paths = [path for path in checkout.files(remote) if path.startswith(f"{STORE_NAME}/members/")]
    given = (
        pool_roles.parse(checkout.git("cat-file", "blob", f"{remote}:{path}").encode()) for path in paths
    )
    email = pool_roles.identity(checkout.path)
    role = pool_roles.members(filter(None, given)).get(email, "reader")
    if not all(pool_roles.allows(role, one) for one in needed):
        raise Declined(f"{email} now has the role {role}, so the changes made here were kept but not pushed")
