"""Whether two short texts are one statement with a number, a negation, an order or a value changed."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain

from memcli.record.names import canonical
from memcli.store.index import analysis
from memcli.upkeep.dedup.claims import (
    BREAKS,
    LONGEST,
    NEGATIONS,
    NOTHING,
    TOKEN,
    Claim,
    claims,
    have_other_subjects,
    is_name,
)

_MOST_REWORDED = 2
_EITHER_ORDER = frozenset(["and", "or", "is", "are", "et", "ou", "est", "sont"])
_BEFORE_A_VALUE = frozenset(
    ["is", "are", "with", "by", "to", "at", "on", "as", "use", "uses", "using", "through", "via", "="]
)
_BEFORE_A_SCOPE = frozenset(["for", "of", "in", "from", "pour", "de", "dans"])
_OPPOSITES = (
    "before/after avant/après enable/disable allow/forbid allow/prohibit allow/banned true/false include/exclude "
    "require/optional mandatory/optional public/private manual/automatic"
)


def contradict(one: str, other: str) -> bool:
    if max(len(one), len(other)) > LONGEST:
        return False
    mine, theirs = claims(one, other)
    shared = mine.topic & theirs.topic
    if not shared:
        return False
    if _is_denied(mine, theirs) or _is_denied(theirs, mine):
        return _overlap(mine, theirs) >= 0.5 and not have_other_subjects(one, other)
    if bool(mine.denials) != bool(theirs.denials):
        return False
    numbers = [set(filter(_is_numbered, words.content[1:])) for words in (mine, theirs)]
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        is_reworded = len(shared) > 1 and _overlap(mine, theirs) > 0.6 and not have_other_subjects(one, other)
        return is_reworded or _same_subject(mine, theirs)
    if _one_place_differs(mine, theirs):
        return True
    is_changed = _has_opposites(mine, theirs) or _has_another_value(mine, theirs)
    return is_changed and not have_other_subjects(one, other)


def may_oppose(one: str, other: str) -> bool:
    """Whether one denies a thing that the other affirms, even if they are too unlike to be called a conflict."""
    mine, theirs = claims(one[:LONGEST], other[:LONGEST])
    is_short = max(len(one), len(other)) <= LONGEST
    return is_short and any(
        denial and denial[0] in _affirmed(positive) - _said_outside_denials(negative)
        for negative, positive in ((mine, theirs), (theirs, mine))
        for denial in negative.denials
    )


def _overlap(one: Claim, other: Claim) -> float:
    """The share of the shorter one's topic that the other has too."""
    return len(one.topic & other.topic) / min(len(one.topic), len(other.topic))


def _affirmed(claim: Claim) -> set[str]:
    return set(claim.content).difference(*claim.denials)


def _said_outside_denials(claim: Claim) -> set[str]:
    return set(Counter(claim.content) - Counter(chain.from_iterable(claim.denials)))


def _is_denied(negative: Claim, positive: Claim) -> bool:
    """Whether the other affirms most of what one denies."""
    affirmed = _affirmed(positive)
    if len(negative.topic & positive.topic) < min(2, len(negative.topic)) or _has_opposites(
        negative, positive
    ):
        return False
    if positive.denials and not any(_affirmed(negative).intersection(one) for one in positive.denials):
        # Both forbid something. They agree, unless one allows the very thing that the other forbids.
        return any(denial and affirmed.issuperset(denial) for denial in negative.denials)
    # A word that it also affirms, as in "never update all; update one", is not what it denies.
    denials = (set(denial) - _said_outside_denials(negative) for denial in negative.denials)
    return any(len(affirmed & denial) > 0.6 * len(denial) for denial in denials)


def _has_opposites(one: Claim, other: Claim) -> bool:
    """Whether one word is turned round, and the rest is much the same. With the sides changed too, they agree."""
    mine, theirs = (
        [word for word, stem in zip(claim.typed, claim.stems, strict=True) if stem not in rest.stems]
        for claim, rest in ((one, other), (other, one))
    )
    turned = [word for word in mine if any(_are_opposite(word, their) for their in theirs)]
    if len(turned) != 1:
        return False
    orders = [
        [word for word in dict.fromkeys(a.content) if word in b.content]
        for a, b in ((one, other), (other, one))
    ]
    if turned[0].lower() in ("before", "after", "avant", "après") and orders[0] != orders[1]:
        return False
    return len(orders[0]) > 1 and min(len(one.topic - other.topic), len(other.topic - one.topic)) <= 1


def _has_another_value(one: Claim, other: Claim) -> bool:
    """Whether each gives a name of its own for the same thing, however the rest is worded."""
    if one.denials or len(one.topic & other.topic) < 2 or _overlap(one, other) < 0.6:
        return False
    return not _leads_to_own_names(one, other).isdisjoint(_leads_to_own_names(other, one))


def _leads_to_own_names(claim: Claim, other: Claim) -> set[str]:
    """The words, such as "with", that stand before a name which the other lacks."""
    places = [at for at, stem in enumerate(claim.stems) if at and stem in claim.topic - other.topic]
    leads = {claim.typed[at - 1].lower() for at in places if is_name(claim.typed[at])}
    return leads & {*_BEFORE_A_VALUE, "in"} if len(places) <= 3 else set()


def subject(text: str) -> frozenset[str]:
    """Roughly its content, without numbers and negations. A contradiction changes only a few of these."""
    return frozenset(map(_bare, TOKEN.findall(canonical(text)))) - {""}


@lru_cache(maxsize=200_000)
def _bare(token: str) -> str:
    word = token.lower().strip("_")
    is_slight = word in BREAKS | NOTHING | NEGATIONS or word in analysis.stop_words(analysis.ENGLISH)
    return "" if is_slight or _is_numbered(word) else analysis.term(word)


def _is_numbered(word: str) -> bool:
    return any(map(str.isdigit, word))


def _same_subject(one: Claim, other: Claim) -> bool:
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


def _one_place_differs(one: Claim, other: Claim) -> bool:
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
    if one.denials or before in _BEFORE_A_SCOPE or len(one.content) < 3:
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
