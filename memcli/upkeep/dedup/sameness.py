"""Whether two texts are surely one: they differ at most in how they are laid out."""

import re

from memcli.record.names import canonical

_VERBATIM = re.compile(r"\A[{\[]|```|~~~|\n[ \t]")  # JSON, code and nested lists, where layout is meaning
_EMPHASIS = re.compile(r"(?<![\w/*.])(\*{1,2}|_)([^\W_](?:[^*_]*[^\W_])?)\1(?![\w/*]|\.\w)")
_FULL_STOP = re.compile(r"(?<=[\w)`*])[.!]\Z")
_PAUSE = re.compile(r"[,;] | [—–] ")
_OPENING_CAPITAL = re.compile(r"\A[^\W\d_]+(?= )")


def wording(text: str) -> str:
    """Without emphasis, backticks, line wrapping, the opening capital, the kind of pause and the final stop."""
    text = canonical(text).replace("\r\n", "\n").strip()
    if _VERBATIM.search(text):
        return text
    parts = _FULL_STOP.sub("", text).split("`")
    parts[::2] = map(_plain, parts[::2])
    parts[0] = _OPENING_CAPITAL.sub(lambda word: word[0].lower() if word[0].istitle() else word[0], parts[0])
    return "".join(parts)


def _plain(prose: str) -> str:
    return _PAUSE.sub(", ", _EMPHASIS.sub(r"\2", re.sub(r"\s+", " ", prose))).replace("’", "'")
