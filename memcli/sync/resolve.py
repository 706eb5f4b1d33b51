"""`mem resolve`. Whichever side loses is kept as an archived memory."""

from dataclasses import dataclass, field, replace

from memcli.disk.links import link_target
from memcli.errors import BadInput, Problem
from memcli.formats import line_endings
from memcli.formats.documents import derived_id
from memcli.formats.line_diff import common_lines
from memcli.formats.model import Source, home_of
from memcli.formats.registry import shape_of
from memcli.record.carry_over import as_heir
from memcli.record.conflict_markers import CONFLICT_MARKER, has_conflict_markers, sides
from memcli.record.encoding import decode
from memcli.record.file import parse
from memcli.record.model import Record
from memcli.report import excerpt, symptom_lines
from memcli.store.memory_store import Change, MemoryStore
from memcli.store.merge_conflicts import contested_keys, late_edits
from memcli.store.workspace import Workspace
from memcli.sync import sync
from memcli.sync.destination import existing
from memcli.sync.detect import detect
from memcli.sync.managed_block import block, list_syntax
from memcli.sync.managed_block.entries import base_of, split_off, title_and_body
from memcli.sync.managed_block.items import Item, tag_of
from memcli.sync.sources import Sources
from memcli.sync.sync_plan import FileChange, Plan, plan
from memcli.sync.three_way_merge import Side, unfiled

CHOICES = ("file", "store", "ours", "theirs")
_IN_OWN_TEXT = BadInput(
    "the conflict is in your own text", "Settle that part by hand, then run `mem resolve` again."
)


@dataclass
class Resolved:
    settled: list[tuple[str, str]] = field(default_factory=list)  # what, and how
    problems: list[Problem] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)


def resolve(workspace: Workspace, keep: list[str]) -> Resolved:
    """`keep` holds words of CHOICES, and the ids of records that are to win their key."""
    result = Resolved()
    for store in sync.stores_to_sync(workspace):
        with workspace.changing(store, warn=False):
            ids = [entry.record.id for entry in workspace.entries()]
            if unknown := [
                word for word in keep if word not in CHOICES and not any(id_.startswith(word) for id_ in ids)
            ]:
                raise BadInput(f"--keep takes {', '.join(CHOICES)} or a memory's id, not {unknown[0]!r}")
            for step in (_merged_records, _contested_keys, _merged_blocks, _both_changed):
                workspace.commit(store, step(workspace, store, keep, result))
                workspace.refresh(warn=False)
            result.plans.append(plan(workspace, store, _side(keep)))
            sync.apply(workspace, result.plans[-1])
            workspace.refresh(warn=False)
            workspace.commit(store, _late_edits(workspace, store, result))
    return result


def _side(keep: list[str]) -> Side:
    return "store" if "store" in keep else "file"


def _set_aside(loser: Record, change: Change) -> str:
    copy = replace(unfiled(loser), id=derived_id(loser.id, "set aside", loser.body), supersedes=None)
    change.put(copy).archive.add(copy.id)
    return f"the other text is archived as {copy.id[:8]}: {excerpt(copy.body)}"


def _merged_records(workspace: Workspace, store: MemoryStore, keep: list[str], result: Resolved) -> Change:
    change = Change("resolve")
    in_body = {
        entry.file for entry in workspace.entries(stores=[store]) if has_conflict_markers(entry.record.body)
    }
    for name in sorted({problem.path for problem in store.index.problems()} | in_body):
        try:
            text = decode(store.record_bytes(name))[0]
            if not CONFLICT_MARKER.search(text):
                continue
            spellings = [side.encode() for side in sides(text)]
            ours, theirs = map(parse, spellings)
        except BadInput:
            continue  # broken in another way, which the sync that follows reports
        later = (theirs.written, theirs.version or 1) > (ours.written, ours.version or 1)
        takes_theirs = "theirs" in keep or (later and "ours" not in keep)
        winner, loser = (theirs, ours) if takes_theirs else (ours, theirs)
        version = max(ours.version or 1, theirs.version or 1) + 1
        merged = replace(winner, version=version, attributes=loser.attributes | winner.attributes)
        change.put(as_heir(merged, [loser]))
        change.spelled_like[winner.id], change.file_names[winner.id] = spellings[takes_theirs], name
        aside = f"; {_set_aside(loser, change)}" if loser.body != winner.body else ""
        home = home_of(winner)
        if aside and home and b"\n=======" in (existing(workspace.root, home[1]) or b""):
            _set_aside(winner, change)  # its file is still to be settled by hand, perhaps the other way
        result.settled.append((winner.key, f"kept {'theirs' if takes_theirs else 'ours'}{aside}"))
    for name in store.folder.names("sources"):
        data = existing(store.folder.part("sources"), name) or b""
        if b"\n=======" in data:
            change.files[f"sources/{name}"] = sides(decode(data)[0])[0].encode()
    return change


def _contested_keys(workspace: Workspace, store: MemoryStore, keep: list[str], result: Resolved) -> Change:
    change, chosen = Change("resolve"), tuple(word for word in keep if word not in CHOICES)
    for rivals in contested_keys(workspace.entries(stores=[store])):
        winner = next((entry for entry in rivals if entry.record.id.startswith(chosen)), rivals[0])
        losers = [entry.record.id for entry in rivals if entry is not winner]
        change.archive.update(losers)
        if (heir := as_heir(winner.record, [entry.record for entry in rivals])) != winner.record:
            change.put(heir)
        archived = ", ".join(loser[:8] for loser in losers)
        result.settled.append((winner.record.key, f"kept {winner.record.id[:8]}; archived {archived}"))
    return change


def _late_edits(workspace: Workspace, store: MemoryStore, result: Resolved) -> Change:
    """Archiving them again puts on the record that someone has seen the edit."""
    late = [entry.record for entry in late_edits(store, workspace.entries(stores=[store]))]
    for record in late:
        told = (
            f"an edit came after it was retired, and is archived as {record.id[:8]}: {excerpt(record.body)}"
        )
        result.settled.append((record.key, " · ".join([told, *symptom_lines(record.symptoms)])))
    return Change("resolve", archive={record.id for record in late})


def _merged_blocks(workspace: Workspace, store: MemoryStore, keep: list[str], result: Resolved) -> Change:
    formats = {} if store.is_private else detect(workspace.root, None, workspace.root)[1]
    formats |= {
        path: source.format
        for (outside, path), source in Sources(workspace, store).known.items()
        if not outside
    }
    for path, name in formats.items():
        data = None if link_target(workspace.root / path) else existing(workspace.root, path)
        try:
            text, spelling = line_endings.to_text(data or b"")
            if has_conflict_markers(text):
                joined, losers = _joined(text, Source(name, path), takes_theirs="theirs" in keep)
                change, by_tag = (
                    Change("resolve"),
                    {tag_of(e.record.id): e.record for e in workspace.entries()},
                )
                for item in (item for item in losers if item.tag in by_tag):
                    aside = _set_aside(replace(by_tag[item.tag], body=title_and_body(item.text)[1]), change)
                    result.settled.append((by_tag[item.tag].key, f"both sides edited it; {aside}"))
                workspace.commit(store, change)
                sync.write_changes(
                    workspace, [FileChange(path, data, line_endings.to_bytes(joined, spelling))]
                )
                result.settled.append((path, "rebuilt its block from both sides"))
        except BadInput as error:
            result.problems.append(error.at(path))
    return Change("resolve")


def _joined(text: str, source: Source, *, takes_theirs: bool) -> tuple[str, list[Item]]:
    """One block with the entries of both sides, and the hand edits that lost to the other side's."""
    shape = shape_of(source)
    try:
        cuts = [block.cut(side, shape) for side in sides(text)]
    except BadInput:  # the conflict runs across an edge of the block
        raise _IN_OWN_TEXT from None
    shorter, longer = sorted(cuts, key=lambda cut: len(cut.own))
    said, all_said = ([line for line in cut.own.split("\n") if line.strip()] for cut in (shorter, longer))
    if len(common_lines(said, all_said)) < len(said):
        raise _IN_OWN_TEXT
    if all(cut.is_list or not cut.items for cut in cuts):
        items = list_syntax.merged(cuts[0].items, cuts[1].items, [])
        return block.paste(replace(longer, items=items, is_list=True), shape), []
    both = [item for cut in (reversed(cuts) if takes_theirs else cuts) for item in cut.items]
    edited = [item for item in both if base_of(item.text) != item.base]
    kept: dict[str, Item] = {}
    losers = []
    for item in edited:
        first = kept.setdefault(item.tag or item.text, item)
        if first.text != item.text:
            # What was typed below an entry is a memory of its own, and both sides' are kept.
            known = next((other.text for other in both if other.tag == item.tag and other not in edited), "")
            own, *added = sorted(
                split_off(item, known or first.text.partition("\n")[0]), key=lambda part: not part.tag
            )
            kept |= {part.text: part for part in added}
            losers += [own] if base_of(own.text) != own.base and own.text not in first.text else []
    items = sorted(
        (({item.tag: item for item in both if item.tag}) | kept).values(), key=lambda item: bool(item.tag)
    )
    return block.paste(replace(longer, items=items), shape), losers


def _both_changed(workspace: Workspace, store: MemoryStore, keep: list[str], result: Resolved) -> Change:
    change, side = Change("resolve"), _side(keep)
    for conflict in plan(workspace, store).conflicts:
        loser, winner = (
            (conflict.stored, conflict.in_file) if side == "file" else (conflict.in_file, conflict.stored)
        )
        is_archived_anyway = side == "file" and winner is None
        aside = f"; {_set_aside(loser, change)}" if loser and not is_archived_anyway else ""
        result.settled.append(
            (conflict.key, f"kept {conflict.path if side == 'file' else 'the store'}'s side{aside}")
        )
    return change
