"""Each statement of a store with the few that are most like it. A large store compares only what has changed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memcli.store import derived
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace
from memcli.upkeep.dedup import likeness, repeat_on_write, statements
from memcli.upkeep.dedup.candidates import candidates, near_twins
from memcli.upkeep.dedup.contradiction import subject
from memcli.upkeep.dedup.repeat_on_write import Match
from memcli.upkeep.dedup.statements import RELATIONS, Relation, Statement

_WORTH_KEEPING = 200  # records
_ONE_BY_ONE = 20  # as many records are compared in bulk for the cost of looking one up in the index
_MOST_EACH = 3
_BAR_WITHIN_AGENT_FILES = 0.7  # whoever wrote these had both rules in view


class Pair(NamedTuple):
    relation: Relation
    cosine: float
    older: Statement
    newer: Statement


# A pair as the index keeps it: the relation's number, the cosine, and each side's row and place in its record.
_Kept = tuple[int, float, int, int, int, int]


def pairs_in(workspace: Workspace, store: MemoryStore, rows: set[int], *, with_similar: bool) -> list[Pair]:
    """`rows` are those of all that is in force in the store."""
    loaded = _Statements(workspace, store)
    name = "pairs" if with_similar else "copies and conflicts"
    kept, changed = _remembered(store, name, rows)
    if len(rows) < _WORTH_KEEPING or len(changed) * _ONE_BY_ONE >= len(rows):
        compared = loaded.of(rows)
        if len(rows) >= _WORTH_KEEPING and not with_similar:  # weighing every word of every text is slow
            compared = [compared[at] for at in sorted(near_twins([subject(one.text) for one in compared]))]
        kept = list(map(loaded.numbered, _of_all(compared)))
    elif changed:
        new = map(loaded.numbered, _with_neighbours(workspace, loaded.of(changed), loaded, rows))
        known = {pair[2:] for pair in kept if pair[2] in changed or pair[4] in changed}
        kept += {pair[2:]: pair for pair in new if pair[2:] not in known}.values()
    if changed and len(rows) >= _WORTH_KEEPING:
        derived.keep(store, name, [sorted(rows), *zip(*kept, strict=True)])  # columns parse sooner
    wanted = kept if with_similar else [pair for pair in kept if RELATIONS[pair[0]] != "similar"]
    loaded.load({pair[2] for pair in wanted} | {pair[4] for pair in wanted})
    return [
        Pair(RELATIONS[relation], cosine, loaded[old][old_at], loaded[new][new_at])
        for relation, cosine, old, old_at, new, new_at in wanted
        if old in loaded and new in loaded
    ]


class _Statements(dict[int, list[Statement]]):
    """By row, as far as they were needed."""

    def __init__(self, workspace: Workspace, store: MemoryStore) -> None:
        self._workspace, self._store = workspace, store

    def load(self, rows: set[int]) -> None:
        entries = self._workspace.having("row", rows - self.keys(), self._store)
        self.update({entry.row: statements.statements_of(entry) for entry in entries})

    def of(self, rows: set[int]) -> list[Statement]:
        """Oldest first."""
        self.load(rows)
        return sorted((one for row in rows for one in self.get(row, ())), key=lambda one: one.age)

    def numbered(self, pair: Pair) -> _Kept:
        old, new = pair.older.entry.row, pair.newer.entry.row
        places = (old, self[old].index(pair.older), new, self[new].index(pair.newer))
        return RELATIONS.index(pair.relation), pair.cosine, *places


def _remembered(store: MemoryStore, name: str, rows: set[int]) -> tuple[list[_Kept], set[int]]:
    """The pairs that still stand, and the rows that are new or have lost a partner."""
    with suppress(LookupError, TypeError, ValueError):
        compared, *columns = derived.kept(store, name)
        kept: list[_Kept] = list(zip(*columns, strict=True))
        if rows.issuperset(compared):
            return kept, rows.difference(compared)
        bereft = {pair[4] for pair in kept if pair[2] not in rows}
        standing = [pair for pair in kept if pair[2] in rows and pair[4] in rows]
        return standing, rows.difference(compared) | (bereft & rows)
    return [], rows


def _of_all(current: list[Statement]) -> list[Pair]:
    frequencies = Counter(term for one in current for term in one.terms)
    vectors = [likeness.vector(one.terms, frequencies, len(current)) for one in current]
    pairs: list[Pair] = []
    for new, mine, earlier in zip(current, vectors, candidates(vectors, frequencies), strict=True):
        found = []
        for at in earlier:
            cosine = likeness.cosine(mine, vectors[at])
            if relation := statements.relation(new, current[at], cosine):
                found.append(Match(relation, cosine, current[at]))
        pairs += [Pair(m.relation, round(m.cosine, 3), m.statement, new) for m in _worth_listing(new, found)]
    return pairs


def _with_neighbours(
    workspace: Workspace, changed: list[Statement], loaded: _Statements, rows: set[int]
) -> Iterator[Pair]:
    for new in changed:
        near = loaded.of(rows.intersection(entry.row for entry in repeat_on_write.nearby(workspace, new)))
        for match in _worth_listing(
            new, repeat_on_write.matches(new, [one for one in near if one is not new])
        ):
            older, newer = sorted((new, match.statement), key=lambda one: one.age)
            yield Pair(match.relation, round(match.cosine, 3), older, newer)


def _worth_listing(new: Statement, found: list[Match]) -> list[Match]:
    """A copy needs only its original, which has the other matches."""
    kept = repeat_on_write.in_order(list(_without_the_intended(new, found)))
    return kept[:1] if kept and kept[0].relation == "duplicate" else kept[:_MOST_EACH]


def _without_the_intended(new: Statement, found: list[Match]) -> Iterator[Match]:
    for match in found:
        old = match.statement
        if new.record.address.level != old.record.address.level or statements.are_about_other_files(new, old):
            continue
        if not (new.is_from_file and old.is_from_file):
            yield match
        elif new.record.kind != "rule" or old.record.kind != "rule":
            # A journal's entries share a template, in which a changed date or number is no contradiction.
            yield match._replace(relation="similar") if match.relation == "conflict" else match
        # Each tool needs its own file, so a rule that two of them have is no junk.
        elif new.record.text("mem.origin") == old.record.text("mem.origin") and (
            match.cosine >= _BAR_WITHIN_AGENT_FILES
        ):
            yield match
