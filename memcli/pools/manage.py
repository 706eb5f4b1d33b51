"""Creating, adding, listing and removing pools, and changing their members."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from memcli.disk.config import new_config
from memcli.disk.locations import no_such_pool, pool_names, pools_home
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Declined
from memcli.pools import intake, urls
from memcli.pools.checkout import Checkout
from memcli.record.model import Json
from memcli.store import pool_roles
from memcli.store.audit.event import file_digest
from memcli.store.audit.hash_chain import Log
from memcli.store.change import Change
from memcli.store.workspace import Workspace


def checkout_of(name: str) -> Checkout:
    if name not in pool_names():
        raise no_such_pool(name)
    return Checkout(pools_home() / name)


def create(workspace: Workspace, name: str, url: str) -> None:
    """Start a pool in an empty repository, with this user as its admin."""
    with _new_checkout(workspace, name, url) as checkout:
        if not (email := pool_roles.identity(checkout.path)):
            raise Declined("git does not know who you are", "Set user.name and user.email with --global.")
        if checkout.git("ls-remote", "origin"):
            raise Declined("that repository is not empty", "If it is a pool, `mem pool add` joins it.")
        checkout.folder.create(new_config())
        grant = pool_roles.Grant(email, "admin", 1).file()
        checkout.folder.apply(grant)
        digests = {path: file_digest(data) for path, data in grant.items()}
        Log(checkout.folder).append(replace(workspace.event("member"), files=digests))
        commit = checkout.git("commit-tree", checkout.snapshot(), "-m", "Create the pool")
        checkout.move_to(commit, commit)
        checkout.push(commit)


def add(workspace: Workspace, name: str, url: str) -> None:
    if name in pool_names() and checkout_of(name).url == urls.checked(url):
        return
    with _new_checkout(workspace, name, url) as checkout:
        taken = intake.take_in(checkout, checkout.fetch())
        checkout.move_to(taken.commit, taken.commit)
        intake.report(taken, name, workspace.reporter)


@contextmanager
def _new_checkout(workspace: Workspace, name: str, url: str) -> Iterator[Checkout]:
    """It is built aside, so that a failure leaves no half of a pool."""
    urls.check_name(name)
    url = urls.checked(url)
    if name in pool_names():
        raise Declined(f"you already have a pool named {name}", "Choose another name, or remove it first.")
    workspace.user.ensure_exists()
    pools_home().mkdir(0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=pools_home()) as aside:
        checkout = Checkout(Path(aside) / name)
        checkout.path.mkdir()
        checkout.start(url)
        yield checkout
        checkout.path.rename(pools_home() / name)


def name_in_repo(workspace: Workspace, name: str) -> None:
    """Tell teammates of a pool. Each still has to add it."""
    url = urls.public(checkout_of(name).url)
    with workspace.changing(workspace.repo):
        config = workspace.repo.config.edited({f"pools.{name}": url})
        workspace.commit(workspace.repo, Change("pool", files={"config.toml": config}))


def remove(name: str, *, force: bool = False) -> None:
    checkout = checkout_of(name)
    # Unlike `rmtree`, this deletes git's read-only files on Windows too.
    with tempfile.TemporaryDirectory(prefix=".old-", dir=pools_home()) as aside, ExitStack() as locks:
        locks.enter_context(checkout.exclusively())
        locks.enter_context(checkout.folder.locked())
        if not force and checkout.unpushed():
            raise Declined(
                f"the pool {name} has changes that were never pushed",
                "`mem pool sync` pushes them, and --force gives them up.",
            )
        if os.name == "nt":  # which renames no folder with an open file in it, be that a lock
            locks.close()
        checkout.path.rename(Path(aside, name))


def states(workspace: Workspace) -> list[Json]:
    """The user's pools, then those that only the repo names. Nothing is contacted."""
    found = [state(workspace, name) for name in pool_names()]
    added = {(one["name"], one["url"]) for one in found}
    named: Json = workspace.repo.config.get("pools", {}) if workspace.found_root else {}
    suggested = sorted({(name, urls.public(str(url))) for name, url in named.items()} - added)
    blank = {"state": "not added", "role": None, "memories": 0, "unpushed": 0}
    return found + [{"name": name, "url": url, **blank} for name, url in suggested]


def state(workspace: Workspace, name: str) -> Json:
    checkout = checkout_of(name)
    workspace.refresh()
    stores = [store for store in workspace.stores if store.name == name]
    unpushed = checkout.unpushed()
    return {
        "name": name,
        "url": urls.public(checkout.url),
        "state": "broken" if not stores else "unpushed" if unpushed else "pushed",
        "role": members(name).get(pool_roles.identity(checkout.path), "reader"),
        "memories": sum(entry.state == "live" for entry in workspace.entries(stores=stores)),
        "unpushed": sum(path.startswith(f"{STORE_NAME}/records/") for path in unpushed),
    }


def members(name: str) -> dict[str, str]:
    return pool_roles.members(pool_roles.grants(checkout_of(name).folder))


def set_role(workspace: Workspace, name: str, email: str, role: str) -> None:
    if role not in pool_roles.ROLES:
        raise BadInput(f"{role!r} is not a role", f"Choose from {', '.join(pool_roles.ROLES)}.")
    if "@" not in email or " " in email or not email.isprintable():
        raise BadInput(f"{email!r} is not an email address", "Give the member's git user.email.")
    store = workspace.pool(name)
    with workspace.changing(store):
        given = pool_roles.grants(store.folder)
        grant = pool_roles.Grant(email.lower(), role, max((one.n for one in given), default=0) + 1)
        if "admin" not in pool_roles.members([*given, grant]).values():
            raise Declined("a pool needs an admin", "Make someone else one first.")
        if pool_roles.members(given).get(grant.email, "none") != role:
            workspace.commit(store, Change("member", files=grant.file()))
