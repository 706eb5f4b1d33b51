"""The places where teams and their agents keep lessons, and which files there hold some."""

import re
from typing import Literal, NamedTuple

LESSONS = "lessons"  # the format's name, and the `mem.origin` of its records


class Place(NamedTuple):
    path: str  # from the repo's root
    files: str  # a pattern for the rest of a file's path
    holds: Literal["notes", "journals", "skills"]  # a note or a skill is one lesson, and a journal many


PLACES = (
    Place("docs/solutions", r"/.+\.md", "notes"),
    Place(".learnings", r"/[^/]+\.md", "journals"),
    Place(".jules", r"/[^/]+\.md", "journals"),
    Place(".Jules", r"/[^/]+\.md", "journals"),
    Place("tasks/lessons.md", "", "journals"),
    Place(".agents/skills", r"(/[^/]+){1,2}/SKILL\.md", "skills"),
    Place(".claude/skills", r"(/[^/]+){1,2}/SKILL\.md", "skills"),
)
USUAL_PLACES = [place.path for place in PLACES]
# These tell a reader or an agent about the folder that they are in.
_NOT_LESSONS = ("readme.md", "index.md", "template.md", "_template.md", "agents.md", "claude.md", "gemini.md")


def could_hold_lessons(name: str) -> bool:
    return name.endswith(".md") and name[0] != "." and name.lower() not in _NOT_LESSONS


def place_of(path: str) -> Place | None:
    """The usual place that a lesson file is in, by its path from the repo's root."""
    for place in PLACES:
        if path.startswith(place.path) and re.fullmatch(place.files, path[len(place.path) :]):
            return place if could_hold_lessons(path.rpartition("/")[2]) else None
    return None


def is_lesson_file(path: str) -> bool:
    return place_of(path) is not None


def is_within(path: str, places: list[str]) -> bool:
    return any(f"{path}/".startswith(f"{place.rstrip('/')}/") for place in places)
