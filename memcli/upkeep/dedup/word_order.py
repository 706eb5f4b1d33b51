"""Whether two claims with the same terms also have them in the same roles.

Each is cut into clauses, and each clause into its core and the phrases that a preposition opens. A phrase may move
within its clause, and a passive may become active. Any other change of order is a change of meaning.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memcli.upkeep.dedup.claims import Term, is_number
from memcli.upkeep.dedup.word_lists import AFTER, BEFORE, NOT, ONLY, USE

Terms = Sequence[Term]

CONNECTIVES = {
    BEFORE,
    AFTER,
    "if",
    "unless",
    "until",
    "whil",
    "or",
    "and",
    "but",
    "then",
    "than",
    "becaus",
    "except",
}
_MEANS = {"with", "by"}  # "managed by" and "managed with" say the same
_ADVERBS = {"manualli", "automaticalli"}  # as stems; they may stand anywhere
_MAY_BE_LEFT_OUT = {"in", "of", "for", "as"}


class _Clause(NamedTuple):
    core: Terms
    phrases: list[Terms]


def says_the_same(one: Terms, other: Terms, *, across_voices: bool) -> bool:
    theirs = _clauses(other)
    return any(
        len(mine) == len(theirs)
        and all(
            word == their_word and _same_clause(terms, their_terms, across_voices)
            for (word, terms), (their_word, their_terms) in zip(mine, theirs, strict=True)
        )
        for mine in _orders(_clauses(one))
    )


def _clauses(terms: Terms) -> list[tuple[str, list[Term]]]:
    """Each with the word that joins it to the one before."""
    clauses: list[tuple[str, list[Term]]] = [("", [])]
    for term in terms:
        if term.text in CONNECTIVES:
            clauses.append((term.text, []))
        else:
            clauses[-1][1].append(term)
    return clauses


def _orders(clauses: list[tuple[str, list[Term]]]) -> Iterator[list[tuple[str, list[Term]]]]:
    yield clauses
    if len(clauses) == 2 and clauses[1][0] in (BEFORE, AFTER):
        (_, first), (word, second) = clauses
        yield [("", second), (AFTER if word == BEFORE else BEFORE, first)]


def _same_clause(one: Terms, other: Terms, across_voices: bool) -> bool:
    if sorted(term.text for term in one) != sorted(term.text for term in other):
        return False
    if _aligned(one, other) or _compounded(one, other) or _compounded(other, one):
        return True
    return any(
        _aligned(mine.core, theirs.core) and _same_phrases(mine.phrases, theirs.phrases)
        for mine in _readings(one, across_voices)
        for theirs in _readings(other, across_voices)
    )


def _aligned(one: Terms, other: Terms) -> bool:
    return len(one) == len(other) and all(map(_same_term, one, other))


def _same_term(one: Term, other: Term) -> bool:
    roles = {one.role, other.role}
    return (one.text, one.is_past) == (other.text, other.is_past) and (
        len(roles) == 1
        or ("" in roles and roles - {""} <= _MAY_BE_LEFT_OUT)
        or (roles == _MEANS and not is_number(one.text))
    )


def _same_phrases(mine: list[Terms], theirs: list[Terms]) -> bool:
    """Two phrases of one kind keep their order, since each may belong to a word of its own."""

    def kind(phrase: Terms) -> str:
        return "by" if phrase[0].role in _MEANS else phrase[0].role

    return len(mine) == len(theirs) and all(map(_aligned, sorted(mine, key=kind), sorted(theirs, key=kind)))


def _compounded(one: Terms, other: Terms) -> bool:
    """ "The port of the API" and "the API port"."""
    differing = [at for at, (a, b) in enumerate(zip(one, other, strict=True)) if a.text != b.text]
    start, end = (differing[0], differing[-1] + 1) if differing else (0, 0)
    return any(
        one[cut].role in ("of", "for")
        and not any(term.role for term in one[start + 1 : cut])
        and not (follower := other[start + end - cut]).role
        and not follower.is_predicate
        and not any(is_number(term.text) or term.text in (NOT, ONLY) for term in one[start:end])
        and _aligned([*one[:start], *one[cut:end], *one[start:cut], *one[end:]], other)
        for cut in range(start + 1, end)
    )


def _readings(terms: Terms, across_voices: bool) -> Iterator[_Clause]:
    clause = core, phrases = _parted(_with_only_late(terms))
    yield clause
    words = [term.text for term in core]
    verb = next((at for at, term in enumerate(core) if term.is_passive), 0)
    if verb:
        start = verb - (words[verb - 1] == NOT)
        active = [*core[start:verb], core[verb]._replace(is_past=False), *core[:start], *core[verb + 1 :]]
        if across_voices:
            yield _Clause(active, phrases)
        yield from _with_subject("by", active, phrases)
    if words[:1] == [USE]:  # "use UTC for timestamps"
        yield from _with_subject("for", core, phrases)
    if "need" in words[1:] and core[0].is_gerund and not phrases:  # "building it needs Java"
        need = words.index("need")
        yield _Clause(core[need:], [[core[0]._replace(role="to"), *core[1:need]]])
    if len(core) == 2 and core[0].is_gerund:  # "after changing a key" and "after a key change"
        yield _Clause(core[::-1], phrases)


def _with_subject(role: str, core: Terms, phrases: list[Terms]) -> Iterator[_Clause]:
    for at, (first, *rest) in enumerate(phrases):
        if first.role == role and not is_number(first.text):
            yield _Clause([first._replace(role=""), *rest, *core], phrases[:at] + phrases[at + 1 :])


def _with_only_late(terms: Terms) -> Terms:
    """ "Is only reachable over" and "is reachable only over"."""
    for at in range(1, len(terms) - 2):
        if terms[at].text == ONLY and terms[at].is_predicate and not terms[at + 1].role:
            return [*terms[:at], terms[at + 1], terms[at], *terms[at + 2 :]]
    return terms


def _parted(terms: Terms) -> _Clause:
    core: list[Term] = []
    phrases: list[list[Term]] = []
    is_open = False
    for term in terms:
        if term.text in _ADVERBS and not term.role:
            phrases.insert(0, [term])
            continue
        if term.role:
            phrases.append([])
            is_open = True
        elif is_open and (term.is_predicate or (term.follows_article and not core)):
            core += phrases.pop() if core else []  # a phrase within the subject belongs to it
            is_open = False
        (phrases[-1] if is_open else core).append(term)
    # What "not" or "only" applies to depends on the phrase that follows it.
    is_fixed = any(term.text == ONLY for term in terms) or any(
        term.text == NOT and (following.role or following.text in _ADVERBS)
        for term, following in pairwise(terms)
    )
    return _Clause(terms, []) if is_fixed else _Clause(core, list(phrases))
