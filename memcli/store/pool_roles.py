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
from memcli.store.memory_store import Change, MemoryStore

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


def require(store: MemoryStore, needed: str) -> None:
    email = identity(store.folder.path.parent)
    role = members(grants(store.folder)).get(email, "reader")
    if not allows(role, needed):
        raise Declined(
            f"this takes the role {needed} in the pool, and {email or 'a user with no git email'} has {role}",
            "An admin can grant it with `mem pool member`; `mem pool sync` then fetches it.",
        )


def check(store: MemoryStore, change: Change) -> None:
    """A plain clone of a pool obeys its roles too."""
    if change and (store.is_pool or store.folder.names("members")):
        require(store, "admin" if change.erase or change.files else "contributor")


def role_needed(path: str, *, existed: bool, exists: bool) -> str:
    part = path.removeprefix(f"{STORE_NAME}/").partition("/")[0]
    is_ordinary = part == "archived" or (exists and (part == "records" or (part == "audit" and not existed)))
    return "contributor" if is_ordinary else "admin"
