"""What a short text claims: its words in order, which of them it denies, and what it is about."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from memcli.record.names import canonical
from memcli.store.index import analysis

LONGEST = 400  # characters; a longer text is no single statement
# A name with its inner punctuation (a flag, path or version), a comparison, or the end of a clause.
TOKEN = re.compile(r"(?:(?<!\w)--?)?\w+(?:(?:[-./:]|,(?=\d))\w+)*[+#/]*|[<>]=?|[=,.;:(]")
_CONTRACTION = re.compile(r"(?i)(?:(?<=can)(?:'t|not)|(?<!ca)n't)\b")
_KEPT_OUT = re.compile(r"(?i)(\bke(?:ep|pt)\b[^.,;]{0,80}?)\bout of\b")
_QUANTITY = re.compile(r"(?<![\w.-])v?(\d[\d.]*)([A-Za-z]{0,3})\b")
BREAKS = frozenset(",.;:(")
NOTHING = frozenset(["a", "an", "the", "always", "le", "la", "les", "l", "ne", "n", "toujours"])
NEGATIONS = frozenset(["not", "never", "no", "avoid", "instead", "rather", "nor", "nobody", "pas", "jamais"])
# "Never X without Y" and "never X more than Y" set a condition, and allow X.
_CONDITIONS = frozenset(["without", "unless", "until", "sans", "more", "less", "fewer"])
_NEW_CLAUSE = frozenset(["because", "so", "since", "but", "car", "mais"])
_BEFORE_A_SCOPE = frozenset(["for", "of", "in", "from", "under", "when", "pour", "de", "dans", "en"])
_LINKS_A_VALUE = frozenset(["is", "are", "has", "have", "must", "can", "should", "est", "sont"])
# An order opens with its verb, where any other sentence opens with its subject.
_ORDERS = frozenset(
    "add ask build call check commit create delete deploy do edit execute install keep launch make pass pin prefer "  # noqa: SIM905
    "push put remove restart run send set start store update use wrap write".split()
)


class Claim(NamedTuple):
    typed: list[str]
    stems: list[str]  # one for each typed word
    content: list[str]  # the stems that carry the meaning
    denials: list[list[str]]  # the content from each negation to the end of its clause

    @property
    def topic(self) -> set[str]:
        """Its content without the quantities."""
        return {word for word in self.content if not word[0].isdigit()}


def claims(one: str, other: str) -> tuple[Claim, Claim]:
    language = analysis.language_of(analysis.words(f"{one} {other}"))
    return _claim(one, language), _claim(other, language)


def denies(text: str) -> bool:
    return any(word.lower() in NEGATIONS for word in TOKEN.findall(_spelled_out(text)))


def _spelled_out(text: str) -> str:
    text = _KEPT_OUT.sub(r"\1not in", text)
    return _QUANTITY.sub(r"\1 \2", _CONTRACTION.sub(" not", canonical(text).replace("’", "'")))


@lru_cache(maxsize=1024)
def _claim(text: str, language: str) -> Claim:
    stop = analysis.stop_words(language)
    claim = Claim([], [], [], [])
    is_denying = False
    for token in TOKEN.findall(_spelled_out(text)):
        word = token if token[0] == "-" or token in BREAKS else token.lower().replace(",", "")
        if word in BREAKS or word in _NEW_CLAUSE:
            is_denying = False
        elif word not in NOTHING:
            claim.typed.append(token)
            claim.stems.append(analysis.term(word, language) if word.isalpha() and word not in stop else word)
            if word in _CONDITIONS and is_denying:
                is_denying = False
                claim.denials.pop()
            elif word in NEGATIONS or word in ("without", "sans"):
                if not is_denying:
                    claim.denials.append([])
                is_denying = True
            elif word not in stop:
                claim.content.append(claim.stems[-1])
                if is_denying and not word.endswith("ly"):
                    claim.denials[-1].append(claim.stems[-1])
    return claim


class Swap(NamedTuple):
    """A place where each of two claims has words that the other lacks."""

    start: int  # in the first claim's words
    end: int
    mine: list[str]  # as typed
    theirs: list[str]


def swaps(one: Claim, other: Claim) -> list[Swap]:
    found = []
    own = one.topic - other.topic, other.topic - one.topic
    matcher = SequenceMatcher(None, one.stems, other.stems, autojunk=False)
    for _, start, end, their_start, their_end in matcher.get_opcodes():
        mine = [one.typed[at] for at in range(start, end) if one.stems[at] in own[0]]
        theirs = [other.typed[at] for at in range(their_start, their_end) if other.stems[at] in own[1]]
        if mine and theirs:
            found.append(Swap(start, end, mine, theirs))
    return found


def is_name(word: str) -> bool:
    return not (word.isalpha() and word.islower())


def have_other_subjects(one: str, other: str) -> bool:
    """Whether they are built alike, but about different things: "The API listens on…", "The worker listens on…"."""
    if max(len(one), len(other)) > LONGEST:
        return False
    mine, theirs = claims(*sorted([one, other]))
    outlines = (["0" if stem[0].isdigit() else stem for stem in claim.stems] for claim in (mine, theirs))
    first, second = outlines
    if SequenceMatcher(None, first, second, autojunk=False).ratio() < 0.45:
        return False
    found = swaps(mine, theirs)
    return any(_is_of_the_subject(mine, theirs, swap, is_alone=len(found) == 1) for swap in found)


def _is_of_the_subject(one: Claim, other: Claim, swap: Swap, *, is_alone: bool) -> bool:
    before = [word.lower() for word in one.typed[: swap.start]]
    leading = [stem for stem in one.stems[: swap.start] if stem in one.content]
    is_order = any(_is_an_order(claim) for claim in (one, other))
    if not is_order and len(leading) <= 1 and not _LINKS_A_VALUE.intersection(before):
        return not leading or swap.end < len(one.stems) - 1
    if before and before[-1] in _BEFORE_A_SCOPE:
        # In "are stored in Redis" the name is what is said, and not where it holds.
        is_said = before[-1] == "in" and _LINKS_A_VALUE.intersection(before[-3:-2]) and is_alone
        return not (is_said and any(map(is_name, swap.mine + swap.theirs)))
    names = [any(map(is_name, words[not swap.start :])) for words in (swap.mine, swap.theirs)]
    is_object = is_order and len(leading) == 1 and before[-1:] not in (["use"], ["prefer"])
    # One can forbid many things at once, and two changes make another statement.
    is_forbidden = bool(leading and one.denials and other.denials and is_alone)
    return is_forbidden or (any(names) and (is_object or not is_alone))


def _is_an_order(claim: Claim) -> bool:
    words = [word.lower() for word in claim.typed]
    return (
        bool(words)
        and (words[0] in NEGATIONS or words[0] in _ORDERS)
        and not _LINKS_A_VALUE & set(words[1:3])
    )
