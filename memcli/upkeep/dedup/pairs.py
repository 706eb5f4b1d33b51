"""Each statement of a store with the few that are most like it. A large store compares only what has changed."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace
from memcli.upkeep.dedup import likeness, repeat_on_write, statements
from memcli.upkeep.dedup.candidates import candidates
from memcli.upkeep.dedup.repeat_on_write import Match
from memcli.upkeep.dedup.statements import RELATIONS, Relation, Statement

_CACHE, _VERSION = "pairs.json", 1
_WORTH_A_CACHE = 200  # statements
_ONE_BY_ONE = 20  # as many statements are compared in bulk for the cost of looking one up in the index
_MOST_EACH = 3
_BAR_WITHIN_AGENT_FILES = 0.7  # whoever wrote these had both rules in view


class Pair(NamedTuple):
    relation: Relation
    cosine: float
    older: Statement
    newer: Statement


def pairs_in(workspace: Workspace, store: MemoryStore, current: list[Statement]) -> list[Pair]:
    """`current` is all that is in force in the store, oldest first."""
    if len(current) < _WORTH_A_CACHE:
        return _of_all(current)
    names = [f"{one.mark}{one.record.address.level[0]}{','.join(one.record.paths)}" for one in current]
    pairs, changed = _remembered(store, names, current)
    if changed:
        is_little = len(changed) * _ONE_BY_ONE < len(current)
        pairs = _with_those_of(workspace, changed, pairs, current) if is_little else _of_all(current)
        places = {one: at for at, one in enumerate(current)}
        numbers = [(RELATIONS.index(p.relation), p.cosine, places[p.older], places[p.newer]) for p in pairs]
        store.folder.cache(_CACHE, {"identity": _identity(store), "names": names, "pairs": numbers})
    return pairs


def _identity(store: MemoryStore) -> list[int]:
    """A cache that came with a clone is not trusted."""
    return [_VERSION, store.folder.local("").stat().st_ino]


def _remembered(
    store: MemoryStore, names: list[str], current: list[Statement]
) -> tuple[list[Pair], set[Statement]]:
    """The pairs that still stand, and the statements that are new or have lost a partner."""
    by_name = dict(zip(names, current, strict=True))
    with suppress(OSError, LookupError, TypeError, ValueError):
        cache = store.folder.cached(_CACHE)
        if cache["identity"] == _identity(store):
            then = [by_name.get(name) for name in cache["names"]]
            pairs, changed = [], set(by_name.values()).difference(then)
            for relation, cosine, first, second in cache["pairs"]:
                older, newer = then[first], then[second]
                if older and newer:
                    pairs.append(Pair(RELATIONS[relation], float(cosine), older, newer))
                elif newer:
                    changed.add(newer)
            return pairs, changed
    return [], set(current)


def _of_all(current: list[Statement]) -> list[Pair]:
    frequencies = Counter(term for one in current for term in one.terms)
    vectors = [likeness.vector(one.terms, frequencies, len(current)) for one in current]
    pairs: list[Pair] = []
    for new, mine, earlier in zip(current, vectors, candidates(vectors, frequencies), strict=True):
        found = []
        for at in earlier:
            cosine, bar = (
                likeness.cosine(mine, vectors[at]),
                likeness.bar(mine, vectors[at], len(current) - 1),
            )
            if relation := statements.relation(new, current[at], cosine, bar):
                found.append(Match(relation, cosine, current[at]))
        pairs += [Pair(m.relation, round(m.cosine, 3), m.statement, new) for m in _worth_listing(new, found)]
    return pairs


def _with_those_of(
    workspace: Workspace, changed: set[Statement], pairs: list[Pair], current: list[Statement]
) -> list[Pair]:
    places = {one: at for at, one in enumerate(current)}
    by_row: dict[int, list[Statement]] = {}
    for one in current:
        by_row.setdefault(one.entry.row, []).append(one)
    known = {(pair.older, pair.newer): pair for pair in pairs}
    for new in sorted(changed, key=places.__getitem__):
        near = (one for entry in repeat_on_write.nearby(workspace, new) for one in by_row.get(entry.row, []))
        others = sorted((one for one in near if one is not new), key=places.__getitem__)
        for match in _worth_listing(new, repeat_on_write.matches(new, others)):
            older, newer = sorted((new, match.statement), key=places.__getitem__)
            known.setdefault((older, newer), Pair(match.relation, round(match.cosine, 3), older, newer))
    return list(known.values())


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
