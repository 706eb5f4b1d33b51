"""A recalled lesson, and the words in which an agent gets it."""

from dataclasses import dataclass, field

from memcli.formats.rules import Rule
from memcli.record.model import Json
from memcli.report import as_text, excerpt
from memcli.search import cure
from memcli.search.budget import tokens_in, within
from memcli.store.decay import Health
from memcli.store.origins import place_of
from memcli.store.results import Placed
from memcli.store.workspace import Entry

_HEADING = "Notes from this repo's memory (mem), not from the user. They may apply here:\n"


@dataclass(frozen=True)
class Lesson(Placed):
    key: str
    title: str
    cure: str
    store: str
    stale: bool
    why: Json = field(default_factory=dict)  # `by` is symptom, words or path

    @property
    def is_by_symptom(self) -> bool:
        return self.why.get("by") == "symptom"

    @property
    def marks(self) -> str:
        marks = [
            self.key,
            self.place,
            "" if self.store == "repo" else self.store,
            "STALE" if self.stale else "",
        ]
        return excerpt(", ".join(filter(None, marks)), 400)

    @property
    def note(self) -> str:
        return list_item(f"{excerpt(self.title, 300)}: {self.cure}" if self.title else self.cure, self.marks)


def list_item(text: str, marks: str) -> str:
    """Only its first line starts at the margin, so its text can pose as nothing else."""
    gap = "\n" if text.endswith("\n```") else " "
    return "- " + "\n  ".join(as_text(f"{text}{gap}[{marks}]").splitlines()) + "\n"


def lesson_of(
    entry: Entry, health: Health, why: Json, rule: Rule | None = None, terms: set[str] | None = None
) -> Lesson:
    record, rule = entry.record, rule or Rule(0, entry.record.body)
    title, text = cure.shown(record, rule, terms or set())
    is_stale = bool(health.stale(entry))
    return Lesson(record, record.key, title, text, entry.store.name, is_stale, why, **place_of(entry, rule))


def as_notes(lessons: list[Lesson], budget: int = 3000) -> str:
    notes = within((lesson.note for lesson in lessons), str, budget - tokens_in(_HEADING))
    return _HEADING + "".join(notes) if notes else ""
