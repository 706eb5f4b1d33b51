"""The places where teams and their agents keep lessons, and which files there hold some."""

import re
from typing import NamedTuple


class Place(NamedTuple):
    path: str  # from the repo's root, in lower case: Jules writes both `.jules` and `.Jules`
    files: str  # a pattern for the rest of a file's path
    origin: str


PLACES = (
    Place("docs/solutions", r"/.+\.md", "solutions"),
    Place(".learnings", r"/[^/]+\.md", "learnings"),
    Place(".jules", r"/[^/]+\.md", "jules"),
    Place("tasks/lessons.md", "", "lessons-md"),
    Place(".agents/skills", r"/.+/skill\.md", "skill"),
    Place(".claude/skills", r"/.+/skill\.md", "skill"),
)
# These tell a reader or an agent about the folder that they are in.
_NOT_LESSONS = ("readme.md", "index.md", "template.md", "_template.md", "agents.md", "claude.md", "gemini.md")


def place_of(path: str) -> Place | None:
    """The place that a lesson file is in, by its path from the repo's root."""
    path = path.lower()
    if path.rpartition("/")[2] in _NOT_LESSONS:
        return None
    for place in PLACES:
        if path.startswith(place.path) and re.fullmatch(place.files, path[len(place.path) :]):
            return place
    return None


def is_lesson_file(path: str) -> bool:
    return place_of(path) is not None
