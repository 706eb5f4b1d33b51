"""What a forced push took out of a pool, and putting it back.

It is never followed in silence, since it may be an accident. Nor is it undone unasked: it may have removed a secret.
"""

from contextlib import suppress
from typing import NamedTuple

from memcli.disk import git
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Declined
from memcli.pools.checkout import SYNCED, Checkout
from memcli.pools.commits import contents
from memcli.pools.ledger import RECORDS
from memcli.record.file import parse
from memcli.record.model import Record
from memcli.record.names import id_as_name

_AUDIT, _ERASED = f"{STORE_NAME}/audit/", f"{STORE_NAME}/erased/"
_MOST_NAMED = 20


class Dropped(NamedTuple):
    names: list[str]  # records' keys, and the paths of other files
    entries: dict[str, str | None]  # what puts them back
    has_erasures: bool  # then the old history may hold a text that was purged

    def refusal(self, pool: str) -> Declined:
        rest = len(self.names) - _MOST_NAMED
        named = ", ".join(self.names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
        return Declined(
            f"a forced push took this out of the pool: {named}",
            f"Nothing was synced, and you still have it all. `mem pool sync {pool} --restore` puts it back. "
            "If a memory was meant to go, an admin erases it and syncs.",
        )


def dropped(checkout: Checkout, remote: str) -> Dropped | None:
    """The work that the last sync saw, and that is in the remote's history no longer."""
    fork = git.ask(checkout.path, "merge-base", SYNCED, remote)
    if fork == checkout.git("rev-parse", SYNCED):
        return None
    common, seen, now = checkout.files(fork) if fork else {}, checkout.files(SYNCED), checkout.files(remote)
    changed = {
        path
        for path, _ in common.items() ^ seen.items()
        if path.startswith(f"{STORE_NAME}/") and seen.get(path) != now.get(path)
    }
    records = _records(checkout, {path: seen[path] for path in changed & seen.keys()})
    tombstones = {path for path in now if path.startswith(_ERASED)}
    tombstones |= {_ERASED + name for name in checkout.folder.names("erased")}
    erased = {id_as_name(one.id) for one in records.values() if _ERASED + id_as_name(one.id) in tombstones}
    changed -= {path for path, one in records.items() if id_as_name(one.id) in erased}
    changed -= {f"{STORE_NAME}/archived/{name}" for name in erased}
    undone = {path for path in changed if now.get(path) == common.get(path)}
    # A record that both histories changed was merely cleaned by a purge if all its events are still there.
    named = changed if any(path.startswith(_AUDIT) for path in undone) else undone
    names = {records[path].key if path in records else path for path in named if not path.startswith(_AUDIT)}
    if not names:
        return None
    return Dropped(sorted(names), {path: seen.get(path) for path in undone}, bool(tombstones - common.keys()))


def put_back(checkout: Checkout, remote: str, lost: Dropped) -> str:
    """A commit for the remote. Joining the old history to it keeps each record its author's."""
    message = "Restore what a forced push took out"
    commit = checkout.commit_on(remote, lost.entries, message)
    if lost.has_erasures:
        return commit
    return checkout.git("commit-tree", f"{commit}^{{tree}}", "-p", remote, "-p", SYNCED, "-m", message)


def _records(checkout: Checkout, entries: dict[str, str]) -> dict[str, Record]:
    blobs = {path: entry.split()[-1] for path, entry in entries.items() if path.startswith(RECORDS)}
    data, records = contents(checkout.path, set(blobs.values())), {}
    for path, blob in blobs.items():
        with suppress(BadInput):
            records[path] = parse(data.get(blob, b""))
    return records
