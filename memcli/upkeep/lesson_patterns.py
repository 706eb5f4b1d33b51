"""Finding durable statements in text, logs and commit messages. When in doubt, none."""

import re
from typing import NamedTuple

from memcli.failures import commands, log_lines
from memcli.failures.causes import Report
from memcli.report import excerpt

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
_COMMAND = re.compile(r"(?:##\[group\]Run|\$) (.+)")


class Lesson(NamedTuple):
    text: str
    kind: str


def from_text(text: str) -> list[Lesson]:
    found = []
    for line in _paragraphs(log_lines.plain(text)):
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
    """The first failure whose cause can come back. A slip or a finding in the code belongs to one commit."""
    for command, output in _runs(log_lines.plain(log)):
        report = Report("\n".join(output), commands.programs(commands.steps_of(command)))
        causes = report.causes() if report.says_failed else []
        if causes and causes[0].kind not in ("slip", "finding"):
            failed = f"`{excerpt(command, 120)}`" if command else "The job"
            return [Lesson(f"{failed} failed with: {excerpt(causes[0].line, LONGEST // 2)}", "failure")]
    return []


def _runs(log: str) -> list[tuple[str, list[str]]]:
    """Each command that the log echoes, with the lines that follow it."""
    runs: list[tuple[str, list[str]]] = [("", [])]
    for line in log.splitlines():
        if ("$ " in line or "]Run " in line) and (started := _COMMAND.fullmatch(log_lines.bare(line))):
            runs.append((started[1], []))
        else:
            runs[-1][1].append(line)
    return runs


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
