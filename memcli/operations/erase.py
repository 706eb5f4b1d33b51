"""`mem erase`: the one operation that destroys text."""

from dataclasses import dataclass, field, replace

from memcli.agent_files import in_place
from memcli.agent_files.changes import FileChange, write_changes
from memcli.agent_files.detect import detect
from memcli.disk import clone_folder, git
from memcli.disk.file_listing import list_files
from memcli.disk.files import destroy, existing
from memcli.errors import Declined, NotFound, Problem, notice
from memcli.formats.block.entries import item_for
from memcli.formats.block.items import tag_of
from memcli.formats.contained_text import content_lines
from memcli.formats.matching import text_below_heading
from memcli.formats.model import home_of
from memcli.operations import lost
from memcli.record.encoding import text_of
from memcli.record.model import Json, Record
from memcli.record.names import canonical, caseless, id_as_name
from memcli.search import recall_log
from memcli.search.meaning.models import VECTOR_CACHE
from memcli.store import lookup, note_edits, uncommitted
from memcli.store.change import Change
from memcli.store.index.rows import CLAUDE_NOTE, LESSON_FILE
from memcli.store.memory_store import MemoryStore
from memcli.store.upgrade import as_list
from memcli.store.versions import lineage
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep import proposals

_WORDS_THAT_IDENTIFY = 3  # a shorter text turns up in other places by chance


@dataclass
class Erasure:
    entries: list[Entry]
    files: list[str] = field(default_factory=list)
    remains: list[Problem] = field(default_factory=list)  # other places that hold the text
    commits: list[str] = field(default_factory=list)
    committed_paths: list[str] = field(default_factory=list)

    def to_json(self) -> Json:
        return {
            "erased": [entry.record.id for entry in self.entries],
            "files": self.files,
            "commits": self.commits,
            "problems": [problem._asdict() for problem in self.remains],
        }


def choose(workspace: Workspace, reference: str | None, writer: str | None) -> list[Entry]:
    """The records that would go: those named, their earlier versions, copies, and summaries made from them."""
    workspace.refresh()
    went = _lost(workspace, reference, writer)
    everything = [
        entry
        for entry in workspace.entries(f"in_place NOT IN ({LESSON_FILE}, {CLAUDE_NOTE})", every_repo=True)
        if not entry.store.is_pool
    ]
    everything += [entry for entry in went if not workspace.having("id", [entry.record.id])]
    if writer is not None:
        chosen = [entry for entry in everything if caseless(entry.record.written_by.name) == caseless(writer)]
        if not chosen:
            raise NotFound(f"no memory was written by {writer!r}", "`mem list --all` shows the writers.")
    else:
        named = workspace.having("id", [reference]) or [*workspace.having("key", [reference]), *went]
        named = [entry for entry in named if entry.state != "erased" or entry.record.id == reference]
        named = named or lookup.candidates(workspace, reference or "")
        # Other people rely on a pool, so its record goes only when nothing else is meant.
        named = [entry for entry in named if not entry.store.is_pool] or named
        if standing := next((entry for entry in named if entry.in_lesson_file), None):
            raise Declined(
                f"nothing was erased: this lesson is read from {standing.path}:{standing.line}, "
                "and mem never changes that file",
                f"Delete it there, and then {standing.store.folder.own / 'index.sqlite'}, "
                "a cache that can keep traces of it.",
            )
        if note := next((entry for entry in named if entry.in_claude_memory), None):
            raise note_edits.refusal(note.record, note.path)
        if named[0].store.is_pool:
            everything = workspace.entries(stores=[named[0].store])
        chosen = _one_memory(workspace, reference or "", named)
    ids = {entry.record.id for entry in chosen}
    texts = {
        text
        for entry in chosen
        if len((text := text_below_heading(entry.record)).split()) >= _WORDS_THAT_IDENTIFY
    }
    for entry in everything:
        if home_of(entry.record) is not None and text_below_heading(entry.record) in texts:
            ids.add(entry.record.id)
    while (
        made := {e.record.id for e in everything if e.record.kind == "summary" and ids & _sources(e.record)}
        - ids
    ):
        ids |= made
    return [entry for entry in everything if entry.record.id in ids]


def _one_memory(workspace: Workspace, reference: str, named: list[Entry]) -> list[Entry]:
    """The versions of the one memory that is named. Namesakes are refused, whatever state they are in."""
    versions = {
        entry.record.id: [
            earlier
            for earlier in lineage(workspace, [entry], later=False)
            # What it superseded under another key is a memory in its own right.
            if canonical(earlier.record.key) == canonical(entry.record.key)
        ]
        for entry in named
    }
    replaced = {old.record.id for new, olds in versions.items() for old in olds if old.record.id != new}
    latest = {entry.record.id: entry for entry in named if entry.record.id not in replaced}
    if len(latest) > 1:
        raise lookup.ambiguous(reference, list(latest.values()))
    return [entry for entries in versions.values() for entry in entries]


def _sources(summary: Record) -> set[str]:
    return {
        *summary.retires,
        *(link["to"] for link in summary.links if link.get("type", "summarises") == "summarises"),
    }


def _lost(workspace: Workspace, reference: str | None, writer: str | None) -> list[Entry]:
    """The lost writes that are meant. They stand in no store, but have to go too."""
    copies = uncommitted.lost(workspace.root) if workspace.found_root else []
    if writer is None:
        copies = lost.named(copies, reference or "")
    else:
        copies = [copy for copy in copies if caseless(copy.record.written_by.name) == caseless(writer)]
    return [Entry(record, workspace.repo, 0, name, "archived") for name, record, _ in copies]


def erase(workspace: Workspace, reference: str | None, writer: str | None) -> Erasure:
    stores = {entry.store for entry in choose(workspace, reference, writer)}
    with workspace.changing(*stores, warn=False):
        result = Erasure(choose(workspace, reference, writer))
        if not {entry.store for entry in result.entries} <= stores:
            raise Declined("the memories changed meanwhile", "Run the command again.")
        gone = [entry.record for entry in result.entries]
        if workspace.found_root and not any(store.is_pool for store in stores):
            # The lists go first: after a crash the record is still there to be erased again.
            write_changes(workspace.root, lists := _lists_without(workspace, gone, result))
            homes = {entry.path for entry in result.entries if entry.in_place}
            result.files = sorted({change.path for change in lists} | homes)
        for store in stores:
            workspace.commit(
                store,
                _change(workspace, store, [entry.record for entry in result.entries if entry.store is store]),
            )
            _purge_local(store, gone)
    proposals.purge(workspace, gone, writer)
    recall_log.purge(workspace, gone)
    workspace.refresh(warn=False)
    _find_remains(workspace, result)
    return result


def _change(workspace: Workspace, store: MemoryStore, gone: list[Record]) -> Change:
    change = Change("erase", erase={record.id for record in gone})
    names = {id_as_name(record_id) for record_id in change.erase}
    change.files = {
        f"synced/{mark}": None for mark in store.folder.names("synced") if mark.partition(".")[0] in names
    }
    for record in gone:
        # A summary's other sources come back. A claim that was replaced must not.
        is_summary = record.kind == "summary"
        for entry in workspace.having("id", _sources(record) if is_summary else record.retires, store):
            if entry.record.id not in change.erase and (entry.state == "archived") == is_summary:
                (change.restore if is_summary else change.archive).add(entry.record.id)
    return change


def _lists_without(workspace: Workspace, gone: list[Record], result: Erasure) -> list[FileChange]:
    """The agent files without these records' entries, and with nothing else changed."""
    found, changes = in_place.read(workspace.repo.folder), []
    result.remains += [
        notice(one.path, f"was not checked: {one.message}") for one in found.problems if not one.notice
    ]
    records = [entry.record for entry in workspace.entries(stores=[workspace.repo])]
    tags = {tag_of(record.id) for record in gone}
    twins = [record for record in records if tag_of(record.id) in tags and record not in gone]
    for path, owned in found.owned.items():
        cut = as_list(owned.cut, owned.context, records)
        spared = {item_for(twin, owned.context).marker for twin in twins}
        items = [item for item in cut.items if item.tag not in tags or item.marker in spared]
        if items != cut.items:
            is_empty = owned.is_only_a_block and not items
            changes.append(
                FileChange(
                    path, owned.data, None if is_empty else owned.with_block(replace(cut, items=items))
                )
            )
    return changes


def _purge_local(store: MemoryStore, gone: list[Record]) -> None:
    """A deleted row lingers in SQLite's free pages, so the index goes whole. It comes back by itself."""
    store.index.discard()
    uncommitted.purge(store.folder.state, [record.id for record in gone])
    for folder in clone_folder.of_every_checkout(store.folder.state):
        for pattern in ("index*", f"{VECTOR_CACHE}*", "*.damaged", "tmp/*", ".mem-*.tmp"):
            for path in folder.glob(pattern):
                destroy(path)
    for draft in store.folder.state.glob("edit-*"):
        if any(record.id.encode() in draft.read_bytes() for record in gone):
            draft.unlink()


def _find_remains(workspace: Workspace, result: Erasure) -> None:
    texts = [
        text
        for entry in result.entries
        if len((text := text_below_heading(entry.record)).split()) >= _WORDS_THAT_IDENTIFY
    ]
    places: dict[str, str] = {}
    for entry in workspace.entries():
        places[entry.path] = f"{places.get(entry.path, '')}\n{entry.record.body}"
    for name in sorted({entry.store.name for entry in result.entries if entry.store.is_pool}):
        result.remains.append(
            notice(name, "`mem pool sync` publishes this; the pool's history keeps what was pushed")
        )
    root = workspace.found_root
    if root:
        for path in {
            *detect(root, None, root)[1],
            *(path for path in list_files(root) if ".mem-envelope." in path),
        }:
            places[path] = text_of(existing(root, path) or b"")
    for path, content in sorted(places.items()):
        flat = "\n".join(content_lines(content.replace("\\n", "\n")))
        if any(text in flat for text in texts[:1000]):
            result.remains.append(notice(path, "this holds the same text, and was left as it is"))
    if root and (top := git.work_tree(root)):
        paths = [entry.path for entry in result.entries if entry.store.name == "repo"]
        for file in (other / root.relative_to(top) / path for other in git.checkouts(top) for path in paths):
            if file.exists():
                result.remains.append(notice(file, "another worktree holds this; run `mem erase` there too"))
        listing = (
            git.ask(
                root,
                "--literal-pathspecs",
                "log",
                "--all",
                "--reflog",
                "--format=%h",
                "--stdin",
                feed="\n".join(["--", *paths, ""]),
            )
            if paths
            else ""
        )
        result.commits = (listing or "").split()
        result.committed_paths = paths if result.commits else []
