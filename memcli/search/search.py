"""Search, over all the stores that a folder sees."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from memcli.errors import BadInput
from memcli.record.globs import covers
from memcli.record.kinds import appends
from memcli.record.model import Record
from memcli.search import snippets
from memcli.search.budget import tokens_in, within
from memcli.search.keywords import Keywords, Place, Word
from memcli.search.meaning.model_in_use import meaning_for
from memcli.search.query import Query, parse
from memcli.search.ranking import Ranking
from memcli.search.signals import Candidate
from memcli.store.decay import Health
from memcli.store.filters import Filter
from memcli.store.index import analysis
from memcli.store.results import Hit
from memcli.store.workspace import Entry, Workspace


class Found(NamedTuple):
    entry: Entry
    candidate: Candidate
    score: float


@dataclass
class Search:
    found: list[Found]
    ranking: Ranking
    health: Health

    @property
    def words(self) -> list[Word]:
        return self.ranking.words

    @property
    def terms(self) -> set[str]:
        return {term for word in self.words for term in word.terms}

    def hits(self) -> list[Hit]:
        terms, weights = self.terms, self.ranking.weights
        return [
            Hit(
                entry.record,
                round(score, 4),
                entry.store.name,
                round(self.health.strength(entry), 4),
                bool(self.health.stale(entry)),
                snippets.around(entry.record.body, terms),
                candidate.via or None,
                {
                    name: part
                    for name, value in candidate.signals.items()
                    if (part := round(getattr(weights, name) * value, 4))
                },
            )
            for entry, candidate, score in self.found
        ]


def search(workspace: Workspace, text: str, wanted: Filter, limit: int) -> Search:
    """Search, and log it."""
    if limit < 0:
        raise BadInput("the limit cannot be negative")
    workspace.refresh()
    result = find(workspace, text, wanted, limit)
    workspace.note("search", [found.entry for found in result.found])
    return result


def within_budget(hits: list[Hit], budget: int | None) -> list[Hit]:
    """The hits that fit in so many tokens as lines. A first line is shortened to fit."""
    if budget is None:
        return hits
    if hits and (room := (budget - tokens_in(hits[0].record.key) - 10) * 3) > 20:
        first = hits[0].snippet.encode()[:room].decode(errors="ignore")
        hits = [replace(hits[0], snippet=first if first == hits[0].snippet else f"{first}…"), *hits[1:]]
    return within(
        hits, lambda hit: f"{hit.record.key} {hit.record.kind} {hit.via or ''} {hit.snippet}", budget
    )


def find(workspace: Workspace, text: str, wanted: Filter, limit: int, *, literal: bool = False) -> Search:
    """The caller has refreshed the workspace. `literal` text has no syntax."""
    indexes = [store.index for store in workspace.stores]
    keywords = Keywords(indexes)
    query = Query(text[:4000]) if literal else parse(text, keywords.holds_literally)
    allows, entries = _constraint(query, keywords, wanted), dict[Place, Entry]()

    def load(places: list[Place]) -> dict[Place, Record]:
        for which, store in enumerate(workspace.stores):
            rows = [row for at, row in places if at == which]
            live = workspace.in_force(workspace.having("row", rows, store)) if rows else []
            entries.update(
                {
                    (which, e.row): e
                    for e in live
                    if allows((which, e.row), e.record) and not _is_copy(e.record)
                }
            )
        return {place: entries[place].record for place in places if place in entries}

    if not query.text.strip() and not query.prefixes:
        query = replace(query, text=" ".join(value for values in query.fields.values() for value in values))
    ranking = Ranking(keywords, meaning_for(indexes, workspace.reporter, quiet=literal), query, load)
    ranked = ranking.run(
        limit, everything=bool(query.fields) and not any(word.scores for word in ranking.words)
    )
    here = workspace.start.relative_to(workspace.found_root).as_posix() if workspace.found_root else "."
    found, health = list[Found](), Health(workspace)
    for place, candidate in ranked:
        record = candidate.record
        candidate.raise_to("path", float(here != "." and bool(record.paths) and covers(record.paths, here)))
        candidate.raise_to("strength", health.strength(entries[place]) if len(found) < limit * 3 else 0)
        found.append(Found(entries[place], candidate, candidate.score(ranking.weights)))
    # What a hit brought in never goes above the best that the query itself found.
    best = max((one for one in found if not one.candidate.via), key=lambda one: one.score, default=None)
    found = [
        one._replace(score=min(one.score, best.score - 1e-4)) if best and one.candidate.via else one
        for one in found
    ]
    # Text that two agent files share is one memory; two events with one text are two.
    unique: dict[str, Found] = {}
    for one in sorted(found, key=lambda one: -one.score):
        unique.setdefault(_said(one.entry.record), one)
    return Search(list(islice(unique.values(), limit)), ranking, health)


def _constraint(query: Query, keywords: Keywords, wanted: Filter) -> Callable[[Place, Record], bool]:
    required = [
        places for phrase in query.phrases if (places := keywords.holding(phrase)) or phrase == query.text
    ]
    excluded = {place for text in query.excluded for place in keywords.holding(text)}
    fields = query.fields
    path, writer = (fields[name][-1] if name in fields else None for name in ("path", "writer"))
    asked = Filter(fields.get("kind", ()), fields.get("tag", ()), path, writer)

    def allows(place: Place, record: Record) -> bool:
        names = {"key": record.key, "title": record.title}
        return (
            place not in excluded
            and all(place in places for places in required)
            and wanted.matches(record)
            and asked.matches(record)
            and all(
                analysis.name_of(value) in analysis.name_of(names[name])
                for name in names
                for value in fields.get(name, ())
            )
        )

    return allows


def _is_copy(record: Record) -> bool:
    return "mem.copy" in record.attributes and "mem.updated_at" not in record.attributes


def _said(record: Record) -> str:
    first, _, rest = record.body.strip().partition("\n")
    text = " ".join((rest if first.startswith("#") and rest else record.body).split())
    return record.id if appends(record.kind) or not text else text
