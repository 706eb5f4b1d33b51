"""How the lower layers tell a front end about progress and warnings, and quote users' text safely."""

import re
from collections.abc import Collection, Iterable
from typing import TypeVar

from memcli.errors import Problem

Item = TypeVar("Item")
# Everything that a terminal would act on rather than show, and the marks that reorder text.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    return CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def as_text(text: str) -> str:
    """For an agent's context. Clients mark their own words with tags, so a memory may not open or close one."""
    closed = set(re.findall(r"</([A-Za-z][\w:-]*)", text))
    marks = {name for name in closed if not name.isalnum() or f"<{name}" not in text}

    def escaped(tag: re.Match[str]) -> str:
        return f"&lt;{tag[0][1:]}" if tag[1] in marks or tag[1].lower().startswith("system") else tag[0]

    return re.sub(r"</?([A-Za-z][\w:-]*)", escaped, text)


class Reporter:
    """The default for library use: warnings go to the `memcli` logger, and progress is not shown."""

    def warn(self, problem: Problem) -> None:
        import logging

        logging.getLogger("memcli").warning("%s", visible(str(problem)))

    def track(self, items: Collection[Item], label: str) -> Iterable[Item]:
        return items


def symptom_lines(symptoms: Iterable[str]) -> list[str]:
    return [f"Symptom: {' '.join(symptom.split())}" for symptom in symptoms]


def excerpt(text: str, length: int = 70) -> str:
    line = " ".join(text[: length * 20].split())
    return line if len(line) <= length else line[: length - 1] + "…"
