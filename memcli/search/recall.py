"""The memories that a prompt calls for, unasked: for Claude Code's prompt hook and for the proxy."""

from collections.abc import Callable

from memcli.report import excerpt
from memcli.search import ask, brief, search, snippets
from memcli.search.budget import tokens_in
from memcli.store.filters import Filter
from memcli.store.workspace import Entry, Workspace

_HEADING = "From the team's memory (mem), possibly relevant:\n"
_MOST_MEMORIES = 3
_CANDIDATES = 8
_WHOLE_UP_TO = 400


def relevant(
    workspace: Workspace, prompt: str, is_known: Callable[[str, str], bool], budget: float = float("inf")
) -> str:
    """`is_known` gets a memory's body and its line, and says whether the reader has it already."""
    # "yes" and "continue" ask about nothing, though some memory holds the word.
    word = prompt.strip().rstrip(".!")
    if not word or (word.isascii() and word.isalpha() and word[1:].islower()):
        return ""
    workspace.refresh(warn=False)
    result = search.find(workspace, prompt, Filter(), _CANDIDATES, literal=True)
    chosen: dict[Entry, str] = {}
    budget -= tokens_in(_HEADING)
    for found in ask.convincing(result):
        body = found.entry.record.body
        part = snippets.around(body, result.terms) if len(body) > _WHOLE_UP_TO else body
        line = brief.line_for(found.entry, result.health, excerpt(part, _WHOLE_UP_TO))
        cost = tokens_in(line)
        if len(chosen) < _MOST_MEMORIES and cost <= budget and not is_known(body, line):
            chosen[found.entry] = line
            budget -= cost
    if not chosen:
        return ""
    workspace.note("search", list(chosen))
    return _HEADING + "".join(chosen.values())
