"""How alike two texts are: the cosine of their words, each weighted by how rare it is in the store."""

import math
from collections import Counter
from collections.abc import Mapping

from memcli.store.index import analysis

Vector = dict[str, float]

# A long lesson says what it is about at its start. Its logs and code make it like every other.
_CHARACTERS_READ = 1500
_UNSEEN_TEXTS = 20  # so that in a small store a shared word does not pass for a common one


def terms_of(text: str) -> Counter[str]:
    """The index's terms, without stop words and bare numbers, unless the text has nothing else."""
    if len(text) > _CHARACTERS_READ:
        text = "".join(text.split("```")[::2]).strip() or text
    tokens = analysis.tokens(text[:_CHARACTERS_READ])
    words = [part for token in tokens for part in token.parts]
    language = analysis.language_of(words)
    words += [joined for token in tokens for joined in token.extras]
    stop = analysis.stop_words(language)
    telling = [word for word in words if word not in stop and not word.isdigit()]
    return Counter([analysis.term(word, language) for word in telling or words])


def vector(terms: Counter[str], frequencies: Mapping[str, int], texts: int) -> Vector:
    """`frequencies` says how many of the store's `texts` hold each term."""
    weights = {
        term: (1 + math.log(count)) * math.log((texts + _UNSEEN_TEXTS) / min(frequencies.get(term, 1), texts))
        for term, count in terms.items()
    }
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def cosine(one: Vector, other: Vector) -> float:
    return math.fsum([one[term] * other[term] for term in one.keys() & other.keys()])
