"""What a write finds among the stored memories: the one it repeats, and those it contradicts or resembles."""

import re
from dataclasses import replace
from typing import get_args

from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Record
from memcli.store import lookup
from memcli.store.audit.event import Touch, record_digest
from memcli.store.index import analysis
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup.claims import Claim, claim_of
from memcli.upkeep.dedup.comparison import Relation, compare

_MOST_WORDS = 24
_CANDIDATES = 60
_BEST_ROWS = """row IN (
    SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rank, rowid DESC LIMIT ?)"""


def related(workspace: Workspace, store: MemoryStore, record: Record) -> list[tuple[Relation, Record]]:
    """Oldest first. Only the record's own store is searched, so private and shared never meet."""
    if record.kind in DATA_KINDS:
        return []
    claim = claim_of(record.body)
    found = []
    for entry in comparable(workspace, _near(workspace, store, record.body)):
        other = entry.record
        is_another = other.id not in (record.id, *record.retires)
        if is_another and (relation := _relation(claim, other)):
            is_elsewhere = record.paths and other.paths and not set(record.paths) & set(other.paths)
            found.append(("similar" if is_elsewhere else relation, other))
    return found


def _relation(claim: Claim, other: Record) -> Relation | None:
    """A summary makes each of its statements."""
    statements = re.split(r"^- ", other.body, flags=re.MULTILINE)[1:200] if other.kind == "summary" else []
    relations = {compare(claim, claim_of(text)) for text in [other.body, *statements]}
    return next((relation for relation in get_args(Relation) if relation in relations), None)


def comparable(workspace: Workspace, entries: list[Entry]) -> list[Entry]:
    """The claims in force, oldest first."""
    entries = [entry for entry in workspace.in_force(entries) if entry.record.kind not in DATA_KINDS]
    history = set(lookup.followed(workspace, entries))
    current = [entry for entry in entries if entry not in history]
    return sorted(current, key=lambda entry: (entry.record.created, entry.record.id))


def log_repeat(workspace: Workspace, store: MemoryStore, record: Record) -> list[str]:
    """Gives the other writers who have repeated the record. It is not edited, or branches would conflict."""
    digest = record_digest(record)
    with store.log_may_fail():
        store.log.append(replace(workspace.event("repeat"), records=[Touch(record.id, digest, digest)]))
    return [name for name in store.log.usage().repeaters(record.id) if name != record.written_by.name]


def _near(workspace: Workspace, store: MemoryStore, text: str) -> list[Entry]:
    words = analysis.words(text[:2000])
    language = analysis.language_of(words)
    telling = [word for word in dict.fromkeys(words) if word not in analysis.stop_words(language)] or words
    # A short text may have been indexed as English, whatever its language.
    terms = {
        analysis.term(word, one) for word in telling[:_MOST_WORDS] for one in {language, analysis.ENGLISH}
    }
    if not terms:
        return []
    expression = "body : (" + " OR ".join(f'"{term}"' for term in sorted(terms)) + ")"
    # Events and retired versions can fill the first page.
    for limit in (_CANDIDATES, _CANDIDATES * 10):
        found = workspace.entries(_BEST_ROWS, [expression, limit], [store])
        live = [entry for entry in found if entry.state == "live" and entry.record.kind not in DATA_KINDS]
        if len(found) < limit or len(live) > _CANDIDATES // 4:
            break
    return live
