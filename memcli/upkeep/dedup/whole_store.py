"""The memories that repeat or contradict each other, as merges, imports and unheeded notices leave them."""

from collections import Counter
from operator import attrgetter
from typing import NamedTuple

from memcli.errors import BadInput
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Json
from memcli.record.names import canonical
from memcli.store import lookup
from memcli.store.census import Census
from memcli.store.change import Change
from memcli.store.merge_conflicts import contested_keys
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup import distinct, statements
from memcli.upkeep.dedup.pairs import Pair as Pair
from memcli.upkeep.dedup.pairs import pairs_in
from memcli.upkeep.dedup.statements import RELATIONS, Relation, Statement

_LARGEST_GROUP = 9
_SURELY_ALIKE = 0.4  # a weaker likeness adds one memory to a group, but does not join two groups
# These say when and where a text was written, and nothing about its claim.
_PROVENANCE = ("mem.created_at", "mem.updated_at", "vcs.", "ci.")


class Group(NamedTuple):
    relation: Relation
    members: list[Statement]  # oldest first

    @property
    def shares_a_key(self) -> bool:
        """Then one must go, however they differ."""
        return bool(contested_keys(list({one.entry for one in self.members})))

    def to_json(self) -> Json:
        return {"relation": self.relation, "members": [member.to_json() for member in self.members]}


def find(workspace: Workspace, census: Census | None = None, *, with_similar: bool = True) -> list[Pair]:
    """The pairs within each store that nobody has called different."""
    # Only a record that shares its key can be overridden or followed, so no other is read to find out.
    sharing = _sharing_a_key(workspace)
    current = statements.in_force(workspace, sharing, complete=True)
    hidden = set(sharing).difference(one.entry for one in current)
    found = []
    for store, live in (census or Census(workspace)).live.items():
        if not store.is_pool:
            rows = {row for row, memory in live.items() if memory.kind not in DATA_KINDS}
            rows -= {entry.row for entry in hidden if entry.store is store}
            decided = distinct.Decisions(store)
            pairs = pairs_in(workspace, store, rows, with_similar=with_similar)
            found += [p for p in pairs if not decided.differ(p.older, p.newer)] if decided else pairs
    rivals = _rivals(current, found)
    contested = {(pair.older.record.id, pair.newer.record.id) for pair in rivals}
    return [
        p for p in found if not rivals or (p.older.record.id, p.newer.record.id) not in contested
    ] + rivals


def _sharing_a_key(workspace: Workspace) -> list[Entry]:
    """In any of the stores."""
    keys = Counter(
        key for store in workspace.stores for (key,) in store.index.query("SELECT key FROM records")
    )
    return workspace.having("key", [key for key, count in keys.items() if count > 1])


def _rivals(current: list[Statement], found: list[Pair]) -> list[Pair]:
    """Two memories that claim one key are a conflict, whatever they say, unless they say the same."""
    whole = {one.entry: one for one in current if not one.entry.store.is_pool}
    contested = contested_keys(list(whole))
    known = {(p.older.record.id, p.newer.record.id) for p in found if contested and p.relation != "similar"}
    return [
        Pair("conflict", 1.0, whole[old], whole[new])
        for new, *rest in contested
        for old in rest
        if (old.record.id, new.record.id) not in known
    ]


def groups_of(pairs: list[Pair]) -> list[Group]:
    """Conflicts in twos, then copies, then what is alike, each with the closest first."""
    copies: dict[Statement, list[Statement]] = {}
    alike: dict[Statement, list[Statement]] = {}
    for relation, cosine, older, newer in sorted(pairs, key=attrgetter("cosine"), reverse=True):
        if relation == "duplicate":
            _join(copies, older, newer)
        elif relation == "similar":
            mine, theirs = len(alike.get(older, ())) or 1, len(alike.get(newer, ())) or 1
            if mine + theirs <= _LARGEST_GROUP and (mine == 1 or theirs == 1 or cosine >= _SURELY_ALIKE):
                _join(alike, older, newer)
    groups = [Group("conflict", [p.older, p.newer]) for p in pairs if p.relation == "conflict"]
    for relation, joined in ((RELATIONS[0], copies), (RELATIONS[2], alike)):
        distinct_lists = {id(members): members for members in joined.values()}.values()
        groups += [Group(relation, sorted(members, key=lambda one: one.age)) for members in distinct_lists]
    return groups


def _join(groups: dict[Statement, list[Statement]], one: Statement, other: Statement) -> None:
    mine, theirs = groups.setdefault(one, [one]), groups.setdefault(other, [other])
    if mine is not theirs:
        mine += theirs
        groups.update(dict.fromkeys(theirs, mine))


def named(workspace: Workspace, names: list[str]) -> list[Statement]:
    """By key, id, mark, or the FILE:LINE of a rule."""
    current = statements.in_force(workspace, workspace.entries(), complete=True)
    found = []
    for name in map(canonical, names):
        path = name.rpartition(":")[0]
        fitting = [
            one
            for one in current
            if one.mark == name
            or (path and canonical(one.record.text("mem.thread")) == path and canonical(one.name) == name)
        ]
        fitting = fitting or statements.statements_of(lookup.only(workspace, name))
        if len(fitting) > 1 and fitting[0].is_from_file and fitting[0].record is fitting[1].record:
            raise BadInput(f"{name} holds several rules", f"Name one by its line, as in {fitting[0].name}.")
        found += fitting
    return found


def copy_in(pair: Pair) -> Entry | None:
    """The side that can be archived with nothing lost."""
    if pair.relation != "duplicate":
        return None
    sides = ((pair.newer, pair.older), (pair.older, pair.newer))
    return next((copy.entry for copy, kept in sides if _adds_nothing(copy, kept)), None)


def pair_json(pair: Pair) -> Json:
    copy = copy_in(pair)
    return {
        "relation": pair.relation,
        "older": pair.older.record.to_json(),
        "newer": pair.newer.record.to_json(),
        "copy": copy and copy.record.id,
    }


def archive_copies(workspace: Workspace, pairs: list[Pair]) -> list[str]:
    """Gives the ids archived. A pair that has changed since it was found is left alone."""
    archived: list[str] = []
    for store in {pair.older.entry.store for pair in pairs if copy_in(pair)}:
        with workspace.changing(store):
            live = {e.record.id: e.record for e in workspace.entries(stores=[store]) if e.state == "live"}
            change = Change("dedup")
            for pair in pairs:
                is_current = all(live.get(one.record.id) == one.record for one in (pair.older, pair.newer))
                if is_current and (copy := copy_in(pair)):
                    change.archive.add(live.pop(copy.record.id).id)
            workspace.commit(store, change)
            archived += change.archive
    return sorted(archived)


def _adds_nothing(copy: Statement, kept: Statement) -> bool:
    mine, theirs = copy.record, kept.record
    return (
        not copy.is_part
        # A section of an agent file would vanish from it at the next sync.
        and "mem.thread" not in mine.attributes
        and (mine.kind, mine.lifecycle.expires_at) == (theirs.kind, theirs.lifecycle.expires_at)
        and mine.paths == theirs.paths
        and mine.attributes.get("mem.ttl") == theirs.attributes.get("mem.ttl")
        and mine.extra in ({}, theirs.extra)
        and all(
            name.startswith(_PROVENANCE) or theirs.attributes.get(name, ()) == value
            for name, value in mine.attributes.items()
        )
    )
