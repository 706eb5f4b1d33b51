"""Which changes to a memory would succeed. The checks are those that the changes themselves pass."""

from collections.abc import Callable
from functools import partial

from memcli.errors import MemError
from memcli.operations import curate
from memcli.operations.write import require_editable
from memcli.store import pool_roles, rule_edits
from memcli.store.change import Change
from memcli.store.decay import Health
from memcli.store.memory_store import refuse_if_in_place
from memcli.store.workspace import Entry, Workspace

_BY_STATE = {
    "live": ("edit", "confirm", "pin", "archive"),
    "expired": ("edit", "archive"),
    "elsewhere": ("archive",),
    "archived": ("restore",),
}
ON_A_CARD = ("pin", "archive", "restore")


def obstacles(workspace: Workspace, entry: Entry, among: tuple[str, ...] | None = None) -> dict[str, str]:
    """For each action that fits the memory's state, why it would be declined; empty if it would not."""
    fitting = [action for action in _BY_STATE.get(entry.state, ()) if among is None or action in among]
    if "confirm" in fitting and not Health(workspace).changed_code(entry):
        fitting.remove("confirm")
    if not fitting:
        return {}
    # A pool's roles are the same for every change to one record, and each check of them asks git.
    ids = {entry.record.id}
    change = Change("restore", restore=ids) if entry.state == "archived" else Change("archive", archive=ids)
    forbidden = _refusal(partial(pool_roles.check, entry.store, change))
    return {action: forbidden or _refusal(partial(_rehearse, workspace, entry, action)) for action in fitting}


def writable_pools(workspace: Workspace) -> list[str]:
    pools = (store for store in workspace.stores if store.is_pool)
    return [pool.name for pool in pools if not _refusal(partial(pool_roles.require, pool, "contributor"))]


def _refusal(check: Callable[[], object]) -> str:
    try:
        check()
    except MemError as error:
        return str(error)
    return ""


def _rehearse(workspace: Workspace, entry: Entry, action: str) -> None:
    record, index = entry.record, entry.store.index
    if entry.in_lesson_file and action not in ("archive", "restore"):
        refuse_if_in_place(entry.file)
    if action == "edit":
        require_editable(record)
    if action == "confirm":
        curate.renewed_citations(workspace, record)
    if entry.in_agent_file and index.repo:
        root = index.repo.path.parent
        if action == "edit":
            rule_edits.replacing(root, record, record)
        if action == "archive":
            rule_edits.take_to_files(index, root, Change("archive", archive={record.id}))
