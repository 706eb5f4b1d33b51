"""A model sometimes ends an argument with the wrong tag, and the later arguments arrive inside its text.

Storing that would drop them, and one may be `private`.
"""

import re
from collections.abc import Collection, Iterable

from memcli.errors import BadInput

_CODE = r"(?s)```.*?```|`[^`\n]*+`"
_GAP = r"(?:\s|\\n)*+"  # the text may be JSON
_SPACE = r"(?:\w{1,20}:)?"  # a tag's namespace


def require_whole(texts: Iterable[str], arguments: Collection[str]) -> None:
    if any(_holds_arguments(text, "|".join(arguments)) for text in texts if "<" in text):
        raise BadInput(
            "the text holds the tags of a tool call, so other arguments were lost and nothing was stored",
            "Send the call again, with each argument by itself. Put tags that you mean to quote in backticks.",
        )


def _holds_arguments(text: str, names: str) -> bool:
    """XML that is quoted on purpose opens each tag that it closes."""
    text = re.sub(_CODE, "code", text)
    opened = set(re.findall(rf"<{_SPACE}(\w++)[\s>]", text))
    following = rf"<{_SPACE}parameter name=|<(?:{names})>|</{_SPACE}(?:invoke|parameter)>"
    closed = set(re.findall(rf"</{_SPACE}(\w++)>(?={_GAP}(?:{following}))", text))
    closed |= set(re.findall(rf"</{_SPACE}(invoke|parameter)>\s*+\Z", text))
    starts, ends = (len(re.findall(rf"<{slash}{_SPACE}parameter[\s>]", text)) for slash in ("", "/"))
    first = re.search(rf"<(/?){_SPACE}parameter[\s>]", text)
    is_unpaired = starts != ends or bool(first and first[1])
    names_one = re.search(rf"""<{_SPACE}parameter name=\\?["'](?:{names})\\?["']>""", text)
    return bool(closed - opened or (names_one and is_unpaired))
