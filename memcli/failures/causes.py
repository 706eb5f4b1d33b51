"""The lines of a run's output that say what went wrong."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from memcli.failures import log_lines, verdicts
from memcli.failures.signatures import LOCATION, SHELL, has_words, signature, template

# complaint: the shell or a program refused the command itself.
# error:     a line that calls itself one.
# finding:   a linter's or compiler's rule, by name, was broken at a place in a file.
# slip:      half-written code, a failed assertion, or any other error at a place in a file.
# hint:      a line that may be the cause, for want of a better one.
Kind = Literal["complaint", "error", "finding", "slip", "hint"]
_MOST_CAUSES = 40
_MOST_SUSPECTS = 2000  # lines, from each end of the output
_LAST_LINES = 3
# Every cause and every verdict of failure holds one of these. Most lines of a long log hold none.
_SUSPECT = re.compile(
    r"err|exception|fa(?:il|tal)|panic|traceback|\*\*\*|n[o']t\b|no (?:such|match|\w+ named)"
    r"|un(?:able|known|rec|exp|sup)|denied|refused|missing|timed out|illegal|invalid|assert|issue|exit"
    r"|sh:|eval\):|[×✖✘]|[a-z][:(]\d+[:, ]"
)
_TROUBLE = (
    r"(?i)\b(?:not (?:found|set|defined|installed|supported|allowed|permitted|recognized|a valid)"
    r"|no (?:such|matches|\w+ named)|can(?:not|'t)|could(?: not|n't)|unable to|failed to|denied"
    r"|refused|missing|timed out|does not exist|unknown|unrecognized|illegal|invalid|unexpected|unsupported"
    r"|(?:syntax|parse) error)\b"
)
_NEGATIVE = r"(?i)\b(?:no|not|nothing|never|undefined|issues?)\b"
_EXCEPTION = (
    r"^(?:Uncaught |Caused by: )?"
    r"(?:[\w.:]*(?:Error|Exception)|(?:[a-z_]\w*\.)+(?:[A-Z][a-z]+){2,})(?: \[\w+\])?: \S"
)
_LABELLED = (
    r"(?:^|: |- )(?i:error|fatal(?: error)?|panic)(?: ?\[\w+\]| [A-Z]+\d+)?: +\S"
    r"|^\[?(?:ERROR|FATAL|ERR_\w+)\]? +\S|^(?:error|make\S*: \*\*\*|[×✖✘]) +\S|panicked at"
)
_ON_EVERY_LINE = r"(?:npm (?:ERR!|error)|\[ERROR\]) +\S"
_RULE = r"\b[A-Z]{1,4}\d{3,4}\b|[(\[][@a-z][\w/-]+[)\]]$|^\d+:\d+ error "
_ASSERTION = (
    r"(?i)^(?:\w+: )?(?:assert|expect(?:ed)?\b|received\b|not equal\b|should\b)|^\w*assert\w*(?: \[\w+\])?:"
)
# What compilers and linters say of code that is half written.
_UNFINISHED = (
    r"(?i)\bundefined:|\bundefined name|\bcannot find (?:name|value|symbol)|\bunused\b|\b(?:not|never) (?:used|read)\b"
    r"|\btype ['\"`]|['\"`] type\b|\(typecheck\)|(?:mismatched|incompatible) type|\d arguments?\b"
    r"|\b(?:syntax|parsing) error\b|\berror\[E\d+\].*`"
)
# What any half-written program throws.
_BUG = r"^(?:Name|Indentation)Error|invalid syntax|'NoneType' object|properties of (?:undefined|null)"
_ASIDE = rf"^(?:{LOCATION})?\W*(?:\w+ )?(?i:warn|hint|help|note|info|debug|deprecat)"
_CODE = r"\n +code: '([A-Z][A-Z_\d]{3,60})'"
_NO_CAUSE = (
    r"^(?:at |raise |File \"|\d*(?: \d+)? ?[|│]|[>$+#*-] |//|[\^~]+$)|[;{]$"  # a stack, source, an echoed command
    rf"|^{LOCATION}(?:in \S+|\w+)$"
    r"|^[×✖✘] .*(?: > |\dms\)?$)|^ERROR \S+\.\w+(?:::\S+)?(?: - .*)?$"  # a test's name
)


class Cause(NamedTuple):
    line: str  # without its place in a file
    signature: str
    kind: Kind
    file: str  # that place


class Report:
    """An output, read once."""

    def __init__(self, output: str, programs: Collection[str] = ()) -> None:
        self._text, self._programs = log_lines.plain(output), programs
        self._suspects = _suspects(self._text)

    @property
    def says_failed(self) -> bool:
        return "##[error]" in self._text or any(map(verdicts.says_failed, self._suspects))

    @property
    def says_passed(self) -> bool:
        return any(map(verdicts.says_passed, self.ending(10)))

    @property
    def is_calm(self) -> bool:
        return not self._suspects

    @property
    def is_a_refusal(self) -> bool:
        lines = self.ending(_LAST_LINES + 1)
        return 0 < len(lines) <= _LAST_LINES and bool(re.match(_TROUBLE, lines[0]))

    def ending(self, count: int = _LAST_LINES) -> list[str]:
        lines = [line for line in self._text[-count * log_lines.LONGEST_LINE :].splitlines() if line.strip()]
        return [log_lines.bare(line) for line in lines[-count:]]

    def causes(self) -> list[Cause]:
        """The likeliest first, and each signature once."""
        # Python names the cause last. Compilers and test runners name it first, and its effects after it.
        lines = self._suspects[:: -1 if "Traceback (most recent call last)" in self._text else 1]
        ranked = sorted(filter(None, map(self._ranked, lines)), key=lambda found: found[0])
        # Where each line of a message has the label, the others are details and advice that any failure has.
        return _distinct(
            _cause(line, "hint" if at and re.match(_ON_EVERY_LINE, line) else kind)
            for at, (_, line, kind) in enumerate(ranked)
        )

    def last_words(self) -> list[Cause]:
        """For a failure with no line that looks like a cause. A short output is all message."""
        lines = self.ending(2 * _LAST_LINES + 1)
        if any(re.search(r"\b[1-9]\d* fail", line) for line in lines):
            return []  # a run of tests ends with their names
        if len(lines) > 2 * _LAST_LINES:
            opening = self._text[: _LAST_LINES * log_lines.LONGEST_LINE].strip().splitlines()[:_LAST_LINES]
            lines = [*lines[: -_LAST_LINES - 1 : -1], *map(log_lines.bare, opening)]
        is_a_table = self._text.count("\t") >= 2 * self._text.count("\n") > 0
        lines = [line for line in lines if _may_be_a_cause(line) and not is_a_table]
        negative = [line for line in lines if re.search(_NEGATIVE, line)]  # the rest are banners and progress
        return _distinct(_cause(line, "hint") for line in negative or lines)

    def last_troubles(self) -> list[Cause]:
        """Behind a pipe the last words may be another program's, so only those that tell of trouble count."""
        return [cause for cause in self.last_words() if cause.line in self._suspects]

    def _with_its_code(self, line: str) -> str:
        """Node prints an error's code some lines below it."""
        code = (
            re.search(_CODE, self._text[self._text.find(line) :][:2000]) if "code: '" in self._text else None
        )
        return f"{line} ({code[1]})" if code and code[1] not in line else line

    def _ranked(self, line: str) -> tuple[int, str, Kind] | None:
        rank: int
        kind: Kind
        signer = line.partition(": ")[0].rpartition("/")[2] if ": " in line else None
        if panic := re.match(rf"{log_lines.PANIC} ", line):
            line = line[panic.end() :]
            rank, kind = (3, "slip") if re.search(_ASSERTION, line) else (1, "error")
        elif re.match(SHELL, line) or (signer in self._programs and re.search(_TROUBLE + "|error", line)):
            rank, kind = 0, "complaint"
        elif re.match(LOCATION, line):
            rank, kind = (
                2,
                "finding" if re.search(_RULE, line) and not re.search(_UNFINISHED, line) else "slip",
            )
        elif re.search(_ASSERTION, line):
            rank, kind = 3, "slip"
        elif re.search(_EXCEPTION, line):
            rank, kind, line = 1, "slip" if re.search(_BUG, line) else "error", self._with_its_code(line)
        elif re.match(_ON_EVERY_LINE, line):
            rank, kind = 2 if re.search(_TROUBLE, line) else 3, "error"
        elif re.search(_LABELLED, line):
            rank, kind = 2, "slip" if re.search(_UNFINISHED, line) else "error"
        elif re.search(_TROUBLE, line):
            rank, kind = 4, "hint"
        else:
            return None
        return (rank, line, kind) if _may_be_a_cause(line) and not re.search(_ASIDE, line) else None


@lru_cache(maxsize=4096)
def _may_be_a_cause(line: str) -> bool:
    return not (
        re.search(_NO_CAUSE, line)
        or log_lines.is_of_a_passing_test(line)
        or verdicts.is_verdict(re.sub(f"^{LOCATION}", "", line))
    )


def _cause(line: str, kind: Kind) -> Cause:
    place = found[0] if (found := re.match(LOCATION, line)) else ""
    said = line.removeprefix(place).lstrip("×✖✘: ")
    return Cause(said, signature(said), kind, re.sub(r"[:(][\d(\[].*|^\d.*", "", place))


def _distinct(causes: Iterator[Cause]) -> list[Cause]:
    found: dict[str, Cause] = {}
    for cause in causes:
        if has_words(template(cause.line)):
            found.setdefault(cause.signature, cause)
        if len(found) == _MOST_CAUSES:
            break
    return list(found.values())


def _suspects(text: str) -> list[str]:
    found = [line for line in log_lines.distinct(text) if _SUSPECT.search(line.lower())]
    if len(found) > 2 * _MOST_SUSPECTS:  # first those that can settle it
        found = [
            line for line in found if re.search(r"\b(?:Error|ERROR|FAIL\w*)\b|\w(?:rror|tion)\b.{0,9}:", line)
        ]
    kept = dict.fromkeys(found[:_MOST_SUSPECTS] + found[-_MOST_SUSPECTS:])
    return [line for line in map(log_lines.bare, kept) if not log_lines.is_of_a_passing_test(line)]
