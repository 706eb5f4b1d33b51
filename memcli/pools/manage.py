"""Creating, adding, listing and removing pools, and changing their members."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memcli.disk.config import new_config
from memcli.disk.locations import no_such_pool, pool_names, pools_home
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Declined
from memcli.pools import urls
from memcli.pools.checkout import Checkout
from memcli.record.model import Json
from memcli.store import pool_roles
from memcli.store.memory_store import Change
from memcli.store.workspace import Catalog


def checkout_of(name: str) -> Checkout:
    if name not in pool_names():
        raise no_such_pool(name)
    return Checkout(pools_home() / name)


def create(catalog: Catalog, name: str, url: str) -> None:
    """Start a pool in an empty repository, with this user as its admin."""
    with _new_checkout(catalog, name, url) as checkout:
        if not (email := pool_roles.identity(checkout.path)):
            raise Declined("git does not know who you are", "Set user.name and user.email with --global.")
        if checkout.git("ls-remote", "origin"):
            raise Declined("that repository is not empty", "If it is a pool, `mem pool add` joins it.")
        checkout.folder.create(new_config())
        checkout.folder.apply(pool_roles.Grant(email, "admin", 1).file())
        commit = checkout.git("commit-tree", checkout.snapshot(), "-m", "Create the pool")
        checkout.move_to(commit, commit)
        checkout.push(commit)


def add(catalog: Catalog, name: str, url: str) -> None:
    if name in pool_names() and checkout_of(name).url == urls.checked(url):
        return
    with _new_checkout(catalog, name, url) as checkout:
        commit = checkout.fetch()
        checkout.move_to(commit, commit)


@contextmanager
def _new_checkout(catalog: Catalog, name: str, url: str) -> Iterator[Checkout]:
    """It is built aside, so that a failure leaves no half of a pool."""
    urls.check_name(name)
    url = urls.checked(url)
    if name in pool_names():
        raise Declined(f"you already have a pool named {name}", "Choose another name, or remove it first.")
    catalog.user.ensure_exists()
    pools_home().mkdir(0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=pools_home()) as aside:
        checkout = Checkout(Path(aside) / name)
        checkout.path.mkdir()
        checkout.start(url)
        yield checkout
        checkout.path.rename(pools_home() / name)


def name_in_repo(catalog: Catalog, name: str) -> None:
    """Tell teammates of a pool. Each still has to add it."""
    url = urls.public(checkout_of(name).url)
    with catalog.changing(catalog.repo):
        config = catalog.repo.config.edited({f"pools.{name}": url})
        catalog.commit(catalog.repo, Change("pool", files={"config.toml": config}))


def remove(name: str, *, force: bool = False) -> None:
    checkout = checkout_of(name)
    with checkout.exclusively(), checkout.folder.locked():
        if not force and checkout.unpushed():
            raise Declined(
                f"the pool {name} has changes that were never pushed",
                "`mem pool sync` pushes them, and --force gives them up.",
            )
        aside = Path(tempfile.mkdtemp(prefix=".old-", dir=pools_home()))
        checkout.path.rename(aside / name)
    shutil.rmtree(aside)


def states(catalog: Catalog) -> list[Json]:
    """The user's pools, then those that only the repo names. Nothing is contacted."""
    found = [state(catalog, name) for name in pool_names()]
    added = {(one["name"], one["url"]) for one in found}
    named: Json = catalog.repo.config.get("pools", {}) if catalog.found_root else {}
    suggested = sorted({(name, urls.public(str(url))) for name, url in named.items()} - added)
    blank = {"state": "not added", "role": None, "memories": 0, "unpushed": 0}
    return found + [{"name": name, "url": url, **blank} for name, url in suggested]


def state(catalog: Catalog, name: str) -> Json:
    checkout = checkout_of(name)
    catalog.refresh()
    shelves = [shelf for shelf in catalog.shelves if shelf.name == name]
    unpushed = checkout.unpushed()
    return {
        "name": name,
        "url": urls.public(checkout.url),
        "state": "broken" if not shelves else "unpushed" if unpushed else "pushed",
        "role": members(name).get(pool_roles.identity(checkout.path), "reader"),
        "memories": sum(entry.state == "live" for entry in catalog.entries(shelves=shelves)),
        "unpushed": sum(path.startswith(f"{STORE_NAME}/records/") for path in unpushed),
    }


def members(name: str) -> dict[str, str]:
    return pool_roles.members(pool_roles.grants(checkout_of(name).folder))


def set_role(catalog: Catalog, name: str, email: str, role: str) -> None:
    if role not in pool_roles.ROLES:
        raise BadInput(f"{role!r} is not a role", f"Choose from {', '.join(pool_roles.ROLES)}.")
    if "@" not in email or " " in email or not email.isprintable():
        raise BadInput(f"{email!r} is not an email address", "Give the member's git user.email.")
    shelf = catalog.pool(name)
    with catalog.changing(shelf):
        given = pool_roles.grants(shelf.folder)
        grant = pool_roles.Grant(email.lower(), role, max((one.n for one in given), default=0) + 1)
        if "admin" not in pool_roles.members([*given, grant]).values():
            raise Declined("a pool needs an admin", "Make someone else one first.")
        if pool_roles.members(given).get(grant.email, "none") != role:
            catalog.commit(shelf, Change("member", files=grant.file()))
