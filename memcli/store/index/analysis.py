"""Text to words, and words to the terms of the index. Whoosh gives the stemmers and the stop words."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# A run of CJK characters, or a name whose parts may be joined by `_`, `.` or `-`.
_TOKEN = rf"[{_CJK}]+|[^\W_{_CJK}]+(?:[_.-][^\W_{_CJK}]+)*"
# The same for other text. Compiling the CJK ranges takes 10 ms, which most commands can save.
_PLAIN_TOKEN = r"[^\W_]+(?:[_.-][^\W_]+)*"
_ASCII_TOKEN = re.compile(r"[a-zA-Z0-9]+(?:[_.-][a-zA-Z0-9]+)*")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_.-]")
_LONGEST_WORD = 64
ENGLISH = "en"
# What is left of a contraction, and the verbs that only make a sentence a question.
_MORE_STOP_WORDS = "d ll m re ve would could shall might may must"


class Token(NamedTuple):
    parts: tuple[str, ...]  # in lower case, in the text's order
    extras: tuple[str, ...] = ()  # the parts as one word; single CJK characters


def _is_cjk(word: str) -> bool:
    return word >= "\u3040" and re.match(f"[{_CJK}]", word) is not None


def _pattern(text: str) -> re.Pattern[str]:
    return _ASCII_TOKEN if text.isascii() else re.compile(_TOKEN if max(text) >= "\u3040" else _PLAIN_TOKEN)


@lru_cache(maxsize=200_000)
def _token(raw: str) -> Token:
    if _is_cjk(raw):
        # These scripts have no spaces, so every two characters count as a word.
        return Token(
            tuple(raw[at : at + 2] for at in range(max(len(raw) - 1, 1))), tuple(raw) * (len(raw) > 1)
        )
    parts = tuple(part.lower()[:_LONGEST_WORD] for part in _CAMEL_HUMP.split(raw) if part)
    return Token(parts, ("".join(parts)[:_LONGEST_WORD],) if len(parts) > 1 else ())


def tokens(text: str) -> list[Token]:
    text = unicodedata.normalize("NFKC", text)
    return list(map(_token, _pattern(text).findall(text)))


def words(text: str) -> list[str]:
    return [part for token in tokens(text) for part in token.parts]


def flat(text: str) -> str:
    """Only its words, each between spaces, so that one text can be looked for in another."""
    return f" {' '.join(words(text))} "


def spans(text: str) -> Iterable[tuple[int, int, Token]]:
    return ((found.start(), found.end(), _token(found[0])) for found in _pattern(text).finditer(text))


def folded(word: str) -> str:
    """Without accents."""
    if word.isascii() or _is_cjk(word):
        return word
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold()))) or word


@cache
def stop_words(language: str) -> frozenset[str]:
    listed = _stop_lists().get(language, frozenset())
    return listed | frozenset(_MORE_STOP_WORDS.split()) if language == ENGLISH else listed


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    from whoosh.lang.stopwords import stoplists

    return dict(stoplists)


@cache
def _telling_stop_words() -> dict[str, frozenset[str]]:
    """By language. A word that English has too tells nothing of another."""
    english = stop_words(ENGLISH)
    return {name: listed if name == ENGLISH else listed - english for name, listed in _stop_lists().items()}


@lru_cache(maxsize=200_000)
def _languages_of(word: str) -> list[str]:
    return [name for name, listed in _telling_stop_words().items() if word in listed and len(word) > 1]


def language_of(text_words: list[str]) -> str:
    """By its stop words. English, unless another language clearly has more of them."""
    votes = Counter(language for word in text_words[:200] for language in _languages_of(word))
    best = max(sorted(votes), key=lambda language: (votes[language], language == "fr"), default=ENGLISH)
    if votes[best] > votes[ENGLISH] + 1 or (
        votes[best] > votes[ENGLISH] and not "".join(text_words[:200]).isascii()
    ):
        return best
    first = next((word[0] for word in text_words[:5] if not word.isascii()), "")
    return "ru" if "а" <= first <= "я" else "ar" if "\u0600" <= first <= "\u06ff" else ENGLISH


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    with warnings.catch_warnings(action="ignore"):  # Whoosh's source upsets Python 3.12 and later
        if language == ENGLISH:
            # The other stemmers import urllib, which would double the cost of most searches.
            from whoosh.lang.porter2 import stem
        else:
            from whoosh.lang import stemmer_for_language

            stem = stemmer_for_language(language)
    return stem  # type: ignore[no-any-return]


@lru_cache(maxsize=200_000)
def term(word: str, language: str = ENGLISH) -> str:
    if not word.isalpha() or _is_cjk(word):
        return folded(word)
    try:
        return folded(_stemmer(language)(folded(word) if language == ENGLISH else word)) or folded(word)
    except Exception:  # some stemmers trip over foreign words, and the Arabic one over today's `re`
        return folded(word)


def name_of(text: str) -> str:
    """A title or key as the words by which another text would mention it."""
    return " ".join(map(folded, words(re.sub(r" \([^()]*\)$", "", text[:200]))))
