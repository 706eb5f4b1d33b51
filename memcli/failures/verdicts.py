"""Lines that say that a run failed or passed, and not why. They end every failure, so they identify none."""

import re

# All that a runner needs to report an outcome.
OUTCOME_WORDS = frozenset(
    """a abort aborted aborting above an and are at be been below build builds built check checks code command
    commands compilation compile complete completed details due during emitted encountered err error errors
    exception execution exit exited exiting fail failed failing fails failure failures fatal file files finished
    for found from has have hook in info is issue issues job log more non occurred of ok on one or out output
    panic pass passed previous problem problems process result returned run running runs script see skipped some
    something status step stop suite suites summary task tasks test tests the there this to too many total
    unexpected unhandled unknown warning warnings was went were while with wrong zero""".split()  # noqa: SIM905
)
_FAILURE_WORD = r"(?i)fail|err|exit|abort|fatal|issue|problem|panic|exception|wrong"
_USUAL_EXIT = r"(?:[012]|10[01])\b"  # any other, such as 137, says why
_ALWAYS = (
    r"^(?:--- |\(|not ok\b)?(?:FAIL(?:ED)?\b|fail\))(?!: )|^--- FAIL|^Traceback \(most|^[=_!⎯-]{3,}|[━─]{3}"
    r"|^make\S*: \*\*\* .*Error \d+|^(?i:(?:error: )?usage):|\bfailed, to rerun\b"
    r"|(?i:^(?:try|run|see|use|for more)\b.*\b(?:help|--explain)\b)"
    rf"|(?i:\bexit(?:ed)?(?: with)?(?: (?:code|status|exit|error))+:? \(?{_USUAL_EXIT}|\breturned \d+ exit status)"
    r"|^[×✖✘] \S+(?: -\S+)*:$|\[FAILED\]$|\d passed\W+\d+ failed|_FIRST_FAIL \S+ \S+: `"
    r"|\bELIFECYCLE\b|\bdue to (?:\d+ )?previous error|\bcomplete log of this run\b|\bSome \w+ were emitted\b"
)
_FAILED = (
    r"^(?:Traceback \(most|SyntaxError: invalid syntax|(?:--- )?FAIL(?:ED|URE)?\b|npm (?:ERR!|error) |make\S*: \*\*\*)"
    r"|(?<![\w.:/])[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|issues?)(?:$|[,.:;)]| (?:in|\||\())"
    r"|(?i:\b(?:build|command|job|task|script) failed|\bexit(?:ed)?(?: with)? (?:code|status):? [1-9])"
)
_PASSED = (
    r"^(?:ok|OK|PASS)\b|(?<![\w.:/])(?:0 (?:fail|errors?|issues?)|[1-9]\d* pass)"
    r"|(?i:\ball \w+ passed|\bbuild succe|\bcompiled successfully)"
)


def is_verdict(line: str) -> bool:
    """True also for a usage banner, and for a line with no words."""
    if re.search(_ALWAYS, line):
        return True
    if re.search(rf"(?i)\b(?:exit\w*|code|status|with|signal|error|errno):? (?!{_USUAL_EXIT})\d+\b", line):
        return False
    # What failed is named in brackets or quotes, or by a path or a word or two before a dash or a colon.
    rest = re.sub(r"""\[[^\]]*\]|"[^"]*"|'[^']*'|`[^`]*`|\S*/\S*|^[\w.]+ - \S+|\b\d[\d.]*m?s?\b""", " ", line)
    words = re.findall(r"[^\W\d_]\w*", rest)
    telling = [word for word in words if word.lower() not in OUTCOME_WORDS]
    if not telling:
        return bool(re.search(_FAILURE_WORD, rest)) or not re.search(r"[^\W\d_]", line)
    is_a_name = (
        len(telling) == 1 and telling[0].isalpha() and telling[0][1:].islower() and telling[0].isascii()
    )
    return is_a_name and bool(re.search(r"(?i)\bfailed\W*$|^\W*(?:\w+:? )?\d+ \w*\W*(?:error|fail)", line))


def says_failed(line: str) -> bool:
    return bool(re.search(_FAILED, line))


def says_passed(line: str) -> bool:
    return bool(re.search(_PASSED, line))
