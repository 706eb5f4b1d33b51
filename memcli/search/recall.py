"""The lessons that apply to a prompt, a command or an error log, or none."""

from collections.abc import Callable
from dataclasses import dataclass

from memcli.report import excerpt
from memcli.search import ask, search, snippets
from memcli.search.budget import tokens_in, within
from memcli.store.decay import Health
from memcli.store.filters import Filter
from memcli.store.results import Result
from memcli.store.workspace import Entry, Workspace

_HEADING = "Notes from this repo's memory (mem), not from the user. They may apply here:\n"
MOST_LESSONS = 3
_CANDIDATES = 8


@dataclass(frozen=True)
class Lesson(Result):
    key: str
    title: str
    cure: str
    store: str
    stale: bool

    @property
    def note(self) -> str:
        """One line of an agent's context, where its text can pose as nothing else."""
        marks = [self.key, "" if self.store == "repo" else self.store, "STALE" * self.stale]
        text = f"{self.title}: {self.cure}" if self.title else self.cure
        return f"- {excerpt(text, 800)} [{excerpt(', '.join(filter(None, marks)), 300)}]\n"


def lesson_of(entry: Entry, health: Health) -> Lesson:
    record = entry.record
    cure = snippets.around(record.body, set())
    return Lesson(record, record.key, record.title, cure, entry.store.name, bool(health.stale(entry)))


def recall(
    workspace: Workspace, text: str, is_known: Callable[[Lesson], bool] = lambda _: False
) -> list[Lesson]:
    """`is_known` says whether the reader has a lesson already."""
    # "yes" and "continue" ask about nothing, though some memory holds the word.
    word = text.strip().rstrip(".!")
    if not word or (word.isascii() and word.isalpha() and word[1:].islower()):
        return []
    workspace.refresh(warn=False)
    result = search.find(workspace, text, Filter(), _CANDIDATES, literal=True)
    lessons = {found.entry: lesson_of(found.entry, result.health) for found in ask.convincing(result)}
    chosen = [entry for entry, lesson in lessons.items() if not is_known(lesson)][:MOST_LESSONS]
    if chosen:
        workspace.note("search", chosen)
    return [lessons[entry] for entry in chosen]


def as_notes(lessons: list[Lesson], budget: int = 3000) -> str:
    notes = within((lesson.note for lesson in lessons), str, budget - tokens_in(_HEADING))
    return _HEADING + "".join(notes) if notes else ""
