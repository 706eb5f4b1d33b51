"""What a writer is told about the memories that a write may repeat, with the calls that settle each."""

from memcli.errors import Declined
from memcli.record.model import Json
from memcli.store import agent_permissions
from memcli.store.results import Written
from memcli.store.workspace import Workspace
from memcli.upkeep.dedup.repeat_on_write import Match
from memcli.upkeep.dedup.statements import Statement

_MOST_NAMED = 3


def about(workspace: Workspace, written: Written, found: list[Match]) -> list[Json]:
    """One for each memory, about its closest statement."""
    closest: dict[str, Match] = {}
    for match in found:
        if match.statement.record.id != written.record.id:
            closest.setdefault(match.statement.record.id, match)
    return [_notice(workspace, written, match) for match in list(closest.values())[:_MOST_NAMED]]


def _notice(workspace: Workspace, written: Written, match: Match) -> Json:
    old, mine, is_new = match.statement, written.record.id, written.outcome != "duplicate"
    supersede = {"tool": "write", "arguments": {"id": mine, "supersedes": old.record.id}}
    confirm = {"tool": "archive", "arguments": {"id": mine, "repeats": old.record.id}}
    return {
        "relation": "conflict" if match.relation == "conflict" else "similar",
        **old.to_json(),
        "supersede": supersede if is_new and _may_supersede(workspace, old) else None,
        "confirm": confirm if is_new and match.relation != "conflict" else None,
    }


def _may_supersede(workspace: Workspace, old: Statement) -> bool:
    try:
        if workspace.is_limited:
            agent_permissions.check_replacement(workspace.writer, old.record)
    except Declined:
        return False
    return old.stands_alone
