"""The memories that share enough words with a prompt or an error to be given unasked."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memcli.search import relevance
from memcli.search.keywords import Keywords
from memcli.search.query import Query
from memcli.search.ranking import Ranking
from memcli.search.search import Entries, Found, best_of
from memcli.store.workspace import Entry, Workspace

_CANDIDATES = 8
# Where a file lies on this machine, and the place in it: no lesson shares those.
_INCIDENTAL = re.compile(r"(?<![\w.:/@-])(?:file://)?(?:/[\w.@-]+){2,}/|(?<=[a-z]):\d+:\d+")


class Match(NamedTuple):
    found: Found
    terms: set[str]  # of the question
    shared: list[str]  # its words that the memory holds


def matches(workspace: Workspace, questions: Sequence[str], may_come: Callable[[Entry], bool]) -> list[Match]:
    """The likeliest first. By words alone, since a hook has no time to load a model."""
    keywords, entries = Keywords([store.index for store in workspace.stores]), Entries(workspace)
    applying: list[tuple[float, Match]] = []
    for question in (_INCIDENTAL.sub("", question) for question in questions):
        ranking = Ranking(keywords, None, Query(question, may_have_typos=False), entries.load)
        ranking.first_round(_CANDIDATES)
        terms = {term for word in ranking.words for term in word.terms}
        for odds, one in relevance.applying(best_of(ranking, entries, _CANDIDATES), ranking, question):
            if may_come(one.entry):
                applying.append((odds, Match(one, terms, relevance.shared_words(one, ranking))))
    return [match for _, match in sorted(applying, key=lambda it: -it[0])]
