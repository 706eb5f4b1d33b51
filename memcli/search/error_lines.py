"""The lines of a command's output that say what went wrong."""

import re
from collections.abc import Iterator
from itertools import islice

_LONGEST_SYMPTOM, _LONGEST_LINE = 200, 400
_MOST_SUSPECTS = 2000  # lines, from each end of the output
_LAST_LINES = 3
_NOISE = re.compile(
    r"\x1b\[[\d;:?]*[A-Za-z]|[\0-\x08\x0e-\x1f\x7f\ufeff]|\[?\d{4}-\d\d-\d\d[T ]\d\d:[\d:.,+]+Z?\]?"
)
_CLOCK = re.compile(r"^(?:\[?\d\d:\d\d:\d\d[\d.]*\]?|#\d+ [\d.]+) ")  # a job's, or a container build's
# Every line that a pattern below can match holds one of these. Most lines of a long log hold none.
_SUSPECT = re.compile(
    r"err|exception|fa(?:il|tal)|panic|traceback|\*\*\*|n[o']t|no such|unable|denied|refused|missing|timed out"
)
_PASSED = re.compile(r"^(?:[✓✔√]|ok |(?:--- )?PASS\b|=== RUN)|\b(?:PASSED|XFAIL|SKIPPED)\b|\.\.\. ?ok$")
_WARNING = re.compile(r"(?i)^\W*(?:\w+ )?warn")
# From the line that names a cause down to the one that only reports a failure.
_SIGNS = (
    r"^(?:E +)?[\w.]*(?:Error|Exception)(?: \[\w+\])?: \S",
    r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S",
    r"(?i)\b(?:not found|no such|cannot|can't|could not|unable to|denied|refused|missing|timed out)\b",
    r"(?i)\b(?:error|err!|fatal|failed|failure|fail)\b",
)
_VERDICT = re.compile(
    r"^(?:Traceback \(most|(?:--- )?FAIL(?:ED|URE)?\b|\[?(?:ERROR|FATAL)\b|npm (?:ERR!|error) |make(?:\[\d+\])?: \*\*\*"
    r"|(?:E +)?[\w.]*(?:Error|Exception)(?: \[\w+\])?: )|##\[error\]"
    r"|(?:^|: |\] |- )(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: "
    r"|\b[1-9]\d* fail(?:ed|ing)\b|(?i:\b(?:build|command|job) failed)|: (?:command )?not found$"
)
_ONLY_AN_EXIT = re.compile(
    r"^make\S*: \*\*\* .*Error \d+$|^[\w :]{0,40}exit(?:ed with)? (?:code|status) [12]\.?$"
)
_CODE = re.compile(r"\b(?:ERR_[A-Z_\d]{3,60}|(?<=code: ')E[A-Z]{3,20})\b")


def plain(output: str) -> str:
    """Without colours and timestamps."""
    return _NOISE.sub("", output)


def _tidy(line: str) -> str:
    return _CLOCK.sub("", " ".join(line.split()))


def _suspects(text: str) -> list[str]:
    """Each once. One that ends in a colon takes the next line along."""
    lines = [line for line in text.splitlines() if line and not line.isspace()]
    found = [at for at, line in enumerate(lines) if _SUSPECT.search(line.lower())]
    if len(found) > 2 * _MOST_SUSPECTS:  # first those that can settle it
        found = [
            at
            for at in found
            if re.search(r"\b(?:Error|ERROR|FAIL\w*)\b|\w(?:rror|tion)\b.{0,9}:", lines[at])
        ]
    kept = dict.fromkeys(found[:_MOST_SUSPECTS] + found[-_MOST_SUSPECTS:])
    whole = (" ".join(lines[at : at + 1 + lines[at].rstrip().endswith(":")]) for at in kept)
    tidied = (_tidy(line[: 10 * _LONGEST_LINE]) for line in whole)
    return [line for line in dict.fromkeys(tidied) if not _PASSED.search(line[:_LONGEST_LINE])]


def reports_failure(output: str) -> bool:
    """For output whose exit code is unknown."""
    return any(_VERDICT.search(line[:_LONGEST_LINE]) for line in _suspects(plain(output)))


def _telling(text: str) -> Iterator[tuple[bool, str]]:
    """Each with whether it names a cause, and not just a failure."""
    lines = [line for line in _suspects(text) if not _WARNING.match(line)]
    # Python names the cause last. Compilers and test runners name it first, and its effects after it.
    order = lines[::-1] if "Traceback (most recent call last)" in text else lines
    for sign in _SIGNS:
        matching = (line for line in map(_bare, order) if re.search(sign, line[:_LONGEST_LINE]))
        yield from ((sign != _SIGNS[-1], line) for line in matching)
    ending = filter(None, map(_tidy, reversed(text[-10 * _LONGEST_LINE :].splitlines())))
    yield from ((False, _bare(line)) for line in islice(ending, _LAST_LINES) if not _PASSED.search(line))


def _bare(line: str) -> str:
    return line.removeprefix("##[error]").removeprefix("E ")


def causes(output: str, most: int) -> tuple[list[str], list[str]]:
    """The lines of a failed run that name a cause, and those that only may. None is like another."""
    found: dict[str, tuple[bool, str]] = {}
    for is_named, line in _telling(plain(output)):
        if len(found) == most:
            break
        if not _ONLY_AN_EXIT.search(line := line[:_LONGEST_LINE]):
            found.setdefault(signature(line), (is_named, line))
    named = [line for is_named, line in found.values() if is_named]
    return named, [line for _, line in found.values() if line not in named]


def symptom_of(output: str) -> str:
    """One line by which the failure will be known again, with its secrets masked. Empty if nothing was printed."""
    from memcli.record.secrets.scan import masked

    text = plain(output)
    # Masked before it is cut, since half a secret is not recognised.
    line = masked(next((line for _, line in _telling(text)), ""))[:_LONGEST_SYMPTOM]
    code = _CODE.search(text)
    return f"{line} ({code[0]})" if code and code[0] not in line else line


def signature(symptom: str) -> str:
    """The same for two runs that differ only in times, addresses, line numbers and folders."""
    return re.sub(r"\S*/|\b(?:0x)?[\da-f]*\d[\da-f]*", "", symptom)
