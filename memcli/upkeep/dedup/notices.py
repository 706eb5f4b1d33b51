"""What a writer is told about the memories that a write may repeat, with the calls that settle each."""

from memcli.record.carry_over import lacking_symptoms
from memcli.record.model import Json
from memcli.store.results import Written
from memcli.store.workspace import Workspace
from memcli.upkeep.dedup.contradiction import may_oppose
from memcli.upkeep.dedup.repeat_on_write import Match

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
    would_lose_a_symptom = bool(lacking_symptoms(old.record, written.record)) and (
        old.entry.in_lesson_file or not workspace.may_replace(old.record)
    )
    agrees = match.relation != "conflict" and not (
        old.is_under_a_ban or may_oppose(old.text, written.record.body)
    )
    return {
        "relation": "conflict" if match.relation == "conflict" else "similar",
        **old.to_json(),
        "supersede": supersede if is_new and old.stands_alone and workspace.may_replace(old.record) else None,
        "confirm": confirm if is_new and agrees and not would_lose_a_symptom else None,
    }
