"""Memories that contradict or repeat each other, in a store or in a pool."""

from functools import partial

from memcli.formats.rules import Rule
from memcli.operations import curate, write
from memcli.operations.possible import Possible
from memcli.operations.take_back import way_back
from memcli.operations.write_request import WriteRequest
from memcli.pools import conflicts
from memcli.record.kinds import appends
from memcli.record.model import Json
from memcli.store.decay import Health
from memcli.store.workspace import Workspace
from memcli.upkeep.dedup import distinct, whole_store
from memcli.upkeep.dedup.statements import Statement
from memcli.upkeep.dedup.whole_store import Group
from memcli.web import rendering
from memcli.web.dashboard import card
from memcli.web.review.decision import Choice, Decision, Undo


def decisions(workspace: Workspace) -> list[Decision]:
    in_pools = [
        Group("conflict", [Statement(entry, Rule(0, entry.record.body)) for entry in rivals])
        for rivals in conflicts.rivals(workspace)
    ]
    return [
        Decision(
            group.relation,
            [(one.record.id, one.text) for one in group.members],
            partial(_details, group),
            partial(_choices, workspace, group),
        )
        for group in (*in_pools, *whole_store.groups_of(whole_store.find(workspace)))
    ]


def _details(group: Group, health: Health) -> Json:
    differences = rendering.differences([one.text for one in group.members])
    cards = [
        card(health, one.entry) | {"difference": difference, "place": one.origin and str(one.origin)}
        for one, difference in zip(group.members, differences, strict=True)
    ]
    return {"memories": cards}


def _choices(workspace: Workspace, group: Group) -> list[Choice]:
    members, possible, choices = group.members, Possible(workspace), []
    for side, one in enumerate(members):
        other = next(other for other in members if other is not one)
        if len(members) == 2:
            label, dropped, kept = "Keep this one", other, one
        else:
            label, dropped = "Remove this rule" if one.is_part else "Archive", one
            kept = other if group.relation == "duplicate" else one
        if possible.allows(dropped.entry, "edit" if dropped.is_part else "archive"):
            done = f"Removed {dropped.name}." if dropped.is_part else f"Archived {dropped.name}."
            choices.append(Choice(label, done, partial(_drop, workspace, dropped, kept), side))
    if not (group.shares_a_key or members[0].entry.store.is_pool):
        choices.append(Choice("These differ", "Noted for the team.", partial(_differ, workspace, members)))
    return choices


def _drop(workspace: Workspace, dropped: Statement, kept: Statement, _: str) -> Undo:
    if dropped.is_part and (rest := dropped.rule.taken_from(dropped.record.body)).strip():
        write.write(workspace, WriteRequest(rest, id=dropped.record.id))
    else:
        curate.archive(workspace, dropped.record.id, None if kept is dropped else kept.record.id)
    has_won_its_key = kept.record.key != dropped.record.key == conflicts.wanted_key(kept.record.key)
    if has_won_its_key and not appends(kept.record.kind):
        write.write(workspace, WriteRequest(kept.record.body, key=dropped.record.key, id=kept.record.id))
    return way_back(workspace, list({one.record.id: one.entry for one in (dropped, kept)}.values()))


def _differ(workspace: Workspace, members: list[Statement], _: str) -> Undo:
    distinct.remember(workspace, members)
    return partial(distinct.remember, workspace, members, differ=False)
