"""The copies and conflicts that merges and imports bring into a store."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from memcli.record.model import Json
from memcli.store.memory_store import Change
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup.candidates import candidates
from memcli.upkeep.dedup.claims import claim_of
from memcli.upkeep.dedup.comparison import Relation, compare
from memcli.upkeep.dedup.repeat_on_write import comparable

# These say when and where a text was written, and nothing about its claim.
_PROVENANCE = ("mem.created_at", "mem.updated_at", "vcs.", "ci.")


@dataclass(frozen=True)
class Pair:
    relation: Relation  # duplicate or conflict
    older: Entry
    newer: Entry

    @property
    def copy(self) -> Entry | None:
        """The one that can be archived with nothing lost."""
        if self.relation != "duplicate":
            return None
        sides = ((self.newer, self.older), (self.older, self.newer))
        return next((copy for copy, kept in sides if _adds_nothing(copy, kept)), None)

    def to_json(self) -> Json:
        return {
            "relation": self.relation,
            "older": self.older.record.to_json(),
            "newer": self.newer.record.to_json(),
            "copy": self.copy and self.copy.record.id,
        }


def find(workspace: Workspace) -> list[Pair]:
    """The pairs within each store, level and set of paths. The caller has refreshed the workspace."""
    return pairs_in(scopes_of(workspace, workspace.entries()))


def scopes_of(workspace: Workspace, among: list[Entry]) -> list[list[Entry]]:
    scopes: defaultdict[object, list[Entry]] = defaultdict(list)
    for entry in comparable(workspace, [entry for entry in among if not entry.store.is_pool]):
        scopes[entry.store, entry.record.address.level, frozenset(entry.record.paths)].append(entry)
    return list(scopes.values())


def pairs_in(scopes: list[list[Entry]]) -> list[Pair]:
    """The slow part, which needs no workspace."""
    return [pair for entries in scopes for pair in _pairs(entries)]


def archive_copies(workspace: Workspace, pairs: list[Pair]) -> list[str]:
    """Gives the ids archived. A pair that has changed since it was found is left alone."""
    archived: list[str] = []
    for store in {pair.older.store for pair in pairs if pair.copy}:
        with workspace.changing(store):
            live = {e.record.id: e.record for e in workspace.entries(stores=[store]) if e.state == "live"}
            change = Change("dedup")
            for pair in pairs:
                is_current = all(live.get(e.record.id) == e.record for e in (pair.older, pair.newer))
                if is_current and (copy := pair.copy):
                    change.archive.add(live.pop(copy.record.id).id)
            workspace.commit(store, change)
            archived += change.archive
    return sorted(archived)


def _pairs(entries: list[Entry]) -> Iterator[Pair]:
    claims = [claim_of(entry.record.body) for entry in entries]
    copies: set[int] = set()
    for at, earlier in candidates(claims):
        relations = {near: compare(claims[near], claims[at]) for near in earlier if near not in copies}
        original = next((near for near, relation in relations.items() if relation == "duplicate"), None)
        if original is not None:
            copies.add(at)
            # Each tool needs its own file, so a rule that two of them have is no junk.
            origins = {entries[one].record.text("mem.origin") for one in (original, at)}
            if len(origins) == 1 or "" in origins:
                yield Pair("duplicate", entries[original], entries[at])
        else:
            conflicting = (near for near, relation in relations.items() if relation == "conflict")
            yield from (Pair("conflict", entries[near], entries[at]) for near in conflicting)


def _adds_nothing(copy: Entry, kept: Entry) -> bool:
    mine, theirs = copy.record, kept.record
    return (
        # A section of an agent file would vanish from it at the next sync.
        "mem.thread" not in mine.attributes
        and (mine.kind, mine.lifecycle.expires_at) == (theirs.kind, theirs.lifecycle.expires_at)
        and mine.attributes.get("mem.ttl") == theirs.attributes.get("mem.ttl")
        and mine.extra in ({}, theirs.extra)
        and all(
            name.startswith(_PROVENANCE) or theirs.attributes.get(name, ()) == value
            for name, value in mine.attributes.items()
        )
    )
