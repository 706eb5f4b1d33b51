"""Working out a sync: hand edits flow into the store, then the store flows into the files."""

import os
from dataclasses import dataclass, field, replace

from memcli.disk import git
from memcli.errors import Problem, notice
from memcli.formats import line_endings
from memcli.formats.documents import read_text
from memcli.formats.formatting import is_reformatted
from memcli.formats.model import Document, Source, home_of, in_file_order
from memcli.formats.registry import shape_of
from memcli.formats.shapes.note import Note
from memcli.record.kinds import appends
from memcli.record.model import Record
from memcli.store.memory_store import Change, MemoryStore
from memcli.store.workspace import Workspace
from memcli.sync import overwritten
from memcli.sync.git_moves import GitMoves
from memcli.sync.managed_block import block, contents, list_order
from memcli.sync.managed_block.entries import base_of
from memcli.sync.managed_block.hand_edits import Blocks, load_entries
from memcli.sync.managed_block.items import Cut, Item, tags_of
from memcli.sync.managed_block.routes import Router
from memcli.sync.matching import BASE, print_of
from memcli.sync.settings import Settings
from memcli.sync.target_files import Files, read_files
from memcli.sync.three_way_merge import Conflict, Side, reconcile
from memcli.sync.transaction import OUT, Transaction


@dataclass
class FileChange:
    path: str
    before: bytes | None
    after: bytes | None


@dataclass
class Plan:
    """Three steps, in an order in which a crash after any of them loses nothing."""

    store: MemoryStore
    pulled: Change
    files: list[FileChange]
    settled: Change
    taken: list[tuple[str, Record]] = field(default_factory=list)  # what became of each record, in a word
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    advice: list[Problem] = field(default_factory=list)  # nothing is wrong, but the user should know
    documents: dict[str, Document] = field(default_factory=dict)
    drifted: set[str] = field(default_factory=set)  # the files that are out of step
    waits_for: str = ""  # the branch to sync on, if this is another


def is_unmerged(problem: Problem) -> bool:
    return "holds merge conflict markers" in problem.message


def drift(workspace: Workspace, *, only_broken: bool = False) -> list[Problem]:
    """A notice for each agent file that is out of step with the store, and an error for one left unmerged.

    The caller has refreshed the workspace.
    """
    settings = Settings.of(workspace.repo.config)
    found = (
        _Planner(workspace, workspace.repo, settings, None, partly=True).idle("")
        if only_broken
        else plan(workspace, workspace.repo)
    )
    conflicted = {conflict.path for conflict in found.conflicts}
    return [
        *(problem._replace(notice=not is_unmerged(problem)) for problem in found.problems),
        *(
            notice(path, "this file and the store both changed; `mem sync` shows how")
            for path in sorted(conflicted)
        ),
        *(
            notice(path, "out of step with the store; run `mem sync`")
            for path in sorted(found.drifted - conflicted)
        ),
    ]


def plan(
    workspace: Workspace, store: MemoryStore, prefer: Side | None = None, settings: Settings | None = None
) -> Plan:
    settings = settings or (Settings() if store.is_private else Settings.of(store.config))
    planner = _Planner(workspace, store, settings, prefer, partly=prefer is None)
    if settings.branch not in ("", workspace.branch) and git.work_tree(workspace.root):
        return planner.idle(settings.branch)
    found = planner.plan()
    if planner.is_partial and (found.taken or found.conflicts or found.settled.records):
        return _Planner(workspace, store, settings, prefer, partly=False).plan()
    return found


class _Planner:
    def __init__(
        self,
        workspace: Workspace,
        store: MemoryStore,
        settings: Settings,
        prefer: Side | None,
        *,
        partly: bool,
    ) -> None:
        self._root, self._address = workspace.root, workspace.address()
        self._store, self._settings, self._prefer = store, settings, prefer
        self._transaction = Transaction(workspace, store, "sync", partly=partly)
        self.is_partial = self._transaction.is_partial
        self._files: Files = read_files(workspace, self._transaction, settings)
        load_entries(
            self._transaction, {tag for owned in self._files.owned.values() for tag in owned.cut.tags}
        )
        self._moves = GitMoves(self._root)
        self._blocks = Blocks(self._transaction, self._address, prefer, self._moves)
        self._held = set(self._files.unreadable)  # files that are not written this time
        self._problems = [*store.problems(), *self._transaction.sources.problems, *self._files.problems]
        self._advice = [*self._files.advice, *store.index.unreadable_lesson_files()]

    def idle(self, branch: str) -> Plan:
        """Away from the default branch nothing flows either way, so that no two branches change one file."""
        return Plan(
            self._store, Change("sync"), [], Change("sync"), problems=self._problems, waits_for=branch
        )

    def plan(self) -> Plan:
        transaction = self._transaction
        conflicts = self._pull()
        taken = _taken(transaction)
        drifted = self._files.edited_paths(transaction, [record for _, record in taken])
        self._held |= {conflict.path for conflict in conflicts}
        own = self._own_texts()
        blocks = {} if self._store.is_private else self._fill(own)
        paths = sorted(
            {*own, *self._files.owned, *blocks, *(doc.source.path for doc in self._files.deleted)}
            - self._held
        )
        bases = {
            path: {r.id: item.base for r, item in blocks[path].entries}
            if path in blocks and not self._is_list(blocks[path])
            else {}
            for path in paths
        }
        for path in paths:
            self._blocks.set_placed(path, bases[path], only_remove=True)
        pulled = transaction.checkpoint()
        changes = [
            change for path in paths if (change := self._file_change(path, own.get(path), blocks.get(path)))
        ]
        for path in paths:
            self._blocks.set_placed(path, bases[path])
        self._settle({path: text for path, text in own.items() if path not in self._held})
        drifted |= {change.path for change in changes}
        documents = self._files.documents
        return Plan(
            self._store,
            pulled,
            changes,
            transaction.checkpoint(),
            taken,
            conflicts,
            self._problems,
            self._advice,
            documents,
            drifted,
        )

    def _pull(self) -> list[Conflict]:
        transaction, files, blocks = self._transaction, self._files, self._blocks
        for path, owned in files.owned.items():
            if owned.cut.has_block and not self._store.is_private:
                blocks.take_edits(path, files.context(path), owned.cut)
            elif blocks.had_block(path) and path not in self._settings.removed:
                self._advice.append(
                    notice(
                        path, "its block was gone, so nothing was archived; `mem target remove` ends syncing"
                    )
                )
        movable = [record for record in blocks.missing() if home_of(record) is None]
        # As when a block has lost its markers.
        in_blocks = {tag for owned in files.owned.values() for tag in owned.cut.tags}
        written = [
            r
            for r in self._live()
            if not home_of(r)
            and contents.is_for_blocks(r)
            and not appends(r.kind)
            and in_blocks.isdisjoint(tags_of(r.id))
        ]
        result = reconcile(
            transaction,
            [*files.documents.values(), *files.deleted],
            self._prefer,
            movable,
            written=written,
            moves=None if self._store.is_private else self._moves,
        )
        moved = {record.id for record in movable if home_of(transaction.records[record.id])}
        deleted = [transaction.records[record_id] for record_id in sorted(transaction.change.archive)]
        for record_id in blocks.take_additions(deleted):
            transaction.set_archived(record_id, False)
            transaction.set_mark(record_id, OUT, False)
        blocks.take_deletions(moved)
        self._advice += self._moves.notices()
        self._problems += map(overwritten.problem, sorted({*blocks.overwritten} - result.overwritten))
        self._problems += result.problems
        self._held |= {*blocks.overwritten, *result.overwritten}
        for record in result.erased:
            path = record.text("mem.thread")
            self._held.add(path)
            self._problems.append(
                Problem(path, f"{record.key} was erased and is back; delete it, or `mem import --force`")
            )
        for document in files.documents.values():
            self._save(document.source)
        for document in files.deleted:
            if document.source.link or "empty" in document.source.spelling:
                transaction.sources.forget(document.source, transaction.change)
        return result.conflicts + blocks.conflicts

    def _save(self, source: Source) -> None:
        """Line ends differ between checkouts of one file, so only an import records a change in them."""
        known = self._transaction.sources.known.get(source.identity)
        if known:
            names = ("line_end", "other_line_ends")
            spelling = {name: value for name, value in source.spelling.items() if name not in names}
            source = replace(
                source,
                spelling=spelling | {name: known.spelling[name] for name in names if name in known.spelling},
            )
        self._transaction.sources.save(source, self._transaction.change)

    def _live(self) -> list[Record]:
        transaction = self._transaction
        replaced = {old for record in transaction.records.values() for old in record.retires}
        return [
            r
            for r in transaction.records.values()
            if not transaction.retirement(r.id) and r.id not in replaced
        ]

    def _own_texts(self) -> dict[str, str]:
        """The owner's text of each file as the store has it. A file that is not to exist has none."""
        members: dict[tuple[str, str] | None, list[Record]] = {}
        for record in self._live():
            members.setdefault(home_of(record), []).append(record)
        texts = {}
        for document in [*self._files.documents.values(), *self._files.deleted]:
            source, shape = document.source, shape_of(document.source)
            records = in_file_order(
                [record for record in members.get(source.identity, []) if BASE in record.attributes]
            )
            exists = source.path in self._files.documents
            if source.link:
                continue
            if source.path in self._held and exists:
                texts[source.path] = self._files.owned[source.path].cut.own
            elif records or (exists and not (isinstance(shape, Note) and document.records)):
                texts[source.path] = shape.render(records, source.spelling, source.path)
        return texts

    def _fill(self, own: dict[str, str]) -> dict[str, contents.BlockContents]:
        targets = {path: doc for path, doc in self._files.documents.items() if path in own or doc.source.link}
        targets |= {doc.source.path: doc for doc in self._files.deleted if doc.source.path in own}
        targets |= {path: doc for path, doc in self._files.bare.items() if path not in targets}
        # An unreadable file is still where its agent looks, so nothing is routed around it.
        known = self._transaction.sources.known
        targets |= {
            path: Document(known["", path])
            for path in self._files.unreadable - targets.keys()
            if ("", path) in known
        }
        router = Router(
            targets, any(os.path.lexists(self._root / name) for name in ("CLAUDE.md", ".claude/CLAUDE.md"))
        )
        live, transaction = self._live(), self._transaction
        candidates = contents.candidates(live, transaction.not_loaded())
        blocks = contents.fill(
            contents.Memories(live, candidates, transaction.loaded, self._blocks.is_declined),
            router,
            self._settings,
            dict.fromkeys(self._files.bare, "") | own,
        )
        for path, found in list(blocks.items()):
            if path in self._settings.removed or not self._files.may_write(path):
                del blocks[path]
            elif found.left_out:
                keys = ", ".join(record.key for record in found.left_out[:5]) + ", …" * (
                    len(found.left_out) > 5
                )
                self._advice.append(
                    notice(path, f"left out {len(found.left_out):,} to keep within {found.limit}: {keys}")
                )
        if not (blocks or self._held or self._settings.removed) and candidates:
            self._advice.append(
                notice("", "no agent file takes your memories yet; try `mem target add AGENTS.md`")
            )
        return blocks

    def _is_list(self, filled: contents.BlockContents) -> bool:
        return contents.context_of(filled.file, self._settings.as_list).in_list

    def _file_change(
        self, path: str, own: str | None, filled: contents.BlockContents | None
    ) -> FileChange | None:
        owned = self._files.owned.get(path)
        present = owned.cut if owned else Cut("")
        is_list = self._is_list(filled) if filled else False
        if filled and is_list:
            items = list_order.arranged(filled.entries, present, self._root)
        else:
            items = [_as_it_stands(item, present) for _, item in (filled.entries if filled else [])]
        if path in self._settings.removed and owned and not owned.is_only_a_block:
            own = owned.cut.own
        elif own is None and filled and items:
            own = owned.cut.own if owned and owned.is_only_a_block else filled.file.empty_text()
        if own is None:
            keep = owned is None or (path not in self._files.documents and not owned.is_only_a_block)
            return None if keep or owned is None else FileChange(path, owned.data, None)
        if owned and present.own == own and sorted(present.items) == sorted(items):
            return None
        known = self._transaction.sources.known.get(("", path))
        source = (
            owned.document.source if owned else known or Source(filled.file.format if filled else "", path)
        )
        guards = list_order.guards_for(items, self._root) if is_list else ()
        text = block.paste(
            replace(present, own=own, items=items, is_list=is_list, guards=guards), shape_of(source)
        )
        after = line_endings.to_bytes(text, owned.spelling if owned else source.spelling)
        return (
            None if owned and owned.data == after else FileChange(path, owned.data if owned else None, after)
        )

    def _settle(self, own: dict[str, str]) -> None:
        """Record what the files now say. Reading them back is what makes a second sync change nothing."""
        transaction, files = self._transaction, self._files
        sources = {doc.source.path: doc.source for doc in [*files.documents.values(), *files.deleted]}
        live = {record.id for record in self._live()}
        replaced = {
            old for record in transaction.records.values() if home_of(record) for old in record.retires
        }
        for record in list(transaction.records.values()):
            home = home_of(record)
            if home and not home[0] and home[1] in sources.keys() - self._held and BASE in record.attributes:
                if record.id not in replaced:
                    transaction.set_mark(record.id, OUT, record.id not in live)
                if record.id in live:
                    transaction.put(record.with_attributes({BASE: print_of(record)}))
        changed = [
            path for path, text in own.items() if path not in files.owned or files.owned[path].cut.own != text
        ]
        documents = [read_text(sources[path], own[path], {}, self._address)[0] for path in changed]
        reconcile(transaction, documents, "file")
        for document in documents:
            encoding = sources[document.source.path].spelling.get("encoding")
            self._save(
                replace(
                    document.source,
                    spelling=document.source.spelling | ({"encoding": encoding} if encoding else {}),
                )
            )


def _as_it_stands(item: Item, present: Cut) -> Item:
    """A formatter's spelling of an entry is left alone."""
    same = (old for old in present.items if old.marker == item.marker)
    return next(
        (old for old in same if base_of(old.text) == old.base or is_reformatted(old.text, item.text)), item
    )


def _taken(transaction: Transaction) -> list[tuple[str, Record]]:
    change = transaction.change
    taken = [("archived", transaction.records[record_id]) for record_id in sorted(change.archive)]
    taken += [("restored", transaction.records[record_id]) for record_id in sorted(change.restore)]
    for record in change.records.values():
        old = transaction.stored.get(record.id)
        if record.id not in change.restore:
            taken.append(
                ("added" if old is None else "edited" if old.version != record.version else "moved", record)
            )
    return taken
