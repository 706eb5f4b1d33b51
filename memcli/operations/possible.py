"""Which changes to a memory would succeed. The checks are those that the changes themselves pass."""

from collections.abc import Callable
from functools import cache, partial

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


class Possible:
    """For one look at the stores: it keeps what it has asked of git and of the agent files."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._is_admin = cache(pool_roles.may_change_settings)
        self._rehearsals = cache(rule_edits.Rehearsal)

    def obstacles(self, entry: Entry, among: tuple[str, ...] | None = None) -> dict[str, str]:
        """For each action that fits the memory's state, why it would be declined; empty if it would not."""
        fitting = [action for action in _BY_STATE.get(entry.state, ()) if among is None or action in among]
        if "confirm" in fitting and not Health(self._workspace).changed_code(entry):
            fitting.remove("confirm")
        forbidden = _refusal(partial(self._require_role, entry))
        return {action: forbidden or _refusal(partial(self._rehearse, entry, action)) for action in fitting}

    def allows(self, entry: Entry, action: str) -> bool:
        return self.obstacles(entry, (action,)).get(action) == ""

    def _require_role(self, entry: Entry) -> None:
        """Every change to a live record takes the same role."""
        if not self._is_admin(entry.store):
            ids, is_archived = {entry.record.id}, entry.state == "archived"
            change = Change("restore", restore=ids) if is_archived else Change("archive", archive=ids)
            pool_roles.check(entry.store, change)

    def _rehearse(self, entry: Entry, action: str) -> None:
        record, index = entry.record, entry.store.index
        if entry.in_lesson_file and action not in ("archive", "restore"):
            refuse_if_in_place(entry.file)
        if action == "edit":
            require_editable(record)
        if action == "confirm":
            curate.renewed_citations(self._workspace, record)
        if entry.in_agent_file and index.repo:
            rehearsal = self._rehearsals(index, index.repo.path.parent)
            if action == "edit":
                rehearsal.edit(record)
            if action == "archive":
                rehearsal.archive(record)


def writable_pools(workspace: Workspace) -> list[str]:
    pools = (store for store in workspace.stores if store.is_pool)
    return [pool.name for pool in pools if not _refusal(partial(pool_roles.require, pool, "contributor"))]


def _refusal(check: Callable[[], object]) -> str:
    try:
        check()
    except MemError as error:
        return str(error)
    return ""
