"""Whether two claims are one, contradict each other, or are merely alike.

No score makes a duplicate: every term of each claim must be in the other, in an order that means the same.
"""

import re
from collections.abc import Sequence
from typing import Literal

from memcli.upkeep.dedup.claims import Claim, is_number, stem
from memcli.upkeep.dedup.word_lists import EXCLUSIVE, NOT, ONLY, USE
from memcli.upkeep.dedup.word_order import CONNECTIVES, says_the_same

Relation = Literal["duplicate", "conflict", "similar"]
_WORTH_A_LOOK = 0.2
_ALIKE = 0.5
_LOGIC = {*CONNECTIVES, NOT, ONLY, "without"}
_GROUPS = [{*group.split(), *map(stem, group.split())} for group in EXCLUSIVE.split(",")]


def compare(one: Claim, other: Claim) -> Relation | None:
    differs_in_case = one.cased and other.cased and one.cased != other.cased
    if one.literal == other.literal:
        return "similar" if differs_in_case else "duplicate"
    overlap = _overlap(set(one.words), set(other.words))
    if one.terms and other.terms and overlap >= _WORTH_A_LOOK:
        moods = {one.mood, other.mood}
        # "Encrypt the backups" asks for what "the backups are encrypted" reports.
        if overlap >= _ALIKE and says_the_same(one.terms, other.terms, across_voices=moods != {"", "is"}):
            return "similar" if moods == {"must", "is"} or differs_in_case else "duplicate"
        if _contradict(one, other):
            return "conflict"
    return "similar" if overlap >= _ALIKE else None


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _contradict(one: Claim, other: Claim) -> bool:
    mine, theirs = set(one.words), set(other.words)
    if mine == theirs:
        return _swapped(one.words, other.words) or _sources(one) != _sources(other)
    left, right = mine - theirs, theirs - mine
    opposed = {word for group in _GROUPS if group & left and group & right for word in group & (left | right)}
    if any(map(is_number, left)) and any(map(is_number, right)):
        opposed |= set(filter(is_number, left | right))
    versioned = set(map(_unversioned, left)) & set(map(_unversioned, right))
    opposed |= {word for word in left | right if _unversioned(word) in versioned}
    opposed |= {NOT} & (left | right)
    shared, left, right = mine & theirs, left - opposed, right - opposed
    if any(
        _about(claim, {w for w in opposed if w[0].isalpha() and not w.isalpha()}) for claim in (one, other)
    ):
        return False  # "node1" and "node2" are two subjects
    if not shared - _LOGIC - {USE}:
        return False
    if left and right and (_about(one, left) and _about(other, right)):
        return False
    if opposed:
        is_added_to = not (left and right) and opposed != {NOT}
        return _overlap(mine - opposed, theirs - opposed) >= (0.4 if is_added_to else 0.55)
    if shared & {NOT, "has"}:  # one can forbid, or have, many things at once
        return False
    return len(shared) >= max(len(left), len(right), 2) and _names_another(one, left, other, right)


def _sources(claim: Claim) -> list[str]:
    return [term.text for term in claim.terms if term.role == "from"]


def _unversioned(word: str) -> str:
    return word if word.isalpha() or "/" in word else re.sub(r"\d[\d.]*", "0", word)


def _about(claim: Claim, words: set[str]) -> bool:
    """Whether any of these words says what the claim is about: its subject, or where it applies."""
    verb = next((at for at, term in enumerate(claim.terms) if term.is_predicate), 1)
    role = ""
    for at, term in enumerate(claim.terms):
        role = term.role or ("" if term.is_predicate else role)
        is_scope = role in ("for", "of") or (role == "in" and at > verb + 1)
        if term.text in words and (at < verb or is_scope):
            return True
    return False


def _swapped(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two terms changed sides around a third, or a negation changed its object."""
    order = [other.index(word) for word in dict.fromkeys(one)]
    is_reversed = any(max(order[:at]) > order[at] > min(order[at + 1 :]) for at in range(1, len(order) - 1))
    pivots = {NOT} & set(one)
    return is_reversed or any(one[one.index(word) :][:2] != other[other.index(word) :][:2] for word in pivots)


def _names_another(one: Claim, left: set[str], other: Claim, right: set[str]) -> bool:
    """The same statement about the same subject, with another value in one place."""
    if not left or not right or max(len(left), len(right)) > 2 or _about(one, left) or _about(other, right):
        return False
    a, b = (next(t for t in claim.terms if t.text in own) for claim, own in ((one, left), (other, right)))
    at = one.terms.index(a)
    is_value = (a.is_name and b.is_name) or bool(a.role) or one.words[at - 1] == USE or a is one.terms[-1]
    return a.role == b.role and is_value and one.words[at - 1] == other.words[other.terms.index(b) - 1]
