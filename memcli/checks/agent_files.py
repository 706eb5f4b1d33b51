"""Picking the agent files out of many paths."""

import re
from collections.abc import Iterable

from memcli.disk.store_folder import STORE_NAME

# The formats are slow to import, and to ask about each file of a large repo.
_MAY_BE_ONE = re.compile(r"\.(?:md|mdc|markdown|txt|jsonl?)$|rules|memor", re.IGNORECASE)


def agent_files(paths: Iterable[str], imported: set[str]) -> list[str]:
    outside_store = (path for path in paths if not path.startswith(f"{STORE_NAME}/"))
    return [
        path for path in outside_store if path in imported or (_MAY_BE_ONE.search(path) and _is_claimed(path))
    ]


def _is_claimed(path: str) -> bool:
    from memcli.formats.registry import claimant

    return claimant(path) is not None
