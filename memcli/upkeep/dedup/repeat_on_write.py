"""What a new text repeats, contradicts or resembles among the stored memories."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from memcli.formats.rules import Rule
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Record
from memcli.store.audit.event import Touch, record_digest
from memcli.store.index import terms
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup import likeness, statements
from memcli.upkeep.dedup.statements import RELATIONS, Relation, Statement

_TERMS_ASKED = 16
_CANDIDATES = 20


class Match(NamedTuple):
    relation: Relation
    cosine: float
    statement: Statement


def nearby(workspace: Workspace, new: Statement) -> list[Entry]:
    """The live memories with the most of its rare words. Only its store is asked, so private and shared never meet."""
    store = new.entry.store
    known = terms.frequencies(store.index, new.terms)
    weights = likeness.vector(new.terms, known, max(store.index.size(), 1))
    asked = sorted(known, key=lambda term: (-weights[term], term))[:_TERMS_ASKED]
    live: list[Entry] = []
    # Events and retired versions can fill the first page.
    for limit in (_CANDIDATES, _CANDIDATES * 30) if asked else ():
        rows = terms.best_rows(store.index, asked, limit)
        found = {entry.row: entry for entry in workspace.having("row", rows, store)}
        ranked = (found[row] for row in rows if row in found)
        live = [entry for entry in ranked if entry.state == "live" and entry.record.kind not in DATA_KINDS]
        if len(live) == len(rows) or len(live) > _CANDIDATES // 4:
            break
    return live[:_CANDIDATES]


def matches(new: Statement, others: list[Statement]) -> list[Match]:
    if not others:
        return []
    index = new.entry.store.index
    seen = Counter(term for other in others for term in other.terms)
    known = Counter(terms.frequencies(index, seen.keys() | new.terms.keys()))
    if not new.entry.row:  # it is not in the index yet
        known.update(new.terms.keys())
    seen.update(new.terms.keys())
    frequencies = known | seen
    texts = index.size() + sum(other.is_part for other in others) - bool(new.entry.row)
    mine = likeness.vector(new.terms, frequencies, texts + 1)
    found = []
    for other in others:
        theirs = likeness.vector(other.terms, frequencies, texts + 1)
        cosine = likeness.cosine(mine, theirs)
        if relation := statements.relation(new, other, cosine):
            found.append(Match(relation, cosine, other))
    return in_order(found)


def in_order(found: list[Match]) -> list[Match]:
    """The most pressing first, then the most alike, then as they were."""
    return sorted(found, key=lambda match: (RELATIONS.index(match.relation), -round(match.cosine, 6)))


def related(workspace: Workspace, store: MemoryStore, record: Record) -> list[Match]:
    """For a record that is about to be stored."""
    if record.kind in DATA_KINDS:
        return []
    new = Statement(Entry(record, store, 0, "", "live"), Rule(0, record.body))
    others = [
        entry for entry in nearby(workspace, new) if entry.record.id not in (record.id, *record.retires)
    ]
    return matches(new, statements.in_force(workspace, others))


def log_repeat(workspace: Workspace, store: MemoryStore, record: Record) -> list[str]:
    """Gives the other writers who have repeated the record. It is not edited, or branches would conflict."""
    digest = record_digest(record)
    with store.log_may_fail():
        store.log.append(replace(workspace.event("repeat"), records=[Touch(record.id, digest, digest)]))
    return [name for name in store.log.usage().repeaters(record.id) if name != record.written_by.name]
