"""Following one conversation's commands and edits, to see what got past each failure."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from memcli.failures import commands, retries
from memcli.failures.causes import Cause
from memcli.failures.outcome import Outcome

_MOST_OPEN = 10
_SOON = 3  # commands, within which one that is only like the failed one counts as a second try
_GIVEN_UP = 8  # commands, after which the agent has moved on
_MOST_STEPS = 3  # of a cure; among more, nobody can tell which one helped

# command: it ran another way. steps: it ran after other commands. edits: it ran after the code was changed.
# detour: a different command did its work. luck: it ran on a plain second try. left: the agent moved on.
Way = Literal["command", "steps", "edits", "detour", "luck", "left"]


class Failure(NamedTuple):
    command: str
    causes: list[Cause]
    conversations: dict[str, int]  # how many have met each signature
    steps: tuple[str, ...] = ()  # the commands since that may have helped
    edited: tuple[str, ...] = ()  # the files since; "" for one that a command changed
    age: int = 0  # in commands


class Ending(NamedTuple):
    failure: Failure
    way: Way
    worked: str = ""  # the command that got past it

    @property
    def cure(self) -> str:
        """What worked, as the end of "It passed ...". Empty unless commands did it."""
        steps = self.failure.steps if self.way in ("command", "steps") else ()
        parts = [f"as {as_code(self.worked)}"] if self.way in ("command", "detour") else []
        if steps and len(steps) <= _MOST_STEPS:
            parts.append("after " + " and ".join(map(as_code, steps)))
        return " ".join(parts)


class Attempts:
    def __init__(self, saved: Any = ()) -> None:
        """`saved` is an earlier `open`, after its way through JSON."""
        self.open = [
            Failure(command, [Cause(*one) for one in causes], met, tuple(steps), tuple(edited), age)
            for command, causes, met, steps, edited, age in saved
        ]

    def failed(self, failure: Failure) -> None:
        self.open = [*self.open[1 - _MOST_OPEN :], failure]

    def edited(self, file: str) -> None:
        self.open = [one._replace(edited=tuple({*one.edited, file})) for one in self.open]

    def ran(self, command: str, output: str, outcome: Outcome, mask: Callable[[str], str]) -> list[Ending]:
        """The failures that end with this command. One that it repeats is dropped, for `failed` to add anew."""
        again = {cause.signature for cause in outcome.causes} if outcome.has_failed else set()
        endings, earlier, self.open = [], self.open, []
        command = mask(command[: 5 * commands.LONGEST_COMMAND])[: commands.LONGEST_COMMAND] if earlier else ""
        for failure in earlier:
            if gone := _without(again, failure):
                failure = gone
            else:
                continue
            if way := _way_past(failure, command, outcome):
                endings.append(Ending(_but_for(output, failure), way, command))
            elif failure.age >= _GIVEN_UP:
                endings.append(Ending(failure, "left"))
            else:
                self.open.append(_after(failure, command, outcome))
        return endings

    def end_the_turn(self) -> list[Ending]:
        endings, self.open = [Ending(failure, "left") for failure in self.open], []
        return endings


def _without(again: set[str], failure: Failure) -> Failure | None:
    """Findings go one by one. Other lines tell of one event, which is back if any of them is."""
    if again.isdisjoint(cause.signature for cause in failure.causes):
        return failure
    gone = [cause for cause in failure.causes if cause.kind == "finding" and cause.signature not in again]
    return failure._replace(causes=gone) if gone and failure.edited else None


def _but_for(output: str, failure: Failure) -> Failure:
    """A line that the cured run prints too was not the cause."""
    from memcli.failures.symptoms import Output

    cured = Output(output)
    return failure._replace(causes=[one for one in failure.causes if not cured.sightings(one.line)])


def _way_past(failure: Failure, command: str, outcome: Outcome) -> Way | None:
    steps, repeated = commands.steps_of(command), retries.repeated_steps(failure.command, command)
    if any(step.changes_the_code for step in steps) or commands.picks_lines(steps):
        return None  # it shows nothing about the failure
    is_soon = failure.age < _SOON and not failure.edited
    if not any(repeated[1:] or repeated):  # a chain's first step most often only prepares
        is_work = not outcome.has_failed and commands.only_looks(steps) <= commands.only_looks(
            commands.steps_of(failure.command)
        )
        is_like = is_soon and is_work and retries.is_like(failure.command, command)
        return "detour" if is_like else None
    change = retries.change(failure.command, command)
    if outcome.has_failed:
        # A new error shows that the old one is gone only if the command itself was at fault.
        is_past = is_soon and all(repeated) and change in ("environment", "manner") and outcome.causes
        return "command" if is_past else None
    if failure.edited and change != "environment":
        return "edits"
    if change == "subject" or not repeated[-1]:
        return None
    return "command" if change else "steps" if failure.steps else "luck"


def _after(failure: Failure, command: str, outcome: Outcome) -> Failure:
    steps = commands.steps_of(command)
    if any(step.changes_the_code for step in steps):
        failure = failure._replace(edited=tuple({*failure.edited, ""}))
    elif not (outcome.has_failed or commands.only_looks(steps) or commands.picks_lines(steps)):
        failure = failure._replace(steps=(*failure.steps, command))
    return failure._replace(age=failure.age + 1)


def story(failed: str, symptom: str, cure: str) -> str:
    """A lesson's text, for want of anybody's own words."""
    return f"{as_code(failed)} failed with: {symptom.rstrip('.:')}. It passed {cure}."


def as_code(command: str) -> str:
    line = " ".join(command.replace("\\\n", " ").split())
    return f"`{line if len(line) <= 160 else line[:159] + '…'}`"
