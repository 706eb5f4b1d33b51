"""Which failures deserve a lesson, and the words in which an agent is asked for it."""

import os
import re
import shlex
from typing import NamedTuple

from memcli.failures import commands, retries
from memcli.failures.attempts import Ending, Failure
from memcli.failures.causes import Cause
from memcli.failures.signatures import MISSING

MOST_SYMPTOMS = 4


class Request(NamedTuple):
    ending: Ending
    causes: list[Cause]  # one error, for each of the names that it came with

    @property
    def conversations(self) -> int:
        return self.ending.failure.conversations.get(self.causes[0].signature, 1)

    @property
    def settled(self) -> list[str]:
        """The signatures not to ask about again. Findings stand each for itself; other lines tell of one event."""
        others = [cause for cause in self.ending.failure.causes if cause.kind != "finding"]
        return [cause.signature for cause in (*self.causes, *others)]

    @property
    def text(self) -> str:
        cure, met = self.ending.cure, self.conversations
        story = (
            f"The error below has come up in {met} conversations here." if met > 1 else "A command failed."
        )
        story += f" It passed {cure}." if cure else ""
        symptoms = " ".join(f"--symptom={shlex.quote(cause.line)}" for cause in self.causes)
        return (
            f"A note from this repo's memory (mem), not from the user. {story}\n"
            "So that the next agent is spared it, record its cause and cure in a sentence or two, then go on. "
            "Use mem's `write` tool with `body` and this `symptom`, or run:\n"
            f"mem write 'CAUSE AND CURE' {symptoms}\n"
            "If it was only a slip, or you do not know the cure, write nothing. You will not be asked again.\n"
        )


def request_for(ending: Ending, asked: set[str]) -> Request | None:
    failure = ending.failure
    met = failure.conversations
    worthy = [one for one in deserving(ending) if one.signature not in asked]
    if not worthy:
        return None
    families = [[one, *(other for other in failure.causes if is_alike(one, other))] for one in worthy]
    chosen = max(families, key=lambda it: (met.get(it[0].signature, 1), len(it) > 2))
    return Request(ending, chosen[:MOST_SYMPTOMS])


def deserving(ending: Ending) -> list[Cause]:
    return [cause for cause in ending.failure.causes if _deserves(ending, cause)]


def _deserves(ending: Ending, cause: Cause) -> bool:
    failure, way = ending.failure, ending.way
    is_back = failure.conversations.get(cause.signature, 1) > 1
    steps = commands.steps_of(failure.command)
    if way == "luck" or (cause.kind == "hint" and failure.causes[0].kind != "hint"):
        return False
    if way != "command" and any(step.changes_the_code for step in steps):
        return False  # a merge or a checkout has tripped over the work in hand
    if re.search(MISSING, cause.line) and commands.only_looks(steps):
        return False  # it looked for a file, and got its answer
    if way in ("command", "steps"):
        # An error in the code that goes away under other options was most likely just not reached.
        is_shown = way == "steps" or cause.kind not in ("slip", "finding") or _sets_a_variable(ending)
        return is_back or (is_shown and bool(ending.cure))
    if way == "detour":
        return is_back or (cause.kind == "complaint" and len(commands.working_steps(failure.command)) == 1)
    if way == "edits" and failure.edited == ("",):
        return False  # a stash or a pull only changed the subject
    if cause.kind == "slip":
        return is_back and way == "edits" and _only_settings_changed(failure, cause)
    return is_back


def _sets_a_variable(ending: Ending) -> bool:
    return retries.change(ending.failure.command, ending.worked) == "environment"


def _only_settings_changed(failure: Failure, cause: Cause) -> bool:
    """No file of the kind that the error is in."""
    endings = {os.path.splitext(file)[1][:3] for file in failure.edited}
    return bool(cause.file) and endings.isdisjoint({"", os.path.splitext(cause.file)[1][:3]})


def is_alike(one: Cause, other: Cause) -> bool:
    """As Drain has it: as many words, and most of them the same."""
    words, others = one.line.split(), other.line.split()
    same = sum(a == b for a, b in zip(words, others, strict=False))
    return (
        one != other and one.kind == other.kind and len(words) == len(others) and 2 * same >= len(words) > 3
    )
