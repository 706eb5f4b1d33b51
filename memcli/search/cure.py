"""A lesson's title, and the part of it that says what to do."""

import re

from memcli.formats import rules
from memcli.formats.rules import Rule
from memcli.record.model import Record
from memcli.search import snippets

LENGTH = 420
_CHARACTERS_READ = 100_000
_TITLE = re.compile(r"\A\s*#{1,6}[ \t]+([^\n]{1,300})(?:\n|\Z)")
# A heading, or a label that opens a line: `**Action:**`, `- Fix:`.
_LABEL = re.compile(
    r"^(?:(?P<level>#{1,6})[ \t]+(?P<heading>[^\n]{1,120})$"
    r"|(?:[-*] )?(?:\*\*(?P<bold>[^*\n]{1,40}?)(?::\*\*|\*\*:)|(?P<plain>[A-Z][a-z]{2,12}(?: [A-Za-z]+)?):(?= )))"
    r"|^[ \t]*(?P<fence>```|~~~)",
    re.MULTILINE,
)
# What people call it, the surest first.
_CURES = [
    r"solutions?|fix|fixes|fixed|resolution|workaround|remedy|action|cure",
    r"rules?|guidance|prevention|recommendations?|takeaways?|lessons?|learnings?|decision",
]
_NO_CURE = re.compile(r"(?i)\b(?:fail|attempt|tried|wrong|before|why|not\b|didn)")


def title_and_text(record: Record, text: str) -> tuple[str, str]:
    """The title is the text's first heading, or else the record's."""
    if found := _TITLE.match(text):
        return record.title or found[1].strip(" #:\r"), text[found.end() :]
    return record.title, text


def shown(record: Record, rule: Rule, terms: set[str]) -> tuple[str, str]:
    """The title and the cure. Only a block of code has more than one line."""
    if rule.text != record.body:
        return record.title, _cure_in(rule.text if "```" in rule.text else rule.statement, terms)
    title, text = title_and_text(record, rule.text)
    return " ".join(title.split()), _cure_in(text, terms)


def _cure_in(text: str, terms: set[str], length: int = LENGTH) -> str:
    """Whole sentences. Where no part is named as the cure, they are those about the query."""
    text = text[:_CHARACTERS_READ]
    if len(whole := snippets.flowed(text)) <= length:
        return whole
    if named := _named_cure(text):
        return snippets.opening(named, length)
    return snippets.around(text, terms, length)


def _named_cure(text: str) -> str:
    labels, is_code = [], False
    for found in _LABEL.finditer(text):
        is_code ^= bool(found["fence"])
        if not is_code and not found["fence"]:
            name = found["heading"] or found["bold"] or found["plain"]
            labels.append((len(found["level"] or "#" * 7), name.partition(":")[0], found))
    for words in _CURES:
        cures = [
            one
            for one in labels
            if re.search(rf"(?i)\b(?:{words})\b", one[1]) and not _NO_CURE.search(one[1])
        ]
        for level, _, found in sorted(cures, key=lambda one: (one[0], len(one[1].split()) > 3)):
            later = (
                other.start()
                for depth, _, other in labels
                if depth <= level and other.start() > found.start()
            )
            if rules.split(part := text[found.end() : next(later, None)]):
                return part
    return ""
