"""`mem resolve`. Whichever side loses is kept as an archived memory."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from memcli.agent_files.annotations import unfiled
from memcli.agent_files.changes import FileChange, write_changes
from memcli.agent_files.detect import detect
from memcli.agent_files.sources import Sources
from memcli.agent_files.synced_file import read_owned
from memcli.disk import git
from memcli.disk.files import existing
from memcli.disk.links import link_target
from memcli.errors import BadInput, Problem
from memcli.formats import line_endings
from memcli.formats.block import block, list_syntax
from memcli.formats.block.items import Cut
from memcli.formats.documents import derived_id
from memcli.formats.model import Source
from memcli.formats.registry import shape_of
from memcli.record.carry_over import as_heir
from memcli.record.conflict_markers import CONFLICT_MARKER, has_conflict_markers, sides
from memcli.record.encoding import decode
from memcli.record.file import parse
from memcli.record.model import Record
from memcli.report import excerpt, symptom_lines
from memcli.store.change import Change
from memcli.store.memory_store import MemoryStore
from memcli.store.merge_conflicts import contested_keys, late_edits
from memcli.store.upgrade import as_list
from memcli.store.workspace import Workspace
from memcli.sync import sync
from memcli.sync.managed_block.hand_edits import Side
from memcli.sync.sync_plan import Plan, plan

CHOICES = ("file", "store", "ours", "theirs")
_OURS_BASE_THEIRS = "213"  # the stages of a conflict in git's index
_IN_OWN_TEXT = BadInput(
    "the conflict is in your own text", "Settle that part by hand, then run `mem resolve` again."
)


@dataclass
class Resolved:
    settled: list[tuple[str, str]] = field(default_factory=list)  # what, and how
    problems: list[Problem] = field(default_factory=list)


def resolve(workspace: Workspace, keep: list[str]) -> tuple[Resolved, Plan]:
    """`keep` holds words of CHOICES, and the ids of records that are to win their key."""
    result, store = Resolved(), workspace.repo
    stores = [store, workspace.user] if workspace.user.folder.exists() else [store]
    with workspace.changing(*stores, warn=False):
        ids = [entry.record.id for entry in workspace.entries()]
        if unknown := [
            word for word in keep if word not in CHOICES and not any(id_.startswith(word) for id_ in ids)
        ]:
            raise BadInput(f"--keep takes {', '.join(CHOICES)} or a memory's id, not {unknown[0]!r}")
        steps = [(one, step) for one in stores for step in (_merged_records, _contested_keys)]
        for one, step in [*steps, (store, _merged_blocks), (store, _both_changed)]:
            workspace.commit(one, step(workspace, one, keep, result))
            workspace.refresh(warn=False)
        planned = plan(workspace, _side(keep))
        sync.apply(workspace, planned)
        workspace.refresh(warn=False)
        workspace.commit(store, _late_edits(workspace, store, result))
    return result, planned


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
    formats = detect(workspace.root, None, workspace.root)[1]
    formats |= {path: source.format for path, source in Sources(store.folder).in_the_repo.items()}
    for path, name in formats.items():
        data = None if link_target(workspace.root / path) else existing(workspace.root, path)
        try:
            text, spelling = line_endings.to_text(data or b"")
            if has_conflict_markers(text):
                joined = line_endings.to_bytes(_joined(workspace, text, Source(name, path)), spelling)
                write_changes(workspace.root, [FileChange(path, data, joined)])
                result.settled.append((path, "rebuilt its block from both sides"))
        except BadInput as error:
            result.problems.append(error.at(path))
    return Change("resolve")


def _joined(workspace: Workspace, text: str, source: Source) -> str:
    """The file with one list of the entries of both sides."""
    root, shape = workspace.root, shape_of(source)
    try:
        both = [read_owned(source, side.encode(), workspace.address()) for side in sides(text)]
    except BadInput:  # the conflict runs across an edge of the block
        raise _IN_OWN_TEXT from None
    staged = [
        block.cut(line_endings.with_lf(git.ask(root, "show", f":{stage}:./{source.path}") or ""), shape)
        for stage in _OURS_BASE_THEIRS
    ]
    ours, theirs = (one.cut for one in both)
    words = ours.own.split() if ours.own.split() == theirs.own.split() else _own_text(root, staged).split()
    if (kept := next((cut for cut in (ours, theirs) if cut.own.split() == words), None)) is None:
        raise _IN_OWN_TEXT
    # Git shuffles the lines of a block of sections into those of a list, so then only its stages can be read.
    cuts = staged if any(cut.unread for cut in staged) else [ours, Cut(""), theirs]
    records = [entry.record for entry in workspace.entries(stores=[workspace.repo])]
    ours, base, theirs = (as_list(cut, both[0].context, records, workspace.repo.erased) for cut in cuts)
    items = list_syntax.merged(ours.items, theirs.items, base.items)
    return block.paste(replace(kept, items=items, heading=ours.heading or theirs.heading, unread=""), shape)


def _own_text(root: Path, staged: list[Cut]) -> str:
    """As git merges the file without its block. Only the base tells an added line from a deleted one."""
    with TemporaryDirectory() as folder:
        files = [Path(folder, stage) for stage in _OURS_BASE_THEIRS]
        for file, cut in zip(files, staged, strict=True):
            file.write_text(cut.own.rstrip() + "\n", "utf-8", "surrogateescape")
        if not (merged := git.ask(root, "merge-file", "-p", *map(str, files))):
            raise _IN_OWN_TEXT
    return merged


def _both_changed(workspace: Workspace, store: MemoryStore, keep: list[str], result: Resolved) -> Change:
    change, side = Change("resolve"), _side(keep)
    for conflict in plan(workspace).conflicts:
        loser, winner = (
            (conflict.stored, conflict.in_file) if side == "file" else (conflict.in_file, conflict.stored)
        )
        is_archived_anyway = side == "file" and winner is None
        aside = f"; {_set_aside(loser, change)}" if loser and not is_archived_anyway else ""
        result.settled.append(
            (conflict.key, f"kept {conflict.path if side == 'file' else 'the store'}'s side{aside}")
        )
    return change
