"""`mem erase`: the one operation that destroys text."""

import shutil
from dataclasses import dataclass, field, replace

from memcli.disk import git
from memcli.disk.file_listing import list_files
from memcli.errors import Declined, NotFound, Problem, notice
from memcli.formats import line_endings
from memcli.formats.contained_text import Texts, content_lines
from memcli.formats.model import home_of
from memcli.formats.registry import shape_of
from memcli.formats.shapes.note import Note
from memcli.record.model import Json, Record
from memcli.record.names import id_as_name
from memcli.search.meaning.models import VECTOR_CACHE
from memcli.store import lookup
from memcli.store.memory_store import Change, Shelf
from memcli.store.versions import lineage
from memcli.store.workspace import Catalog, Entry
from memcli.sync.destination import existing
from memcli.sync.detect import detect
from memcli.sync.managed_block import block
from memcli.sync.matching import is_copy, match, text_below_heading
from memcli.sync.settings import Settings
from memcli.sync.sync import shelves_to_sync, write_changes
from memcli.sync.sync_plan import FileChange
from memcli.sync.target_files import read_files
from memcli.sync.transaction import OUT, Ledger
from memcli.upkeep import proposals

_WORDS_THAT_IDENTIFY = 3  # a shorter text turns up in other places by chance


@dataclass
class Erasure:
    entries: list[Entry]
    files: list[FileChange] = field(default_factory=list)
    remains: list[Problem] = field(default_factory=list)  # other places that hold the text
    commits: list[str] = field(default_factory=list)
    committed_paths: list[str] = field(default_factory=list)

    def to_json(self) -> Json:
        return {
            "erased": [entry.record.id for entry in self.entries],
            "files": [change.path for change in self.files],
            "commits": self.commits,
            "problems": [problem._asdict() for problem in self.remains],
        }


def choose(catalog: Catalog, reference: str | None, writer: str | None) -> list[Entry]:
    """The records that would go: those named, their earlier versions, copies, and summaries made from them."""
    catalog.refresh()
    everything = [entry for entry in catalog.entries(every_repo=True) if not entry.shelf.is_pool]
    if writer is not None:
        chosen = [
            entry for entry in everything if entry.record.written_by.name.casefold() == writer.casefold()
        ]
        if not chosen:
            raise NotFound(f"no memory was written by {writer!r}", "`mem list --all` shows the writers.")
    else:
        named = catalog.having("id", [reference]) or lookup.candidates(catalog, reference or "")
        # Other people rely on a pool, so its record goes only when nothing else is meant.
        named = [entry for entry in named if not entry.shelf.is_pool] or named
        if named[0].shelf.is_pool:
            everything = catalog.entries(shelves=[named[0].shelf])
        if len(live := [entry for entry in named if entry.state == "live"]) > 1:
            raise lookup.ambiguous(reference or "", live)
        # What it superseded under another key is a memory in its own right.
        chosen = [
            earlier
            for entry in named
            for earlier in lineage(catalog, [entry], later=False)
            if earlier.record.key == entry.record.key
        ]
    ids = {entry.record.id for entry in chosen}
    texts = {
        text
        for entry in chosen
        if len((text := text_below_heading(entry.record)).split()) >= _WORDS_THAT_IDENTIFY
    }
    for entry in everything:
        record = entry.record
        is_twin = home_of(record) is not None and text_below_heading(record) in texts
        if is_twin or (is_copy(record) and any(text in Texts([record.body]) for text in texts)):
            ids.add(record.id)
    while (
        made := {e.record.id for e in everything if e.record.kind == "summary" and ids & _sources(e.record)}
        - ids
    ):
        ids |= made
    return [entry for entry in everything if entry.record.id in ids]


def _sources(summary: Record) -> set[str]:
    return {
        *summary.retires,
        *(link["to"] for link in summary.links if link.get("type", "summarises") == "summarises"),
    }


def erase(catalog: Catalog, reference: str | None, writer: str | None) -> Erasure:
    shelves = {entry.shelf for entry in choose(catalog, reference, writer)}
    with catalog.changing(*shelves, warn=False):
        result = Erasure(choose(catalog, reference, writer))
        if not {entry.shelf for entry in result.entries} <= shelves:
            raise Declined("the memories changed meanwhile", "Run the command again.")
        gone = [entry.record for entry in result.entries]
        if catalog.found_root and not any(shelf.is_pool for shelf in shelves):
            result.files = [
                change
                for shelf in shelves_to_sync(catalog)
                for change in _without(catalog, shelf, gone, result)
            ]
            # The files go first: after a crash the record is still there to be erased again.
            write_changes(catalog, result.files)
        for shelf in shelves:
            catalog.commit(
                shelf,
                _change(catalog, shelf, [entry.record for entry in result.entries if entry.shelf is shelf]),
            )
            _purge_local(shelf, gone)
    proposals.purge(catalog, gone, writer)
    catalog.refresh(warn=False)
    _find_remains(catalog, result)
    return result


def _change(catalog: Catalog, shelf: Shelf, gone: list[Record]) -> Change:
    change = Change("erase", erase={record.id for record in gone})
    names = {id_as_name(record_id) for record_id in change.erase}
    change.files = {
        f"synced/{mark}": None for mark in shelf.folder.names("synced") if mark.partition(".")[0] in names
    }
    for record in gone:
        # A summary's other sources come back. A claim that was replaced must not.
        is_summary = record.kind == "summary"
        for entry in catalog.having("id", _sources(record) if is_summary else record.retires, shelf):
            if entry.record.id not in change.erase and (entry.state == "archived") == is_summary:
                (change.restore if is_summary else change.archive).add(entry.record.id)
    return change


def _without(catalog: Catalog, shelf: Shelf, gone: list[Record], result: Erasure) -> list[FileChange]:
    """The agent files without these records, and with nothing else changed."""
    ledger = Ledger(catalog, shelf, "erase")
    files = read_files(
        catalog, ledger, Settings() if shelf.is_private else replace(Settings.of(shelf.config), removed=[])
    )
    result.remains += [
        notice(problem.path, f"was not checked: {problem.message}") for problem in files.problems
    ]
    ids, tags = {record.id for record in gone}, {block.tag_of(record.id) for record in gone}
    standing = [
        record
        for record in ledger.records.values()
        if home_of(record) and not ledger.has_mark(record.id, OUT)
    ]
    pairs = match(
        [record for document in files.documents.values() for record in document.records], standing, []
    )
    changes = []
    for path, owned in files.owned.items():
        document, cut, shape = owned.document, owned.cut, shape_of(owned.document.source)
        kept = [record for record in document.records if pairs.get(record.id, record).id not in ids]
        items = [item for item in cut.items if item.tag not in tags]
        if (len(kept), len(items)) == (len(document.records), len(cut.items)):
            continue
        if path in files.unreadable:  # it was read with its secrets masked
            result.remains.append(
                notice(path, "holds a secret, so mem never writes to it; delete the text by hand")
            )
            continue
        text = block.paste(shape.render(kept, document.source.spelling, path), items, shape, cut.followed_by)
        is_empty = isinstance(shape, Note) and not items and (not kept or path not in files.documents)
        changes.append(
            FileChange(path, owned.data, None if is_empty else line_endings.to_bytes(text, owned.spelling))
        )
    return changes


def _purge_local(shelf: Shelf, gone: list[Record]) -> None:
    """A deleted row lingers in SQLite's free pages, so the index goes whole. It comes back by itself."""
    shelf.index.discard()
    shelf.folder.local(VECTOR_CACHE).unlink(missing_ok=True)
    names = {id_as_name(record.id) for record in gone}
    for name in shelf.folder.names("local/versions"):
        if name.partition(".")[0] in names:
            shelf.folder.local(f"versions/{name}").unlink()
    for name in shelf.folder.names("local"):
        if name.startswith("edit-") and any(
            record.id.encode() in shelf.folder.local(name).read_bytes() for record in gone
        ):
            shelf.folder.local(name).unlink()
    shutil.rmtree(shelf.folder.local("tmp"), ignore_errors=True)


def _find_remains(catalog: Catalog, result: Erasure) -> None:
    texts = [
        text
        for entry in result.entries
        if len((text := text_below_heading(entry.record)).split()) >= _WORDS_THAT_IDENTIFY
    ]
    places = {entry.path: entry.record.body for entry in catalog.entries()}
    for name in sorted({entry.shelf.name for entry in result.entries if entry.shelf.is_pool}):
        result.remains.append(
            notice(name, "`mem pool sync` publishes this; the pool's history keeps what was pushed")
        )
    root = catalog.found_root
    if root:
        for path in {
            *detect(root, None, root)[1],
            *(path for path in list_files(root) if ".mem-envelope." in path),
        }:
            places[path] = (existing(root, path) or b"").decode(errors="replace")
    for path, content in sorted(places.items()):
        flat = "\n".join(content_lines(content.replace("\\n", "\n")))
        if any(text in flat for text in texts[:1000]):
            result.remains.append(notice(path, "this holds the same text, and was left as it is"))
    if root and git.work_tree(root):
        paths = [entry.path for entry in result.entries if entry.shelf.name == "repo"]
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
