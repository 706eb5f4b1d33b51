"""Who may change what in a pool.

Each grant is one immutable file in `members/`, so two admins never conflict.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput, Declined
from memcli.record import limits
from memcli.record.kinds import appends
from memcli.record.model import CHOSEN, Record
from memcli.record.names import canonical
from memcli.store.change import Change
from memcli.store.memory_store import MemoryStore

ROLES = ("none", "reader", "contributor", "admin")


class Grant(NamedTuple):
    email: str
    role: str
    n: int  # above every grant that its author had seen

    def file(self) -> dict[str, bytes | None]:
        return {f"members/{os.urandom(16).hex()}.json": json.dumps(self._asdict()).encode() + b"\n"}


def parse(data: bytes) -> Grant | None:
    with suppress(ValueError, TypeError, RecursionError):
        grant = Grant(**json.loads(data))
        if isinstance(grant.email, str) and grant.role in ROLES and type(grant.n) is int:
            return grant
    return None


def grants(folder: Folder) -> list[Grant]:
    found = []
    for name in folder.names("members"):
        with suppress(BadInput):
            found.append(parse(read_bytes(folder.part(f"members/{name}"), limits.CONFIG_BYTES)))
    return [grant for grant in found if grant]


def members(given: Iterable[Grant]) -> dict[str, str]:
    """Each member's role. The latest grant wins, and of two made at once the lesser."""
    ordered = sorted(given, key=lambda grant: (grant.n, -ROLES.index(grant.role)))
    latest = {grant.email.lower(): grant.role for grant in ordered}
    return {email: role for email, role in sorted(latest.items()) if role != "none"}


def identity(folder: Path) -> str:
    """The address that git would put on a commit there, since that is what the pool's CI sees."""
    return (git.ask(folder, "var", "GIT_AUTHOR_IDENT") or "").partition("<")[2].partition(">")[0].lower()


def allows(role: str, needed: str) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)


def require(store: MemoryStore, needed: str) -> tuple[str, str]:
    """Gives the user's address and role."""
    email = identity(store.folder.path.parent)
    role = members(grants(store.folder)).get(email, "reader")
    if not allows(role, needed):
        raise Declined(
            f"this takes the role {needed} in the pool, and {email or 'a user with no git email'} has {role}",
            "An admin can grant it with `mem pool member`; `mem pool sync` then fetches it.",
        )
    return email, role


def _has_roles(store: MemoryStore) -> bool:
    """A plain clone of a pool obeys its roles too."""
    return store.is_pool or bool(store.folder.names("members"))


def may_change_settings(store: MemoryStore) -> bool:
    return (
        not _has_roles(store)
        or members(grants(store.folder)).get(identity(store.folder.path.parent)) == "admin"
    )


def check(store: MemoryStore, change: Change) -> None:
    if change and _has_roles(store):
        email, role = require(store, "admin" if change.erase or change.files else "contributor")
        for file, record in () if role == "admin" else _touched(store, change).items():
            if (owner := _added_by(store, file)) not in (None, email):
                raise Declined(
                    f"{owner} added {record.key} to the pool, and a contributor may change only their own records",
                    "Write yours under another key, or ask them or an admin.",
                )


def takes_key_of(new: Record, other: Record) -> bool:
    """Under one key the newest is read, so only a decision or an event may join others of its kind."""
    joins = appends(new.kind) and new.kind == other.kind
    # A chosen key is read before a made-up one.
    return new.id != other.id and not joins and new.key_origin in (CHOSEN, other.key_origin)


def _touched(store: MemoryStore, change: Change) -> dict[str, Record]:
    """By file, the stored records that the change would edit, retire, bring back or hide."""
    stored = {
        record.id: record for _, _, record, _ in store.index.with_ids({*change.records, *change.restore})
    }
    ids = {*change.records, *change.archive, *change.restore}
    claims = [stored[record_id] for record_id in change.restore & stored.keys()]
    for new in change.records.values():
        old = stored.get(new.id)
        ids |= set(new.retires) - set(old.retires if old else ())
        if not old or (old.identity, old.kind, old.address) != (new.identity, new.kind, new.address):
            claims.append(new)
    touched = {file: record for _, file, record, _ in store.index.with_ids(ids)}
    for new in claims:
        for _, file, other, superseded in store.index.records("key = ?", [canonical(new.key)]):
            if takes_key_of(new, other) and not store.retirement(other.id, superseded == "superseded"):
                touched[file] = other
    return touched


def _added_by(store: MemoryStore, file: str) -> str | None:
    """None for a record that no commit holds yet."""
    log = ("log", "--full-history", "--topo-order", "--no-renames", "--no-show-signature", "--diff-filter=A")
    path = f"{STORE_NAME}/records/{file}"
    authors = git.ask(store.folder.path.parent, "--literal-pathspecs", *log, "--format=<%ae", "--", path)
    return authors.rpartition("<")[2].lower() if authors else None


def role_needed(path: str, *, existed: bool, exists: bool) -> str:
    part, _, name = path.removeprefix(f"{STORE_NAME}/").partition("/")
    is_ordinary = part == "archived" or (exists and (part == "records" or (part == "audit" and not existed)))
    return "contributor" if is_ordinary and name else "admin"
