"""Whether two short texts are one statement with a number, a negation, an order or a value changed."""

import re
from functools import lru_cache
from typing import NamedTuple

from memcli.record.names import canonical
from memcli.store.index import analysis

_LONGEST = 400  # characters; a longer text is no single statement
_MOST_REWORDED = 2
# A name with its inner punctuation (a flag, path or version), a comparison, or the end of a clause.
_TOKEN = re.compile(r"(?:(?<!\w)--?)?\w+(?:(?:[-./:]|,(?=\d))\w+)*[+#]*|[<>]=?|[=,.;:(]")
_CONTRACTION = re.compile(r"(?i)(?:(?<=can)(?:'t|not)|(?<!ca)n't)\b")
_QUANTITY = re.compile(r"(?<![\w.-])v?(\d[\d.]*)([A-Za-z]{0,3})\b")
_BREAKS = frozenset(",.;:(")
_NOTHING = frozenset(["a", "an", "the", "always", "le", "la", "les", "l", "ne", "n", "toujours"])
_NEGATIONS = frozenset(["not", "never", "no", "avoid", "instead", "pas", "jamais"])
_EITHER_ORDER = frozenset(["and", "or", "is", "are", "et", "ou", "est", "sont"])
_BEFORE_A_VALUE = frozenset(["is", "are", "with", "by", "to", "at", "on", "as", "use", "uses", "="])
_BEFORE_A_SCOPE = frozenset(["for", "of", "in", "from", "pour", "de", "dans"])
_OPPOSITES = "before/after avant/après enable/disable allow/forbid true/false include/exclude"


class _Words(NamedTuple):
    typed: list[str]
    stems: list[str]  # one for each typed word
    content: list[str]  # the stems that carry the meaning
    denied: set[str] | None  # the content from the first negation to the end of its clause


def contradict(one: str, other: str) -> bool:
    if max(len(one), len(other)) > _LONGEST:
        return False
    language = analysis.language_of(analysis.words(f"{one} {other}"))
    mine, theirs = _words(one, language), _words(other, language)
    if not set(mine.content) & set(theirs.content):
        return False
    if (mine.denied is None) != (theirs.denied is None):
        negative, positive = (theirs, mine) if mine.denied is None else (mine, theirs)
        return set() < (negative.denied or set()) <= set(positive.content) and _same_subject(mine, theirs)
    numbers = [set(filter(_is_numbered, words.content[1:])) for words in (mine, theirs)]
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return _same_subject(mine, theirs)
    return _one_place_differs(mine, theirs)


@lru_cache(maxsize=1024)
def _words(text: str, language: str) -> _Words:
    text = _QUANTITY.sub(r"\1 \2", _CONTRACTION.sub(" not", canonical(text).replace("’", "'")))
    stop = analysis.stop_words(language)
    typed, stems, content = [], [], []
    denied: set[str] | None = None
    is_denying = False
    for token in _TOKEN.findall(text):
        word = token if token[0] == "-" or token in _BREAKS else token.lower().replace(",", "")
        if word in _BREAKS:
            is_denying = False
        elif word not in _NOTHING:
            typed.append(token)
            stems.append(analysis.term(word, language) if word.isalpha() and word not in stop else word)
            if word in _NEGATIONS:
                is_denying, denied = is_denying or denied is None, denied or set()
            elif word not in stop:
                content.append(stems[-1])
                if is_denying and denied is not None:
                    denied.add(stems[-1])
    return _Words(typed, stems, content, denied)


def subject(text: str) -> frozenset[str]:
    """Roughly its content, without numbers and negations. A contradiction changes only a few of these."""
    return frozenset(map(_bare, _TOKEN.findall(canonical(text)))) - {""}


@lru_cache(maxsize=200_000)
def _bare(token: str) -> str:
    word = token.lower().strip("_")
    is_slight = word in _BREAKS | _NOTHING | _NEGATIONS or word in analysis.stop_words(analysis.ENGLISH)
    return "" if is_slight or _is_numbered(word) else analysis.term(word)


def _is_numbered(word: str) -> bool:
    return any(map(str.isdigit, word))


def _same_subject(one: _Words, other: _Words) -> bool:
    """Numbers aside, few words differ, and none of them stands in another's place, as "tax" does for "mail"."""
    outlines = [
        [*words.content[:1], *(re.sub(r"-?\d[\d.]*", "0", word) for word in words.content[1:])]
        for words in (one, other)
    ]
    shared = set(outlines[0]) & set(outlines[1])
    own = [[at for at, word in enumerate(outline) if word not in shared] for outline in outlines]
    if max(map(len, own)) > min(_MOST_REWORDED, len(shared) // 2):
        return False
    next_shared = [
        {next((word for word in outline[at:] if word in shared), "") for at in places}
        for outline, places in zip(outlines, own, strict=True)
    ]
    return not next_shared[0] & next_shared[1] and not all(0 in places for places in own)


def _one_place_differs(one: _Words, other: _Words) -> bool:
    start = _common_start(one.stems, other.stems)
    end = _common_start(one.stems[start:][::-1], other.stems[start:][::-1])
    mine, theirs = (words.stems[start : len(words.stems) - end] for words in (one, other))
    if not (mine and theirs):
        return False
    if sorted(mine) == sorted(theirs):
        return _changed_sides(mine, theirs)
    values = [words.typed[start] for words in (one, other)]
    if _are_opposite(*values):
        return len((set(one.content) ^ set(other.content)) - {mine[0], theirs[0]}) <= 1
    if len(mine) > 1 or len(theirs) > 1:
        return False
    before = one.typed[start - 1].lower() if start else ""
    # One can forbid many things at once, and a rule can hold in many places.
    if one.denied is not None or before in _BEFORE_A_SCOPE or len(one.content) < 3:
        return False
    are_names = start > 0 and not any(value.isalpha() and value.islower() for value in values)
    if before.isdigit():  # a unit, unless it is the other one cut short
        return not end and not max(values).startswith(min(values))
    return before in ("use", "uses", "=") if end else are_names or before in _BEFORE_A_VALUE


def _common_start(one: list[str], other: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _changed_sides(one: list[str], other: list[str]) -> bool:
    """Whether `one` is "X between Y" and `other` is "Y between X"."""
    return any(
        other == [*one[right:], *one[left:right], *one[:left]] and not _EITHER_ORDER & set(one[left:right])
        for right in range(2, len(one))
        if one[right] == other[0]
        for left in range(1, right)
    )


def _are_opposite(one: str, other: str) -> bool:
    if {one[0], other[0]} == {"<", ">"}:
        return True
    one, other = sorted((one.lower(), other.lower()), key=len)
    return other in (f"un{one}", f"non-{one}", f"dis{one}", f"dés{one}") or any(
        (one.startswith(a) and other.startswith(b)) or (one.startswith(b) and other.startswith(a))
        for a, b in (pair.split("/") for pair in _OPPOSITES.split())
    )
