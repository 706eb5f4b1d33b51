"""Copies of a rule, in several agent files, that no longer say the same."""

from functools import partial

from memcli.operations import parted_copies
from memcli.operations.parted_copies import Parted
from memcli.record.model import Json
from memcli.store.decay import Health
from memcli.store.workspace import Workspace
from memcli.web import rendering
from memcli.web.review.decision import Choice, Decision, Undo


def decisions(workspace: Workspace) -> list[Decision]:
    return [
        Decision("parted", one.to_json(), partial(_details, one), partial(_choices, workspace, one))
        for one in (parted_copies.find_parted(workspace) if workspace.found_root else [])
    ]


def _details(parted: Parted, _: Health) -> Json:
    edited = parted.edited
    titles = (
        f"Edited in {edited.path}:{edited.line}" if edited.text else f"Dropped from {edited.path}",
        f"Behind in {parted.place}",
    )
    differences = rendering.differences([edited.text, parted.behind.text])
    return {"copies": [{"title": t, "difference": d} for t, d in zip(titles, differences, strict=True)]}


def _choices(workspace: Workspace, parted: Parted) -> list[Choice]:
    def carry(_: str) -> Undo:
        parted_copies.carry_over(workspace, parted)
        return partial(parted_copies.carry_back, workspace, parted)

    def keep(_: str) -> Undo:
        parted_copies.keep_apart(workspace, parted)
        return partial(parted_copies.keep_apart, workspace, parted, undo=True)

    return [
        Choice("Carry the edit over", f"{parted.place} now agrees with {parted.edited.path}.", carry),
        Choice("These differ", "Noted for the team.", keep),
    ]
