"""Whether a command failed, and why."""

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from memcli.failures import commands, verdicts
from memcli.failures.causes import Cause, Report

# Gives those of the signatures that passing runs print too.
Noise = Callable[[Collection[str]], Collection[str]]


class Outcome(NamedTuple):
    state: Literal["failed", "passed"]
    causes: list[Cause]  # of a run that passed, they are noise

    @property
    def has_failed(self) -> bool:
        return self.state == "failed"


def outcome_of(command: str, exit_code: int | None, output: str, noise: Noise = lambda _: ()) -> Outcome:
    """The exit code decides. Where it is unknown or hidden, the output does."""
    steps = commands.steps_of(command)
    is_hidden = exit_code != 0 or commands.hides_exit_codes(steps)
    only_looks = bool(steps) and commands.only_looks(steps)
    if only_looks and not is_hidden:
        return Outcome("passed", [])
    report = Report(output, commands.programs(steps))
    if exit_code and not commands.answers_no(steps, exit_code):
        return Outcome("failed", _without(noise, report.causes()) or _without(noise, report.last_words()))
    if report.is_calm:
        return Outcome("passed", [])
    causes = report.causes()
    complaints = [cause for cause in causes if cause.kind == "complaint"]
    if only_looks:
        found = _without(noise, complaints)
        return Outcome("failed" if found else "passed", found)
    # A wrapper may swallow the exit code, but it does not change the last word.
    if report.says_failed if is_hidden else any(map(verdicts.says_failed, report.ending(2))):
        return Outcome("failed", _without(noise, causes or report.last_troubles()))
    # Of several programs, the last may pass after one that did not.
    is_doubted = any(cause.kind in ("complaint", "finding") for cause in causes)
    if not is_hidden or (report.says_passed and not is_doubted):
        return Outcome("passed", [cause for cause in causes if cause not in complaints])
    found = _without(noise, causes)
    is_sure = any(cause.kind in ("complaint", "error") or cause.file for cause in found)
    # A program that cannot start its work says so at once, and stops.
    is_sure = is_sure or (bool(found) and report.is_a_refusal)
    return Outcome("failed", found) if is_sure else Outcome("passed", [])


def _without(noise: Noise, causes: list[Cause]) -> list[Cause]:
    known = noise([cause.signature for cause in causes]) if causes else ()
    return [cause for cause in causes if cause.signature not in known]
