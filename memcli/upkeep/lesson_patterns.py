"""Finding durable statements in text, logs and commit messages. When in doubt, none."""

import re
from typing import NamedTuple

KINDS = ("lesson", "fact", "decision", "failure")
LONGEST = 400
_LABELLED = re.compile(r"(?:[-*] )?\**(lesson|decision|fact|gotcha|remember)(?: learned)?\**:\** +(.+)", re.I)
_DECIDED = re.compile(r"\bwe(?: have|'ve)? (?:decided|agreed|chose|settled on)\b", re.I)
_DURABLE = re.compile(
    r"^(?:always|never(?! mind)|from now on|remember (?:that|to))\b|\bmust (?:always|never|not|run|be (?:run|set))\b"
    r"|\b(?:fails?|breaks?|hangs?) (?:unless|without)\b|\bonly works? (?:if|when|with|on)\b|\broot cause (?:is|was)\b",
    re.I,
)
# Guesses, talk about the moment, and sentences that mean nothing without those around them.
_PASSING = re.compile(
    r"\b(?:I|me|maybe|might|perhaps|probably|for now|today|this time|let's|thanks|seen)\b"
    r"|^(?:it|this|that|these|those|they)\b|\b(?:it|this|that)\W?$|[?:]$",
    re.I,
)
_FOR_THIS_CHAT = re.compile(
    r"\b(?:this|our|the current) (?:chat|conversation|session|thread|task|turn|discussion)\b"
    r"|\byour (?:answers?|repl(?:y|ies)|responses?)\b"
    r"|\b(?:always|never) (?:answer|reply|respond) (?:in|to me|briefly)\b",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
_ESCAPE = re.compile(r"\x1b\[[\d;:?]*[A-Za-z]|\x1b\(B|[\0-\x08\x0e-\x1b\x7f]")
_LOG_PREFIX = re.compile(r"^(?:[^\t]*\t[^\t]*\t)?\d{4}-\d\d-\d\dT[\d:.]+Z ")
_COMMAND = re.compile(r"(?:##\[group\]Run|\$) (.{1,120})$")
# Causes that lie in the set-up and so come back. A failed assertion belongs to one commit.
_CAUSE = re.compile(
    r"No module named|Cannot find module|command not found|connection refused|ECONNREFUSED|No space left"
    r"|out of memory|permission denied|\b(?-i:[A-Z_]{4,60}) (?:is not set|must be set)|requires (?:Python|Node)",
    re.I,
)
_FAILED = re.compile(
    r"exit (?:code|status) [1-9]|##\[error\]|Job failed|\*\*\* .{0,200}Error \d|\b[1-9]\d* failed"
)


class Lesson(NamedTuple):
    text: str
    kind: str


def from_text(text: str) -> list[Lesson]:
    found = []
    for line in _paragraphs(_ESCAPE.sub("", text)):
        if labelled := _LABELLED.fullmatch(line):
            kind = labelled[1].lower()
            said = labelled[2].removesuffix("**") if labelled[2].count("**") == 1 else labelled[2]
            found.append(Lesson(said, kind if kind in KINDS else "lesson"))
            continue
        for sentence in _SENTENCE_END.split(line.removeprefix("- ").removeprefix("* ")):
            if len(sentence) <= LONGEST and len(sentence.split()) >= 5 and not _PASSING.search(sentence):
                if _DECIDED.search(sentence):
                    found.append(Lesson(sentence, "decision"))
                elif _DURABLE.search(sentence):
                    found.append(Lesson(sentence, "lesson"))
    return [lesson for lesson in found if is_statement(lesson.text)]


def is_for_one_chat(text: str) -> bool:
    """An order about the conversation in hand, or about how to talk to this one person."""
    return bool(_FOR_THIS_CHAT.search(text))


def is_statement(text: str) -> bool:
    return (
        len(text) <= LONGEST and len(text.split()) >= 3 and text.replace("\u200d", "").isprintable()
    )  # emoji hold that joiner


def from_trailers(trailers: str) -> list[Lesson]:
    pairs = (line.partition(":") for line in trailers.splitlines())
    return [Lesson(text.strip(), name.strip().lower()) for name, _, text in pairs if text.strip()]


def is_log(text: str) -> bool:
    return "##[group]" in text or "##[error]" in text or "ERROR: Job failed" in text


def from_log(log: str) -> list[Lesson]:
    """The first set-up error of the command that failed."""
    command, cause = "", ""
    for raw in log.splitlines():
        line = " ".join(_LOG_PREFIX.sub("", _ESCAPE.sub("", raw[:2000])).split())
        if started := _COMMAND.match(line):
            command, cause = started[1], ""
        elif not cause and len(line) <= LONGEST // 2 and _CAUSE.search(line):
            cause = line.removeprefix("##[error]").removeprefix("E ")
        if cause and _FAILED.search(line):
            return [Lesson(f"{f'`{command}`' if command else 'The job'} failed with: {cause}", "failure")]
    return []


def _paragraphs(text: str) -> list[str]:
    """Prose outside code fences, with wrapped lines joined."""
    blocks: list[list[str]] = [[]]
    for line in map(str.strip, "\n\n".join(text.split("```")[::2]).splitlines()):
        if not line or line.startswith(("#", ">", "|")):
            blocks.append([])
        elif line.startswith(("- ", "* ")) or _LABELLED.match(line) or _starts_anew(blocks[-1], line):
            blocks.append([line])
        else:
            blocks[-1].append(line)
    return [" ".join(" ".join(block).split()) for block in blocks if block]


def _starts_anew(block: list[str], line: str) -> bool:
    """A line that was wrapped is long, and stops in the middle of a sentence."""
    return bool(block) and line[0].isupper() and (len(block[-1]) < 60 or block[-1][-1] in ".!?")
