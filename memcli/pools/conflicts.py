"""The texts that two members of a pool wrote at once, which a sync keeps side by side."""

import re

from memcli.store.merge_conflicts import contested_keys
from memcli.store.workspace import Entry, Workspace

_SET_ASIDE = re.compile(r"-conflict-[0-9a-f]{6}$")


def key_beside(key: str, mark: str) -> str:
    return f"{key[:480]}-conflict-{mark[:6]}"


def wanted_key(key: str) -> str:
    """The key that a text had before a sync set it aside."""
    return _SET_ASIDE.sub("", key)


def rivals(workspace: Workspace) -> list[list[Entry]]:
    found = []
    for store in (store for store in workspace.stores if store.is_pool):
        live = [entry for entry in workspace.entries(stores=[store]) if entry.state == "live"]
        by_key = {entry.record.key: entry for entry in live}
        found += [group[::-1] for group in contested_keys(live)]
        found += [
            [by_key[wanted], entry]
            for key, entry in by_key.items()
            if (wanted := wanted_key(key)) != key and wanted in by_key
        ]
    return found
