"""A command's output as lines, without what terminals, jobs and task runners put around them."""

import re
from functools import lru_cache

LONGEST_LINE = 1000
_DECORATION = r"\x1b[\[(][\d;:?]*[A-Za-z]|\x1b\][^\a\x1b]*(?:\a|\x1b\\)|[\0-\x08\x0e-\x1f\x7f\ufeff]"
_PREFIXES = (
    r"(?:[^\t]*\t[^\t]*\t)?\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:[\d:.,+]+Z?\]?"  # a date, after a job and its step
    r"|\[?\d\d:\d\d:\d\d[\d.]*\]?(?= )|#\d+ [\d.]+ "  # a clock, or a container build's
    r"|##\[error\]|E(?=   |  ?[A-Z])"
    r"|\[(?!(?i:err|fatal|fail|warn))[\w@/:. -]{1,60}\](?= )"  # [lint:go]
    r"|[@a-z][\w@/.-]{0,60}:[a-z][a-z:-]{0,30}:(?= )"  # web:build:
    r"|[\w.-]{1,40}/[\w./-]{1,60} [a-z][\w:-]{0,30}:(?= )"  # apps/web build:
    r"|[a-z][\w-]{0,40}-\d+ +\|"  # db-1  |
    r"|(?:FAILED|ERROR) \S+\.\w+(?:::\S+)? -(?= .*[^.]$)"  # a test's name, before a reason that is not cut short
    r"|\[ERROR\](?= \S+:\[?\d)"  # before a place in a file
)
PANIC = r"thread '.{1,200}?' (?:\(\d+\) )?panicked at \S+:"
_BARE_LABEL = rf"(?m)^([ \t]*(?:\w{{1,40}}:|{PANIC}))[ \t\r]*\n\s{{0,40}}"
_PLACE_BELOW = r"(?m)^((?:error\[)?[A-Z]{1,5}\d{3,4}\b[^\r\n]*)\r?\n *--> (\S+)"
_PASSED = r"^(?:[✓✔√]|ok |\(pass\)|(?:--- )?PASS\b|=== RUN)|\b(?:PASSED|XFAIL|SKIPPED)\b|\.\.\. ?ok$"


def plain(output: str) -> str:
    """Without colours."""
    return output if output.replace("\n", "").isprintable() else re.sub(_DECORATION, "", output)


def distinct(text: str) -> list[str]:
    """Each line once. A message that is spread over two lines becomes one."""
    text = re.sub(_BARE_LABEL, r"\1 ", text)
    if "--> " in text:
        text = re.sub(_PLACE_BELOW, r"\2: \1", text)
    return list(dict.fromkeys(text.splitlines()))


def bare(line: str) -> str:
    """What the program itself said."""
    return _bare(line[:LONGEST_LINE])


@lru_cache(maxsize=4096)
def _bare(line: str) -> str:
    return " ".join(re.sub(rf"^(?:\s*(?:{_PREFIXES})){{1,4}}", "", line).split())


def is_of_a_passing_test(line: str) -> bool:
    """Its name may quote any error."""
    return bool(re.search(_PASSED, line))
