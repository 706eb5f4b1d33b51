"""The groups that may be consolidated. They are judged by words alone, so that every clone agrees."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from memcli.formats.model import home_of
from memcli.record.kinds import behaviour
from memcli.record.model import Record
from memcli.store.index import analysis
from memcli.store.index import terms as index_terms
from memcli.store.workspace import Entry, Workspace

SMALLEST = 5
LARGEST = 20
# Each memory is compared with a bounded number of others, which keeps the work linear.
HOLDERS_PER_TERM = 100
_MOST_TERMS = 24
_MOST_ASKED = 12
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


# A summary could not honour these for one of its statements alone.
_OWN_TERMS = ("mem.ttl", "mem.cites", "mem.valid_from", "mem.valid_until")


def may_consolidate(record: Record) -> bool:
    return (
        behaviour(record.kind).second_write == "supersede"
        and record.kind != "summary"
        and "mem.created_at" in record.attributes
        and record.content_type != "application/json"
        and not (record.pinned or home_of(record) or record.lifecycle.expires_at)
        and not any(name in record.attributes for name in _OWN_TERMS)
    )


def groups(workspace: Workspace) -> list[list[Entry]]:
    places: dict[tuple[str, str, str | None], list[Entry]] = {}
    for entry in sorted(
        (e for e in workspace.entries() if not e.store.is_pool), key=lambda entry: entry.precedence
    ):
        if entry.state == "live" and may_consolidate(entry.record):
            address = entry.record.address
            places.setdefault((entry.store.name, address.level, address.value), []).append(entry)
    return [
        [entries[at] for at in group]
        for entries in places.values()
        for group in clusters([entry.record.body for entry in entries])
    ]


def group_size(workspace: Workspace, record: Record, *, private: bool) -> int:
    """The size of the group around a record that was just written, or 0. It reads a bounded part of the index."""
    if not may_consolidate(record):
        return 0
    store = workspace.user if private or record.is_private else workspace.repo
    terms = terms_of(record.body)
    known = index_terms.frequencies(store.index, terms)
    rows = index_terms.best_rows(store.index, sorted(known, key=known.__getitem__)[:_MOST_ASKED], LARGEST)
    size = 1 + sum(
        entry.state == "live"
        and entry.record.id not in (record.id, *record.retires)
        and entry.record.address == record.address
        and may_consolidate(entry.record)
        and related(terms, terms_of(entry.record.body))
        for entry in workspace.having("row", rows, store)
    )
    return size if size >= SMALLEST else 0
