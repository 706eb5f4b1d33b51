"""A command's output as lines, without what terminals, jobs and task runners put around them."""

import re

LONGEST_LINE = 1000
_DECORATION = r"\x1b\[[\d;:?]*[A-Za-z]|\x1b\][^\a\x1b]*(?:\a|\x1b\\)|[\0-\x08\x0e-\x1f\x7f\ufeff]"
_PREFIXES = (
    r"(?:[^\t]*\t[^\t]*\t)?\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:[\d:.,+]+Z?\]?"  # a date, after a job and its step
    r"|\[?\d\d:\d\d:\d\d[\d.]*\]?(?= )|#\d+ [\d.]+ "  # a clock, or a container build's
    r"|##\[error\]|E(?=   | [A-Z])"
    r"|\[(?!(?i:err|fatal|fail|warn))[\w@/:. -]{1,60}\](?= )"  # [lint:go]
    r"|[@a-z][\w@/.-]{0,60}:[a-z][a-z:-]{0,30}:(?= )"  # web:build:
    r"|[\w.-]{1,40}/[\w./-]{1,60} [a-z][\w:-]{0,30}:(?= )"  # apps/web build:
    r"|[a-z][\w-]{0,40}-\d+ +\|"  # db-1  |
)
_PASSED = r"^(?:[✓✔√]|ok |\(pass\)|(?:--- )?PASS\b|=== RUN)|\b(?:PASSED|XFAIL|SKIPPED)\b|\.\.\. ?ok$"


def plain(output: str) -> str:
    """Without colours."""
    return output if output.replace("\n", "").isprintable() else re.sub(_DECORATION, "", output)


def distinct(text: str) -> list[str]:
    """Each line once. A bare label, such as "Error:", takes the next line along."""
    return list(dict.fromkeys(re.sub(r"(?m)^([ \t]*\w{1,40}:)[ \t\r]*\n\s{0,40}", r"\1 ", text).splitlines()))


def bare(line: str) -> str:
    """What the program itself said."""
    return " ".join(re.sub(rf"^(?:\s*(?:{_PREFIXES})){{1,4}}", "", line[:LONGEST_LINE]).split())


def is_of_a_passing_test(line: str) -> bool:
    """Its name may quote any error."""
    return bool(re.search(_PASSED, line))
