"""Taking back what was just done to some memories, unless someone has changed them since."""

from collections.abc import Callable, Sequence

from memcli.errors import Declined
from memcli.operations import curate
from memcli.operations.write import next_version
from memcli.store import uncommitted
from memcli.store.change import Change
from memcli.store.workspace import Entry, Workspace


def way_back(workspace: Workspace, before: Sequence[Entry]) -> Callable[[], None]:
    """Call this right after the change, with the live entries as they were. The result puts them back."""
    workspace.refresh()
    changed = [(old, new) for old in before if _differ(old, new := _current(workspace, old))]

    def take_back() -> None:
        with workspace.changing(*(old.store for old, _ in changed)):
            for _, new in changed:
                if _differ(new, _current(workspace, new)):
                    raise Declined(f"{new.record.key} has been changed since, so nothing was undone")
            for old, new in changed:
                if new.state == "live":
                    is_edit = old.record.version != new.record.version
                    record = next_version(new.record, old.record, workspace.now) if is_edit else old.record
                    workspace.commit(old.store, Change("edit").put(record))
                    workspace.refresh()
        for _, new in changed:
            if new.state == "archived":
                curate.restore(workspace, new.record.id)

    return take_back


def way_out(workspace: Workspace, record_id: str) -> Callable[[], None]:
    """Call this right after a memory was made. The result removes it, so that its text is never committed."""
    workspace.refresh()
    made = workspace.having("id", [record_id])[0]

    def take_back() -> None:
        with workspace.changing(made.store):
            if _differ(made, _current(workspace, made)):
                raise Declined(f"{made.record.key} has been changed since, so nothing was undone")
            workspace.commit(made.store, Change("undo", drop={record_id}))
            uncommitted.purge(made.store.folder.state, [record_id])  # or it would count as lost

    return take_back


def _current(workspace: Workspace, entry: Entry) -> Entry:
    if not (found := workspace.having("id", [entry.record.id], entry.store)):
        raise Declined(f"{entry.record.key} is no longer there")
    return found[0]


def _differ(one: Entry, other: Entry) -> bool:
    return (one.record, one.state) != (other.record, other.state)
