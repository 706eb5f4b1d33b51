"""Which memories are about one thing, judged by their words alone, so that every clone agrees."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from memcli.store.index import analysis

SMALLEST = 5
LARGEST = 20
# Each memory is compared with a bounded number of others, which keeps the work linear.
HOLDERS_PER_TERM = 100
_MOST_TERMS = 24
_LONGEST_READ = 2000
_SIMILAR = 0.27

Terms = dict[str, str]  # each stem, with the word that it first stood for


def terms_of(text: str) -> Terms:
    words = analysis.words(text[:_LONGEST_READ])
    language = analysis.language_of(words)
    stop = analysis.stop_words(language)
    found: Terms = {}
    for word in words:
        if len(word) > 1 and word not in stop and not word.isdigit() and len(found) < _MOST_TERMS:
            found.setdefault(analysis.term(word, language), word)
    return found


def related(one: Terms, other: Terms) -> bool:
    shared = len(one.keys() & other.keys())
    return shared >= 2 and shared * shared >= _SIMILAR**2 * len(one) * len(other)


def likeliest(terms: Terms, holders: Callable[[str], Iterable[int]]) -> list[int]:
    """The few memories that share the most of these terms."""
    shared: Counter[int] = Counter()
    for term in terms:
        shared.update(holders(term))
    return [at for at, number in shared.most_common(LARGEST) if number >= 2]


def clusters(texts: Sequence[str]) -> list[list[int]]:
    """Groups of positions. Each member is related to its group's centre, so topics do not chain."""
    terms = [terms_of(text) for text in texts]
    holders: dict[str, list[int]] = {}
    for at, found in enumerate(terms):
        for term in found:
            holders.setdefault(term, []).append(at)
    newest = {term: places[-HOLDERS_PER_TERM:] for term, places in holders.items()}
    near = [
        [
            other
            for other in likeliest(found, newest.__getitem__)
            if other != at and related(found, terms[other])
        ]
        for at, found in enumerate(terms)
    ]
    taken: set[int] = set()
    groups = []
    for centre in sorted(range(len(texts)), key=lambda at: -len(near[at])):
        group = [at for at in (centre, *near[centre]) if at not in taken][:LARGEST]
        if centre not in taken and len(group) >= SMALLEST:
            taken.update(group)
            groups.append(sorted(group))
    return sorted(groups)


def topic(texts: Sequence[str]) -> str:
    """The words that most of the texts share."""
    terms = [terms_of(text) for text in texts]
    words = {term: word for found in reversed(terms) for term, word in found.items()}
    common = Counter(term for found in terms for term in found).most_common(3)
    return " ".join(words[term] for term, number in common if number > 1)
