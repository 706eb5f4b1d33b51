"""Failures that keep coming back with no lesson, and proposed memories."""

from dataclasses import replace
from functools import partial

from memcli.disk import clone_state
from memcli.failures.past import Past, Repeat
from memcli.failures.signatures import signature
from memcli.operations.take_back import way_back, way_out
from memcli.operations.write import accept_proposal
from memcli.search import recall_log
from memcli.store.workspace import Workspace
from memcli.upkeep import proposals
from memcli.upkeep.proposals import Proposal
from memcli.web import dashboard_cache
from memcli.web.review.decision import Choice, Decision, Undo

_MOST_FAILURES = 20


def decisions(workspace: Workspace) -> list[Decision]:
    if not workspace.found_root:
        return []
    waiting = proposals.waiting(workspace)
    proposed = {signature(symptom) for one in waiting for symptom in one.symptoms}
    failures = (
        one
        for one in recall_log.without_a_lesson(workspace, _MOST_FAILURES + len(proposed))
        if signature(one.symptom) not in proposed and not proposals.is_settled(workspace, [one.symptom])
    )
    return [
        *(_failure(workspace, one) for one in failures),
        *(_proposal(workspace, one) for one in waiting),
    ]


def _failure(workspace: Workspace, repeat: Repeat) -> Decision:
    opened = partial(clone_state.opened, workspace.repo.folder.state, must_keep=True)

    def undo() -> None:
        with opened() as db:
            Past(db).drop_noise(repeat.signature)

    def call_it_noise(_: str) -> Undo:
        with opened() as db:
            Past(db).add_noise([repeat.signature])
        return undo

    return Decision(
        "failure",
        repeat.signature,
        lambda _: {"symptoms": [repeat.symptom], "last": repeat.last},
        lambda: [Choice("It is noise", "This clone now takes that line for noise.", call_it_noise)],
        repeat.conversations,
    )


def _proposal(workspace: Workspace, proposal: Proposal) -> Decision:
    def reject(_: str) -> Undo:
        proposals.settle(workspace, proposal)
        return partial(proposals.reopen, workspace, proposal)

    accept, own = partial(_accept, workspace, proposal), proposal.private
    choices = [Choice("Accept", "Stored.", partial(accept, False), takes_text=True)]
    if own:
        choices = [
            Choice("Keep for me", "Stored for you alone.", partial(accept, True), takes_text=True),
            Choice("Share with the team", "Stored for the team.", partial(accept, False), takes_text=True),
        ]
    return Decision(
        "proposal",
        (proposal.id, proposal.text, own),
        lambda _: {name: getattr(proposal, name) for name in ("text", "symptoms", "origin", "command")},
        lambda: [*choices, Choice("Reject", "Rejected.", reject)],
        proposal.conversations,
    )


def _accept(workspace: Workspace, proposal: Proposal, is_private: bool, text: str) -> Undo:
    known = dashboard_cache.current(workspace).live
    worded = proposal if text == proposal.text else proposal.with_cure(text.strip())
    written = accept_proposal(workspace, replace(worded, private=is_private))
    proposals.settle(workspace, proposal)  # other words may have given it another id
    if written.outcome == "created":
        take_back = way_out(workspace, written.record.id)
    else:  # it went into a memory that said the same
        take_back = way_back(workspace, [entry for entry in known if entry.record.id == written.record.id])

    def undo() -> None:
        take_back()
        proposals.reopen(workspace, proposal)

    return undo
