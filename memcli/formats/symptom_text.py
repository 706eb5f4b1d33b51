"""A lesson's symptoms as Markdown, for files that have no field for them."""

import re

from memcli.formats import markdown
from memcli.record.model import Record


def unstated(record: Record, text: str) -> list[str]:
    """The record's symptoms that the text does not quote, each on one line."""
    symptoms = [markdown.one_line(symptom) for symptom in record.symptoms]
    said = markdown.one_line(text) if symptoms else ""
    return [symptom for symptom in symptoms if symptom not in said]


def paragraphs(record: Record, text: str) -> list[str]:
    """In a code span, an error can be no markup, marker or import."""
    return [f"Symptom: {_code_span(symptom)}" for symptom in unstated(record, text)]


def with_symptoms(text: str, record: Record) -> str:
    """The record's text, with a paragraph below it for each symptom."""
    if not (added := paragraphs(record, text)):
        return text
    above = markdown.closed(text).rstrip("\n")
    return "\n\n".join(filter(None, [above, *added])) + ("\n" if text.endswith("\n") else "")


def _code_span(text: str) -> str:
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
