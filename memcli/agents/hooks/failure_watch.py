"""The hooks' use of the failure model: judging each command, and asking for a lesson when that pays."""

from collections.abc import Collection
from pathlib import Path

from memcli.agents.events import Event
from memcli.agents.hooks.conversation import Conversation
from memcli.failures.attempts import Ending
from memcli.failures.outcome import Outcome, outcome_of

MOST_REQUESTS = 3  # in a conversation


def follow(root: Path, event: Event, conversation: Conversation) -> tuple[Outcome | None, list[Ending]]:
    """How the event's command ended, if it has one, and which earlier failures are over."""
    if event.kind == "prompt":
        endings = conversation.attempts.end_the_turn()
        return None, endings if conversation.asked < MOST_REQUESTS else []
    if not event.command:
        return None, []
    outcome = outcome_of(event.command, event.exit_code, event.output, lambda these: noise(root, these))
    if outcome.causes and not outcome.has_failed:
        from memcli.failures import past

        with past.of_clone(root) as seen:
            seen.add_noise([cause.signature for cause in outcome.causes])
    endings = conversation.attempts.ran(event.command, event.output, outcome, _masked)
    return outcome, endings if conversation.asked < MOST_REQUESTS else []


def noise(root: Path, signatures: Collection[str]) -> set[str]:
    from memcli.failures import past

    with past.of_clone(root) as seen:
        return seen.noise(signatures)


def _masked(command: str) -> str:
    from memcli.record.secrets.scan import masked

    return masked(command)
