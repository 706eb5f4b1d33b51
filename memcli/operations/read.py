"""Reading and listing, and the filters that every front end takes."""

import os
from collections.abc import Sequence

from memcli.errors import BadInput
from memcli.record.model import Json
from memcli.record.times import end_of
from memcli.store import lookup
from memcli.store.decay import Health
from memcli.store.filters import Filter, from_root, several
from memcli.store.workspace import Entry, Workspace

FILTER_NAMES = ("kind", "tag", "path", "writer", "since", "until")


def filter_of(
    workspace: Workspace,
    kind: str | Sequence[str] | None = None,
    tag: str | Sequence[str] | None = None,
    path: str | os.PathLike[str] | None = None,
    writer: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Filter:
    """From the values as users type them. `until` with a bare day includes that day."""
    path = from_root(workspace.found_root, os.fspath(path)) if path else None
    wanted = Filter(several(kind), several(tag), path, writer, until=end_of(until) if until else None)
    if since is None:
        return wanted
    from memcli.operations.diff import narrowed_since

    return narrowed_since(workspace, wanted, since)


def read(workspace: Workspace, reference: str, *, any_state: bool = False) -> tuple[Entry, Json]:
    """The entry, and its description from just before this read strengthened it."""
    workspace.refresh()
    entry = lookup.winner(workspace, reference, any_state=any_state)
    before = Health(workspace).described(entry)
    if entry.state == "live":
        workspace.note("read", [entry])
    return entry, before


def listing(
    workspace: Workspace,
    wanted: Filter,
    *,
    archived: bool = False,
    any_state: bool = False,
    limit: int | None = None,
) -> list[Entry]:
    """Written memories newest first, then imported ones in the order of their files."""
    if limit is not None and limit < 0:
        raise BadInput("the limit cannot be negative")
    workspace.refresh()
    entries = [entry for entry in workspace.entries() if entry.state != "erased"]
    if not any_state:
        in_archive = [entry for entry in entries if entry.state == "archived"]
        entries = in_archive if archived else workspace.in_force(entries, complete=True)
    return sorted((entry for entry in entries if wanted.matches(entry.record)), key=listing_order)[:limit]


def listing_order(entry: Entry) -> tuple[float, str, float, str, str]:
    record = entry.record
    return -record.created, record.text("mem.thread"), record.position, record.key, record.id
