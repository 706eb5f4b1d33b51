"""The line of a command's output that says what went wrong."""

import re

_LONGEST = 200
_READ = 100_000  # characters at each end of the output
_NOISE = re.compile(r"\x1b\[[\d;:?]*[A-Za-z]|[\0-\x08\x0e-\x1f\x7f]|\d{4}-\d\d-\d\dT[\d:.]+Z |##\[error\]")
# From the line that names a cause down to the one that only reports a failure.
_SIGNS = (
    r"^(?:E +)?[\w.]*(?:Error|Exception)(?: \[\w+\])?: \S",
    r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S",
    r"(?i)\b(?:not found|no such|cannot|can't|could not|unable to|denied|refused|missing|timed out)\b",
    r"(?i)\b(?:error|err!|fatal|failed|failure|fail)\b",
)
_CODE = re.compile(r"\b(?:ERR_[A-Z_\d]{3,60}|(?<=code: ')E[A-Z]{3,20})\b")
_VERDICT = (
    r"(?m)^[ \t]*(?:Traceback \(most|FAIL(?:ED)?\b|npm (?:ERR!|error) |make(?:\[\d+\])?: \*\*\*"
    r"|(?:error|fatal)\b[\w\[\]]*: |[\w.]*Error(?: \[\w+\])?: )|\b[1-9]\d* failed\b|: (?:command )?not found$"
)


def _ends(output: str) -> str:
    return _NOISE.sub("", output if len(output) <= 2 * _READ else f"{output[:_READ]}\n{output[-_READ:]}")


def reports_failure(output: str) -> bool:
    """For output whose exit code is unknown."""
    return bool(re.search(_VERDICT, _ends(output)))


def symptom_of(output: str) -> str:
    """One line by which the failure will be known again, with its secrets masked. Empty if nothing was printed."""
    from memcli.record.secrets.scan import masked

    text = masked(_ends(output))  # before it is cut, since half a secret is not recognised
    lines = [" ".join(line[: 2 * _LONGEST].split()) for line in text.splitlines() if line.strip()]
    # Python names the cause last. Compilers and test runners name it first, and its effects after it.
    order = lines[::-1] if "Traceback (most recent call last)" in text else lines
    telling = (line for sign in map(re.compile, _SIGNS) for line in order if sign.search(line))
    line = next(telling, lines[-1] if lines else "").removeprefix("E ")[:_LONGEST]
    code = _CODE.search(text)
    return f"{line} ({code[0]})" if code and code[0] not in line else line


def signature(symptom: str) -> str:
    """The same for two runs that differ only in times, addresses, line numbers and folders."""
    return re.sub(r"\S*/|\b(?:0x)?[\da-f]*\d[\da-f]*", "", symptom)
