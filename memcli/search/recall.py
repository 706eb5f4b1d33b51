"""The lessons that apply to a prompt or to a command's output, or none."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memcli.failures import log_lines, symptoms
from memcli.failures.causes import Cause, Report
from memcli.failures.outcome import Noise, outcome_of
from memcli.failures.signatures import signature
from memcli.record.secrets.scan import masked
from memcli.search import by_symptom
from memcli.search.notes import Lesson, lesson_of
from memcli.store.decay import Health
from memcli.store.index import analysis
from memcli.store.workspace import Entry, Workspace

MOST_LESSONS = 3
_MOST_ERRORS = 6
_LINES_OF_A_MESSAGE, _LONGEST_MESSAGE = 3, 4000
_STOP_WORDS_OF_PROSE = 0.3
IsKnown = Callable[[Lesson], bool]  # whether the reader has it already


class Recalled(NamedTuple):
    lessons: list[Lesson]
    causes: list[Cause]  # none, unless it was a failure
    has_a_lesson: bool  # whether a symptom matched, even of a lesson that the reader has


def recall(workspace: Workspace, text: str, is_known: IsKnown = lambda _: False) -> Recalled:
    """For a text that may be a question, an error or a whole log."""
    text = log_lines.plain(text).strip()
    is_brief = len(text) <= _LONGEST_MESSAGE and text.count("\n") < _LINES_OF_A_MESSAGE
    outcome = outcome_of("", None, text)
    whole = [text[:_LONGEST_MESSAGE]] if is_brief or _is_prose(text) else []
    if re.fullmatch(r"(?:[A-Za-z][a-z]*[.!]*)?", text):  # "yes", "continue"
        whole = []
    elif not (whole or outcome.has_failed) and Report(text).says_passed:
        return Recalled([], [], False)
    causes = outcome.causes if outcome.has_failed else []
    questions = whole if "\n" not in text else whole + _errors(causes)
    return _recalled(workspace, text, causes, questions, is_known, is_a_failure=outcome.has_failed)


def for_a_failure(
    workspace: Workspace,
    output: str,
    causes: list[Cause],
    places: Sequence[str],
    noise: Noise,
    is_known: IsKnown,
) -> Recalled:
    """`places` are the files and folders that the command names, from the repo's root."""
    return _recalled(workspace, output, causes, _errors(causes), is_known, places, noise, is_a_failure=True)


def has_a_lesson(workspace: Workspace, error: str) -> bool:
    """Check for a symptom's match without counting it as a recall."""
    return bool(by_symptom.matches(workspace, error))


def _recalled(
    workspace: Workspace,
    text: str,
    causes: list[Cause],
    questions: list[str],
    is_known: IsKnown,
    places: Sequence[str] = (),
    noise: Noise = lambda _: (),
    *,
    is_a_failure: bool,
) -> Recalled:
    workspace.refresh(warn=False)
    here = workspace.start.relative_to(workspace.root).as_posix() if workspace.found_root else "."
    places = [
        *places,
        here,
        *(one.file if here == "." else f"{here}/{one.file}" for one in causes if one.file),
    ]
    matched = by_symptom.matches(workspace, text, [place for place in places if place != "."])
    if any(cause.kind != "hint" for cause in causes):  # then what passing runs print too is not the trouble
        matched = [one for one in matched if not noise([signature(one.sighting.line)])]
    health, lessons = Health(workspace), dict[tuple[Entry, int], Lesson]()
    for entry, symptom, sighting in matched:
        why = {"by": "symptom", "symptom": symptom, "line": symptoms.as_symptom(masked(sighting.line))}
        lessons[entry, 0] = lesson_of(
            entry, health, why, terms=set(map(analysis.term, analysis.words(symptom)))
        )
    if questions := [one for one in questions if not any(one in match.sighting.line for match in matched)]:
        from memcli.search import by_words

        for found, terms, shared in by_words.matches(
            workspace, questions, _has_none if is_a_failure else bool
        ):
            if not any(found.entry.record.id == match.entry.record.id for match in matched):
                lesson = lesson_of(found.entry, health, {"by": "words", "words": shared}, found.rule, terms)
                lessons.setdefault((found.entry, found.candidate.rule_number), lesson)
    chosen = [(entry, lesson) for (entry, _), lesson in lessons.items() if not is_known(lesson)][
        :MOST_LESSONS
    ]
    if chosen:
        workspace.note("search", list(dict.fromkeys(entry for entry, _ in chosen)))
    return Recalled([lesson for _, lesson in chosen], causes, bool(matched))


def _errors(causes: list[Cause]) -> list[str]:
    named = [cause for cause in causes if cause.kind != "hint"]
    return [cause.line for cause in named or causes][:_MOST_ERRORS]


def _has_none(entry: Entry) -> bool:
    """A lesson that says which errors are its own comes for no other. In a lesson file, symptoms are mostly prose."""
    return entry.in_place or all(map(symptoms.is_too_general, entry.record.symptoms))


def _is_prose(text: str) -> bool:
    words = text[:_LONGEST_MESSAGE].lower().split()
    stop = analysis.stop_words(analysis.language_of(words))
    return sum(word in stop for word in words) >= _STOP_WORDS_OF_PROSE * len(words)
