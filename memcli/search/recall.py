"""The lessons that apply to a prompt, a command or an error log, or none."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from memcli.formats.rules import Rule
from memcli.record.model import Record
from memcli.report import excerpt
from memcli.search import cure, error_lines, relevance
from memcli.search.budget import tokens_in, within
from memcli.search.keywords import Keywords
from memcli.search.query import Query
from memcli.search.ranking import Ranking
from memcli.search.search import Entries, Found, best_of
from memcli.store.decay import Health
from memcli.store.index import analysis
from memcli.store.origins import place_of
from memcli.store.results import Placed
from memcli.store.workspace import Entry, Workspace

_HEADING = "Notes from this repo's memory (mem), not from the user. They may apply here:\n"
MOST_LESSONS = 3
_CANDIDATES = 8
_MOST_ERRORS = 6
_LINES_OF_A_MESSAGE, _LONGEST_MESSAGE = 3, 4000
_STOP_WORDS_OF_PROSE = 0.3
_SHORTEST_SYMPTOM = 8
# Where a file lies on this machine, and the place in it: no lesson shares those.
_INCIDENTAL = re.compile(r"(?<![\w.:/@-])(?:file://)?(?:/[\w.@-]+){2,}/|(?<=[a-z]):\d+:\d+")


@dataclass(frozen=True)
class Lesson(Placed):
    record: Record
    key: str
    title: str
    cure: str
    store: str
    stale: bool
    path: str | None = None
    line: int | None = None

    @property
    def marks(self) -> str:
        marks = [self.key, self.place, "" if self.store == "repo" else self.store, "STALE" * self.stale]
        return excerpt(", ".join(filter(None, marks)), 400)

    @property
    def note(self) -> str:
        """One line of an agent's context, where its text can pose as nothing else."""
        text = f"{self.title}: {self.cure}" if self.title else self.cure
        return f"- {excerpt(text, 800)} [{self.marks}]\n"


def lesson_of(
    entry: Entry, health: Health, rule: Rule | None = None, terms: set[str] | None = None
) -> Lesson:
    record, rule = entry.record, rule or Rule(0, entry.record.body)
    title, text = cure.shown(record, rule, terms or set())
    is_stale = bool(health.stale(entry))
    return Lesson(record, record.key, title, text, entry.store.name, is_stale, **place_of(entry, rule))


def recall(
    workspace: Workspace,
    text: str,
    is_known: Callable[[Lesson], bool] = lambda _: False,
    *,
    has_failed: bool = False,
) -> list[Lesson]:
    """`is_known` says whether the reader has a lesson already. With `has_failed`, the text is a failed run's."""
    text = error_lines.plain(text)
    questions, hints = _questions_in(text, has_failed)
    if not questions:
        return []
    workspace.refresh(warn=False)
    keywords, entries = Keywords([store.index for store in workspace.stores]), Entries(workspace)
    said = _flat(text)
    applying: list[tuple[float, Found, set[str]]] = []
    for question in questions + hints:
        # By words alone: a hook has no time to load a model.
        ranking = Ranking(keywords, None, Query(question, may_have_typos=False), entries.load)
        ranking.first_round(_CANDIDATES)
        found = best_of(ranking, entries, _CANDIDATES)
        terms = {term for word in ranking.words for term in word.terms}
        applying += [(float("inf"), one, terms) for one in found if _has_its_symptom(one.entry, said)]
        if question in questions:
            applying += [(odds, one, terms) for odds, one in relevance.applying(found, ranking, question)]
    health, lessons = Health(workspace), dict[tuple[str, int], tuple[Entry, Lesson]]()
    for _, one, terms in sorted(applying, key=lambda it: -it[0]):
        if (name := (one.entry.record.id, one.candidate.rule_number)) not in lessons:
            lessons[name] = one.entry, lesson_of(one.entry, health, one.rule, terms)
    chosen = [(entry, lesson) for entry, lesson in lessons.values() if not is_known(lesson)][:MOST_LESSONS]
    if chosen:
        workspace.note("search", list(dict.fromkeys(entry for entry, _ in chosen)))
    return [lesson for _, lesson in chosen]


def _questions_in(text: str, has_failed: bool) -> tuple[list[str], list[str]]:
    """A message is asked as it is. A log is asked for its errors, so a log without any asks nothing.

    The second list holds a log's lesser lines, which count only where a lesson has one as its symptom.
    """
    text = text.strip()
    if re.fullmatch(r"(?:[A-Za-z][a-z]*[.!]*)?", text):  # "yes", "continue"
        return [], []
    is_short = len(text) <= _LONGEST_MESSAGE
    named, lesser = list[str](), list[str]()
    if not (is_short and "\n" not in text) and (has_failed or error_lines.reports_failure(text)):
        named, lesser = error_lines.causes(text, _MOST_ERRORS)
    is_brief = is_short and text.count("\n") < _LINES_OF_A_MESSAGE
    whole = [text[:_LONGEST_MESSAGE]] if is_brief or (not has_failed and _is_prose(text)) else []
    return [_INCIDENTAL.sub("", question) for question in whole + (named or lesser)], lesser if named else []


def _is_prose(text: str) -> bool:
    words = text[:_LONGEST_MESSAGE].lower().split()
    stop = analysis.stop_words(analysis.language_of(words))
    return sum(word in stop for word in words) >= _STOP_WORDS_OF_PROSE * len(words)


def _has_its_symptom(entry: Entry, said: str) -> bool:
    symptoms = map(_flat, entry.record.strings("mem.symptoms"))
    return any(len(symptom) >= _SHORTEST_SYMPTOM and symptom in said for symptom in symptoms)


def _flat(text: str) -> str:
    return " ".join(text.replace("`", "").casefold().split())


def as_notes(lessons: list[Lesson], budget: int = 3000) -> str:
    notes = within((lesson.note for lesson in lessons), str, budget - tokens_in(_HEADING))
    return _HEADING + "".join(notes) if notes else ""
