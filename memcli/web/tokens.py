"""The tokens of `mem serve`. Only their hashes are kept, in the user's own store."""

import hashlib
import hmac
import json
import secrets
import time
from typing import NamedTuple

from memcli.disk.files import write_file
from memcli.errors import BadInput, NotFound
from memcli.record.times import instant
from memcli.store import pool_roles
from memcli.store.workspace import Workspace

ROLES = pool_roles.ROLES[1:]  # those of a pool, but for none
PREFIX = "mem_"


class Grant(NamedTuple):
    name: str
    role: str
    repo: str = ""  # its folder: an address could be claimed by any clone's config
    created: str = ""
    sha256: str = ""

    def allows(self, role: str) -> bool:
        return self.role in ROLES[ROLES.index(role) :]


def new(name: str, role: str, repo: str = "") -> tuple[str, Grant]:
    if role not in ROLES:
        raise BadInput(f"{role!r} is not a role", f"Choose from {', '.join(ROLES)}.")
    if not name.strip() or not name.isprintable():
        raise BadInput("a token needs the name of the agent that will use it")
    token = PREFIX + secrets.token_urlsafe(32)
    return token, Grant(name, role, repo, instant(int(time.time())), _hashed(token))


def issue(workspace: Workspace, name: str, role: str) -> str:
    """An agent has one token: a new one replaces the old."""
    token, grant = new(name, role, str(workspace.root))
    with workspace.changing(workspace.user):
        _save(
            workspace,
            [*(old for old in _all(workspace) if (old.name, old.repo) != (name, grant.repo)), grant],
        )
    return token


def revoke(workspace: Workspace, name: str) -> None:
    with workspace.changing(workspace.user):
        if not (gone := [grant for grant in listing(workspace) if grant.name == name]):
            raise NotFound(f"{name!r} has no token for this repo", "`mem token list` shows who has.")
        _save(workspace, [grant for grant in _all(workspace) if grant not in gone])


def listing(workspace: Workspace) -> list[Grant]:
    return [grant for grant in _all(workspace) if grant.repo == str(workspace.root)]


def holder(token: str, grants: list[Grant]) -> Grant | None:
    given = _hashed(token).encode()
    return next(iter([grant for grant in grants if hmac.compare_digest(grant.sha256.encode(), given)]), None)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _all(workspace: Workspace) -> list[Grant]:
    file = workspace.user.folder.part("tokens.json")
    try:
        return [
            Grant(**{name: str(value) for name, value in one.items()})
            for one in json.loads(file.read_bytes())
        ]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, AttributeError):
        raise BadInput(f"{file} is damaged", "Delete it, and issue the tokens again.") from None


def _save(workspace: Workspace, grants: list[Grant]) -> None:
    file = workspace.user.folder.part("tokens.json")
    write_file(file, json.dumps([grant._asdict() for grant in grants], indent=1).encode())
    file.chmod(0o600)
