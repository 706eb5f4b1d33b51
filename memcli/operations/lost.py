"""Lessons that went with a checkout before they were committed."""

from memcli.record.names import canonical, id_as_name
from memcli.store import uncommitted
from memcli.store.change import Change
from memcli.store.uncommitted import Copy
from memcli.store.workspace import Entry, Workspace


def lost_writes(workspace: Workspace) -> list[Copy]:
    """Oldest first. The caller has refreshed the workspace."""
    if workspace.found_root is None:
        return []
    copies = [
        c for c in uncommitted.lost(workspace.root) if id_as_name(c.record.id) not in workspace.repo.erased
    ]
    replaced = (
        {old for copy in uncommitted.copies(workspace.root) for old in copy.record.retires}
        if copies
        else set()
    )
    kept = (copy for copy in copies if copy.record.id not in replaced)
    return sorted(kept, key=lambda copy: copy.record.written)


def named(copies: list[Copy], reference: str) -> list[Copy]:
    return [
        c
        for c in copies
        if canonical(c.record.key) == canonical(reference)
        or (len(reference) >= 6 and c.record.id.startswith(reference))
    ]


def bring_back(workspace: Workspace, reference: str) -> Entry | None:
    """None if no lost write has that key or id."""
    workspace.refresh()
    if not (found := named(lost_writes(workspace), reference)):
        return None
    _, record, data = found[-1]
    with workspace.changing(workspace.repo):
        workspace.commit(workspace.repo, Change("restore", spelled_like={record.id: data}).put(record))
        workspace.refresh()
        return workspace.having("id", [record.id], workspace.repo)[0]
