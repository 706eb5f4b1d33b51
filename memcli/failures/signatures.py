"""A line's signature: what stays the same when the failure comes back elsewhere.

As in Sentry's grouping and Drain's templates, the parts that vary are replaced by a wildcard. Paths, ports, line
numbers, times and ids vary. Codes, exception names and the name of what is missing do not.
"""

import re
import zlib
from functools import lru_cache

ANY = "\0"  # stands for one run of characters without a space
# Where in a file the error is: `a/b.go:3:1: `, `b.ts(3,1): `, `b.md:3 `, and `  3:1  ` under a file's name.
LOCATION = (
    r"(?:(?:[A-Za-z]:)?[^\s:()]*(?:\.[A-Za-z]\w{0,7}|file)"
    r"(?:(?::\d+){1,2}|:?[(\[]\d+,\d+[)\]]|:\(\.\S+\)):?(?: -)?|\d+:\d+) "
)
SHELL = (
    r"(?:\S*/)?(?:\(eval\)|(?:ba|z|da|k|fi)?sh|[\w-]+\.sh(?=: line))"
    r"(?::[a-z-]+)?(?:: ?(?:eval: |-c: )?(?:line )?\d+)?: "
)
MISSING = r"(?i)no such|not found|not exist|(?:cannot|can't|could not|unable to|failed to) (?:find|resolve|open|load)"
_PATH = r"""(?<![^\s'"`(<=‘“\[])(?:[^\s'"`()<>‘“]*(?:/|\\(?=\w\w)|\*[.\w]|\w\*)[^\s'"`()<>’”]*)"""
_VARYING = (
    r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]+\b|\b(?=[a-f]*\d)[\da-f]{7,}\b"
    r"|\blocalhost(?=:\d)|\[?::1\]?(?=:\d)|(?<![\w\\])v?\d[\d.:,TZ+-]*(?:[a-zµ]{1,3}\d*(?:\.\d+s)?\b|(?<=\d)\b)"
    r"|(?<![\w-])[\w-]+\.[a-z]{1,4}(?=:\d|\(\d+,)|(?<=[a-z][_-])\d{4,}\b|\btmp\.?\w{6,}\b|…|\.\.\.$|\[masked:[^\]]*\]"
)
_CODE = r"(?:\b(?:code|status|errno|http|error|signal|exited with|sqlstate)(?: code)?[:= ]+)-?\d+\b(?![.:]\d)"
_DETAILS = r" \[[A-Z][a-z]+: .*\]$"  # [Expected: 1; Actual: 2]
_LEAST_WORDS = 3


def signature(line: str) -> str:
    """A digest of the template, since it is kept and the line may hold a secret."""
    data = template(line).encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


@lru_cache(maxsize=4096)
def template(line: str) -> str:
    """Of a line that `log_lines.bare` has cleaned."""
    line = re.sub(_DETAILS, "", re.sub(f"^{LOCATION}", "", line))
    # Each shell signs in its own way. Only a very short message needs that to be told from another program's.
    if len((rest := re.sub(f"^{SHELL}", "", line)).split()) >= _LEAST_WORDS:
        line = rest
    is_missing = bool(re.search(MISSING, line))
    line = re.sub(_PATH, lambda found: _for_path(found, is_missing), line)
    line = re.sub(f"(?i)({_CODE})|{_VARYING}", lambda found: found[1] or ANY, folded(line))
    return re.sub(rf"{ANY}(?:[^\w\s]*{ANY})+", ANY, line).strip(" .")


def has_words(shape: str) -> bool:
    """The template of a bare path or number would fit any line."""
    return bool(re.search(r"[^\W\d_]{3}", shape))


def folded(text: str) -> str:
    """Without the differences of case, quotation marks and spacing that retyping brings."""
    return " ".join(re.sub("[`'\"‘’“”]", "", text).casefold().split())


def _for_path(found: re.Match[str], is_missing: bool) -> str:
    path = found[0].rstrip(":,.;")
    after = found[0][len(path) :]
    if re.fullmatch(r"@[\w.-]+(?:/[\w-]+)+|[A-Z]+\d+/[a-z-]+|[A-Za-z]/[A-Za-z]", path):
        return found[0]  # a package, a rule, or I/O
    is_a_place = found.string[: found.start()].rstrip("'\"` ").endswith((" from", " in", " at", " by"))
    if is_missing and not is_a_place and not re.search(r"[*?]|:\d", path):
        return ANY + re.split(r"[/\\]", path.rstrip("/"))[-1] + after
    return ANY + after
