"""Whether a command is another try at an earlier one, and what was changed."""

import re
from typing import Literal

from memcli.failures.commands import Step, steps_of, task_of, working_steps

# environment: a variable is set. manner: the same things are worked on in another way.
# subject: other things are, as when a path was mistyped or other tests are chosen. "": nothing that matters.
Change = Literal["environment", "manner", "subject", ""]
_ONLY_SHOWS = r"-(?:v+|q+|-verbose|-quiet|-silent|-no-color)"
_CHOOSES_TESTS = r"-(?:[ktg]|-?run|-grep|-filter|-testNamePattern)(?:=.*)?"


def repeated_steps(failed: str, later: str) -> list[bool]:
    """For each step of the failed command, whether it is run again, whatever its options and whatever starts it."""
    tasks = [names for step in working_steps(later) for names in _names(step)]
    return [
        any(_is_same(names, other) for names in _names(step) for other in tasks)
        for step in working_steps(failed)
    ]


def is_like(failed: str, later: str) -> bool:
    """The same program on the same file or address. `pytest b.py` is no second try at `pytest a.py`."""
    after = steps_of(later)
    shares_a_program = {step.task[0] for step in working_steps(failed)} & {step.task[0] for step in after}
    things = _things(working_steps(failed))
    return bool(working_steps(later) and shares_a_program and things) and things <= _things(after)


def change(failed: str, later: str) -> Change:
    """Leaves out how the output is filtered, and the steps of a chain that were not run again."""
    before, after = ([step for step in steps_of(one) if not step.is_piped_into] for one in (failed, later))
    old, new = ({word for step in steps for word in _words(step)} for steps in (before, after))
    if any(re.match(r"[A-Z_][A-Z_\d]*=", word) for word in new - old):
        return "environment"
    # An argument with spaces is a script, a query or a message, so to change it is to edit the work.
    texts = {
        word for step in steps_of(failed) if step.task[0] != "echo" for word in step.words if " " in word
    }
    if texts - {word for step in steps_of(later) for word in step.words}:
        return "subject"
    if any(re.fullmatch(_CHOOSES_TESTS, word) for word in new - old):
        return "subject"
    known = [_words(step) for step in before]
    changed = [step for step in after if _words(step) not in known and step.task[0] != "echo"]
    if not changed:
        is_requoted = old == new and len(re.findall("['\"]", failed)) < len(re.findall("['\"]", later))
        return "manner" if is_requoted else ""
    programs, all_new = {step.task[0] for step in changed}, {w for step in steps_of(later) for w in step.task}
    operands = {
        word for step in before if step.task[0] in programs for word in step.task[2:] if word[:1] != "-"
    }
    is_same_subject = operands <= all_new and _things(working_steps(failed)) <= _things(steps_of(later))
    return "manner" if is_same_subject else "subject"


def _words(step: Step) -> list[str]:
    return [word for word in step.words if not re.fullmatch(_ONLY_SHOWS, word)]


def _names(step: Step) -> list[list[str]]:
    """Its words without options; and also without what may be the options' values."""
    pairs = [pair for pair in zip(["", *step.task], step.task, strict=False) if pair[1][:1] != "-"]
    return [[word for _, word in pairs], [word for before, word in pairs if before[:1] != "-"]]


def _is_same(one: list[str], other: list[str]) -> bool:
    """One may have a wrapper in front."""
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) > 1 and task_of(long[1:]) == short)


def _things(steps: list[Step]) -> set[str]:
    return {
        word for step in steps for word in step.task[1:] if word[:1] != "-" and re.search(r"[./]\w", word)
    }
