"""A text as the terms of its claim, in a standard order, without the words that add nothing."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from memcli.upkeep.dedup.word_lists import (
    AFTER,
    ARTICLES,
    BEFORE,
    ENGLISH,
    FRENCH,
    NOT,
    ONLY,
    UNCHANGED_PARTICIPLES,
    UNITS,
    USE,
    Wording,
)

_LONGEST = 600  # characters; more is a document, which only its copy repeats
_LANGUAGES = {"en": ENGLISH, "fr": FRENCH}
# A name with its punctuation (a flag, path or version), a comparison, or any other sign.
_TOKEN = re.compile(
    r"[-~./$@*]*\w+(?:(?:[-./:=@*]+|,(?=\d))\w+)*(?:[+#]+|/[*/]*)?|[<>!=]=|(?<=\s)\.\.?(?=\s\w)|\S"
)
_MARKUP = re.compile(r"(?<![\w/*])(\*{1,2}|_)([^\W_][^*_]*)\1(?![\w/*])")
_QUANTITY = re.compile(r"v?(\d[\d.]*)([a-z]{0,3})")
_PUNCTUATION = set(",.;:!()—–-")
_MOODS = (
    ("must", r"\b(must|should|shall|doit|doivent)\b"),
    ("is", r"\b(is|are|gets?|est|sont)\b"),
    ("we", r"(^|, )(we|on|nous) "),
)
_SIDE_CLAUSE = re.compile(r"\b(if|when|whenever|unless|because|before|after|that|which|si|quand)\b[^,]*")
_CASE_COUNTS = re.compile(r"\b\w++=\w++|\b[^\W_]++_\w++|(?<=\d) ?[kKmMGT]i?[bB]\b")
_OPENERS = (BEFORE, AFTER, "if", "unless", "until", "whil", "becaus")


class Term(NamedTuple):
    text: str
    role: str = ""  # the class of the preposition before it
    is_name: bool = False
    is_predicate: bool = False  # the subject ends before it
    is_gerund: bool = False
    is_past: bool = False
    is_passive: bool = False
    follows_article: bool = False


@dataclass(frozen=True)
class Claim:
    literal: str
    terms: tuple[Term, ...]
    words: tuple[str, ...]
    mood: str = ""  # must, is or we: what should be so is not what is so
    cased: frozenset[str] = frozenset()  # settings, identifiers and units, where case counts


def is_number(word: str) -> bool:
    return word.lstrip("-~.$")[:1].isdigit()


@lru_cache(maxsize=4096)
def claim_of(text: str) -> Claim:
    text = text.strip()
    if len(text) > _LONGEST or text.startswith(("{", "[")) or re.search(r"```|\n[ \t]", text):
        return Claim(text, (), tuple(re.findall(r"\w+", text[: _LONGEST * 10].lower())))
    text = _MARKUP.sub(r"\2", unicodedata.normalize("NFKC", text).replace("’", "'"))
    text = " ".join(re.sub(r'[`"“”«»]', "", text).split())
    literal = " ".join(map(_cased, _TOKEN.findall(text.rstrip(".! "))))
    cased = frozenset(() if text.islower() else map(str.strip, _CASE_COUNTS.findall(text)))
    language = max(_LANGUAGES, key=lambda name: len(_known_words(name).intersection(literal.split())))
    for pattern, plain in _phrases(language):
        text = pattern.sub(plain, text)
    terms = _in_order(_clauses(_TOKEN.findall(text), language))
    main = _SIDE_CLAUSE.sub("", text.lower())
    mood = next((name for name, pattern in _MOODS if re.search(pattern, main)), "")
    return Claim(literal, tuple(terms), tuple(term.text for term in terms), mood, cased)


def stem(word: str, wording: Wording = ENGLISH) -> str:
    if not word.isalpha() or not re.search("[aeiouyé]", word):  # "https" is no plural
        return word
    if len(word) > 3 and not word.endswith(("ss", "us", "is")):
        word = word.removesuffix("s")
    for ending in wording.endings:
        if word.endswith(ending) and len(word) > len(ending) + 1 and not word.endswith("eed"):
            word = re.sub(r"([bgmnpt])\1$", r"\1", word.removesuffix(ending))
            return _without_vowel(word + "e" * (len(word) < 3))
    return _without_vowel(word)


def _without_vowel(word: str) -> str:
    return re.sub(r"(?<=...)e$", "", re.sub(r"(?<=..)y$", "i", word))


def _cased(token: str) -> str:
    """Case counts in a flag or a path."""
    return token if token[0] == "-" or "/" in token else token.lower()


@cache
def _known_words(language: str) -> set[str]:
    wording = _LANGUAGES[language]
    # A class goes by an English word in every language.
    classes = wording.prepositions | wording.synonyms
    classed = [word for word, name in classes.items() if word != name or language == "en"]
    return set(filter(str.isalpha, [*wording.fillers, *wording.auxiliaries, *classed]))


@cache
def _phrases(language: str) -> list[tuple[re.Pattern[str], str]]:
    phrases = _LANGUAGES[language].phrases
    return [(re.compile(rf"(?<![\w/-])(?:{old})(?![\w/-])", re.IGNORECASE), new) for old, new in phrases]


@cache
def _synonyms(language: str) -> dict[str, str]:
    wording = _LANGUAGES[language]
    return {stem(word, wording): stem(meaning) for word, meaning in wording.synonyms.items()}


@lru_cache(maxsize=50_000)
def _parts(word: str, language: str) -> list[tuple[str, bool]]:
    """The word's root, or a quantity's number and unit, each with whether it was a participle."""
    wording, parts = _LANGUAGES[language], [word]
    if quantity := _QUANTITY.fullmatch(
        re.sub(r"(?<=\d),(?=\d{3}\b)", "", word) if language == "en" else word
    ):
        parts = [quantity[1], UNITS.get(quantity[2], quantity[2])]
    found = []
    for part in filter(None, parts):
        root = stem(part, wording)
        root = _synonyms(language).get(root, root)
        found.append((BEFORE if root == "befor" else root, bool(re.fullmatch(wording.participle, part))))
    return found


def _clauses(tokens: list[str], language: str) -> list[list[Term]]:
    wording = _LANGUAGES[language]
    clauses: list[list[Term]] = [[]]
    role, is_predicate, follows_be = "", False, False
    for at, token in enumerate(tokens):
        word = _cased(token)
        is_name = (at > 0 and token != token.lower()) or not token.isalpha()
        is_acronym = token.isupper() and at > 0 and len(token) < 3  # "plan A", "IT"
        if token in _PUNCTUATION:
            # A preposition with no object is a claim in itself: "logging is on".
            clauses[-1] += [Term(role)] * bool(role)
            role = ""
            clauses.append([])
        elif word in wording.fillers and not is_acronym:
            continue
        elif word in wording.auxiliaries:
            is_predicate, follows_be = True, follows_be or word in wording.forms_of_be
        elif word in wording.prepositions:
            clauses[-1] += [Term(role)] * bool(role)
            role = wording.prepositions[word]
        else:
            follows_article = at > 0 and tokens[at - 1].lower() in ARTICLES
            is_verb = at > 1 and not is_name and word.endswith("s") and not word.endswith(("ss", "us"))
            for root, is_participle in _parts(word, language):
                is_past = is_participle or (follows_be and word in UNCHANGED_PARTICIPLES)
                term = Term(
                    root,
                    role,
                    is_name,
                    is_predicate=is_predicate or is_verb or root in (USE, "need", NOT),
                    is_gerund=word.endswith("ing"),
                    is_past=is_past,
                    is_passive=is_past and follows_be,
                    follows_article=follows_article,
                )
                clauses[-1].append(term)
                role, is_predicate, follows_be = "", False, follows_be and root in (NOT, ONLY)
    clauses[-1] += [Term(role)] * bool(role)
    return [clause for clause in clauses if clause]


def _in_order(clauses: list[list[Term]]) -> list[Term]:
    """An opening condition goes after what it is about."""
    if len(clauses) > 1 and (clauses[0][0].text in _OPENERS or clauses[0][0].role):
        clauses[:2] = clauses[1], clauses[0]
    return [term for clause in clauses for term in clause]
