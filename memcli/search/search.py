"""Search, over all the stores that a folder sees."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from memcli.errors import BadInput
from memcli.formats.rules import Rule
from memcli.record.globs import covers
from memcli.record.kinds import appends
from memcli.record.model import Record
from memcli.search import cure, snippets
from memcli.search.budget import tokens_in, within
from memcli.search.keywords import Keywords, Place, Unit, Word
from memcli.search.meaning.model_in_use import meaning_for
from memcli.search.query import Query, parse
from memcli.search.ranking import Ranking
from memcli.search.signals import Candidate
from memcli.store.decay import Health
from memcli.store.filters import Filter
from memcli.store.index import analysis
from memcli.store.origins import place_of
from memcli.store.results import Hit
from memcli.store.workspace import Entry, Workspace


class Found(NamedTuple):
    entry: Entry
    candidate: Candidate
    score: float

    @property
    def rule(self) -> Rule:
        """The part of the record that was found: all of it, if only the title was."""
        is_part = self.candidate.is_in_text or self.candidate.rule_number > 0
        return self.candidate.rule if is_part else Rule(0, self.entry.record.body)


class Search(NamedTuple):
    found: list[Found]
    ranking: Ranking
    health: Health

    @property
    def words(self) -> list[Word]:
        return self.ranking.words

    @property
    def terms(self) -> set[str]:
        return {term for word in self.words for term in word.terms}

    @property
    def entries(self) -> list[Entry]:
        """Each once, though several rules of a section may have been found."""
        return list(dict.fromkeys(found.entry for found in self.found))

    def hits(self) -> list[Hit]:
        return [self._hit(found) for found in self.found]

    def _hit(self, found: Found) -> Hit:
        entry, candidate, score = found
        parts = {
            name: getattr(self.ranking.weights, name) * value for name, value in candidate.signals.items()
        }
        return Hit(
            entry.record,
            round(score, 4),
            entry.store.name,
            round(self.health.strength(entry), 4),
            bool(self.health.stale(entry)),
            snippets.on_one_line(": ".join(filter(None, cure.shown(entry.record, found.rule, self.terms)))),
            candidate.via or None,
            {name: round(part, 4) for name, part in parts.items() if round(part, 4)},
            **place_of(entry, found.rule),
        )


def search(workspace: Workspace, text: str, wanted: Filter, limit: int) -> Search:
    """Search, and log it."""
    if limit < 0:
        raise BadInput("the limit cannot be negative")
    workspace.refresh()
    result = find(workspace, text, wanted, limit)
    workspace.note("search", result.entries)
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
    keywords = Keywords([store.index for store in workspace.stores])
    query = Query(text[:4000]) if literal else parse(text, keywords.holds_literally)
    entries = Entries(workspace, _constraint(query, keywords, wanted))
    has_no_words = not query.text.strip() and not query.prefixes
    if has_no_words:  # the fields choose the memories, and their values only put them in order
        query = replace(query, text=" ".join(value for values in query.fields.values() for value in values))
    meaning = meaning_for(keywords.indexes, workspace.reporter, quiet=literal)
    ranking = Ranking(keywords, meaning, query, entries.load)
    goes_by_fields = has_no_words or not any(word.holders for word in ranking.words)
    ranking.first_round(limit, everything=bool(query.fields) and goes_by_fields)
    ranking.second_round()
    here = workspace.start.relative_to(workspace.found_root).as_posix() if workspace.found_root else "."
    health = Health(workspace)
    for at, (unit, candidate) in enumerate(ranking.ranked()):
        record = candidate.record
        candidate.raise_to("path", float(here != "." and bool(record.paths) and covers(record.paths, here)))
        candidate.raise_to("strength", health.strength(entries[unit.place]) if at < limit * 3 else 0)
    return Search(best_of(ranking, entries, limit), ranking, health)


class Entries(dict[Place, Entry]):
    """The live records that a ranking has asked for."""

    def __init__(
        self, workspace: Workspace, allows: Callable[[Unit, Record], bool] = lambda *_: True
    ) -> None:
        self._workspace, self._allows, self._tried = workspace, allows, set[Place]()

    def load(self, units: list[Unit]) -> dict[Unit, Record]:
        workspace, new = self._workspace, {unit.place for unit in units} - self._tried
        self._tried |= new
        for which, store in enumerate(workspace.stores):
            if rows := [row for at, row in new if at == which]:
                live = workspace.in_force(workspace.having("row", rows, store))
                self.update({(which, entry.row): entry for entry in live})
        found = ((unit, self[unit.place].record) for unit in units if unit.place in self)
        return {unit: record for unit, record in found if self._allows(unit, record)}


def best_of(ranking: Ranking, entries: Entries, limit: int) -> list[Found]:
    found = [Found(entries[unit.place], one, one.score(ranking.weights)) for unit, one in ranking.ranked()]
    # What a hit brought in never goes above the best that the query itself found.
    best = max((one.score for one in found if not one.candidate.via), default=0.0)
    found = [one._replace(score=min(one.score, best - 1e-4)) if one.candidate.via else one for one in found]
    unique: dict[str, Found] = {}
    for one in sorted(found, key=lambda one: -one.score):
        if len(unique) == limit:
            break
        # A section gives a second rule only for what that rule says itself.
        if one.candidate.is_in_text or not any(other.entry is one.entry for other in unique.values()):
            unique.setdefault(_said(one), one)
    return list(unique.values())


def _constraint(query: Query, keywords: Keywords, wanted: Filter) -> Callable[[Unit, Record], bool]:
    required = [
        units for phrase in query.phrases if (units := keywords.holding(phrase)) or phrase == query.text
    ]
    excluded = {unit for text in query.excluded for unit in keywords.holding(text)}
    fields = query.fields
    path, writer = (fields[name][-1] if name in fields else None for name in ("path", "writer"))
    asked = Filter(fields.get("kind", ()), fields.get("tag", ()), path, writer)

    def allows(unit: Unit, record: Record) -> bool:
        names = {"key": record.key, "title": record.title}
        return (
            unit not in excluded
            and all(unit in units for units in required)
            and wanted.matches(record)
            and asked.matches(record)
            and all(
                analysis.name_of(value) in analysis.name_of(names[name])
                for name in names
                for value in fields.get(name, ())
            )
        )

    return allows


def _said(found: Found) -> str:
    """Text that two agent files share is one memory; two events with one text are two."""
    record = found.entry.record
    text = Rule(0, cure.title_and_text(record, found.candidate.rule.text)[1]).statement
    return record.id if appends(record.kind) or not text else text
