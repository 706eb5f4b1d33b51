"""Working out a sync: hand edits of the lists flow into the store, then the store flows into the lists."""

import os
from dataclasses import dataclass, field, replace

from memcli.agent_files.changes import FileChange
from memcli.agent_files.synced_file import UNMERGED, read_owned
from memcli.disk import git
from memcli.errors import Problem, notice
from memcli.formats.block.items import Cut
from memcli.formats.model import Document, Source
from memcli.record.model import Record
from memcli.store.change import Change
from memcli.store.merge_conflicts import contested_keys, sharing_a_key
from memcli.store.workspace import Workspace
from memcli.sync import default_branch
from memcli.sync.managed_block import contents, list_order
from memcli.sync.managed_block.hand_edits import Conflict, HandEdits, Side
from memcli.sync.managed_block.lists import lists_of
from memcli.sync.managed_block.routes import Router
from memcli.sync.settings import Settings
from memcli.sync.target_files import Files, is_ours, read_files
from memcli.sync.transaction import Transaction


@dataclass
class Plan:
    """The store changes first, so that a crash before the files do loses nothing."""

    settings: Settings
    pulled: Change = field(default_factory=lambda: Change("sync"))
    files: list[FileChange] = field(default_factory=list)
    taken: list[tuple[str, Record]] = field(default_factory=list)  # what became of each record, in a word
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    advice: list[Problem] = field(default_factory=list)  # nothing is wrong, but the user should know
    documents: dict[str, Document] = field(default_factory=dict)
    drifted: set[str] = field(default_factory=set)  # the files that are out of step
    waits_for: str = ""  # the branch to sync on, if this is another


def is_unmerged(problem: Problem) -> bool:
    return problem.message.startswith(UNMERGED)


def _branch_is_gone(branch: str) -> Problem:
    message = f"sync.branch names {branch}, which is gone, so nothing is synced; set it to the default branch"
    return Problem(".mem/config.toml", message, code="out-of-step")


def drift(workspace: Workspace, *, only_broken: bool = False) -> list[Problem]:
    """A notice for each agent file that is out of step with the store, and an error for one left unmerged.

    The caller has refreshed the workspace.
    """
    settings = Settings.of(workspace.repo.config)
    found = (
        Plan(settings, problems=read_files(workspace, settings).problems) if only_broken else plan(workspace)
    )
    if only_broken and default_branch.follow(workspace.root, settings.branch, workspace.branch) is None:
        found.problems.append(_branch_is_gone(settings.branch))
    conflicted = {conflict.path for conflict in found.conflicts}
    return [
        *(problem._replace(notice=not is_unmerged(problem)) for problem in found.problems if problem.path),
        *(
            notice(path, "this file and the store both changed; `mem sync` shows how")
            for path in sorted(conflicted)
        ),
        *(
            notice(path, "out of step with the store; run `mem sync`")
            for path in sorted(found.drifted - conflicted)
        ),
    ]


def plan(workspace: Workspace, prefer: Side | None = None, settings: Settings | None = None) -> Plan:
    store, settings = workspace.repo, settings or Settings.of(workspace.repo.config)
    files = read_files(workspace, settings)
    planned = Plan(settings, problems=[*store.problems(), *files.problems], documents=files.targets)
    # Away from the default branch nothing flows either way, so that no two branches change one file.
    branch = default_branch.follow(workspace.root, settings.branch, workspace.branch)
    if branch is None:
        return replace(planned, problems=[*planned.problems, _branch_is_gone(settings.branch)])
    if branch not in ("", workspace.branch) and git.work_tree(workspace.root):
        return replace(planned, waits_for=branch)
    planned.advice += store.index.unreadable_lesson_files()
    transaction, lists = lists_of(workspace, files)
    edits = HandEdits(transaction, workspace.address(), prefer)
    including = {os.path.realpath(files.root / path) for path in Settings.of(store.config).shares}
    for path, cut in lists.items():
        includes_rules = os.path.realpath(files.root / path) in including
        edits.take(path, files.owned[path].context, cut, includes_rules=includes_rules)
    edits.finish([files.own_text(path) for path in files.owned])
    planned.pulled, planned.taken, planned.conflicts = (
        transaction.change,
        _taken(transaction),
        edits.conflicts,
    )
    planned.problems += edits.problems
    held = files.unreadable | {one.path for one in edits.conflicts} | {one.path for one in edits.problems}
    blocks = _fill(workspace, transaction, files, planned)
    for path in sorted({*lists, *blocks} - held):
        if change := _file_change(files, settings, path, lists.get(path), blocks.get(path)):
            planned.files.append(change)
    planned.drifted = edits.paths | {change.path for change in planned.files}
    return planned


def _fill(
    workspace: Workspace, transaction: Transaction, files: Files, planned: Plan
) -> dict[str, contents.BlockContents]:
    settings, live = planned.settings, transaction.live()
    has_claude_file = any(os.path.lexists(files.root / name) for name in ("CLAUDE.md", ".claude/CLAUDE.md"))
    contested = contested_keys([entry for entry in sharing_a_key(workspace) if entry.store is workspace.repo])
    for rivals in contested:
        message = f"{len(rivals)} live memories have the key {rivals[0].record.key}; `mem resolve` keeps one"
        planned.problems.append(Problem("", f"{message}, and until then none is listed", code="key-conflict"))
    withheld = {entry.record.id for rivals in contested for entry in rivals}
    candidates = [
        one for one in contents.candidates(live, transaction.not_loaded()) if one.id not in withheld
    ]
    declined = {
        *workspace.repo.folder.names("synced"),
        *(name.partition("/")[2] for name in planned.pulled.files),
    }
    own = {path: files.own_text(path) for path in files.targets}
    memories = contents.Memories(live, candidates, transaction.loaded, declined)
    blocks = contents.fill(memories, Router(files.targets, has_claude_file), settings, own)
    for path, found in list(blocks.items()):
        if path in settings.removed or not files.may_write(path):
            del blocks[path]
        elif found.left_out:
            keys = ", ".join(record.key for record in found.left_out[:5]) + ", …" * (len(found.left_out) > 5)
            message = f"left out {len(found.left_out):,} to keep within {found.limit}: {keys}"
            planned.advice.append(notice(path, message))
    if candidates and not (blocks or files.unreadable or settings.removed or files.has_generated_root_file):
        planned.advice.append(
            notice("", "no agent file takes your memories yet; try `mem target add AGENTS.md`")
        )
    return blocks


def _file_change(
    files: Files, settings: Settings, path: str, present: Cut | None, filled: contents.BlockContents | None
) -> FileChange | None:
    owned, present = files.owned.get(path), present or Cut("")
    items = list_order.arranged(filled.entries, present, files.root) if filled else []
    if sorted(present.items) == sorted(items):
        return None
    was_made_by_sync = is_ours(path) or path in (*settings.added, *settings.removed)
    if owned and not items and owned.is_only_a_block and was_made_by_sync:
        return FileChange(path, owned.data, None)
    if owned is None:
        assert filled
        source = Source(filled.file.format, path)
        owned = read_owned(source, filled.file.empty_text().encode(), filled.entries[0][0].address)
    cut = replace(present if present.has_entries else owned.cut, items=items)
    after = owned.with_block(replace(cut, guards=list_order.guards_for(items, files.root)))
    before = owned.data if path in files.owned else None
    return None if before == after else FileChange(path, before, after)


def _taken(transaction: Transaction) -> list[tuple[str, Record]]:
    change = transaction.change
    taken = [("archived", transaction.records[record_id]) for record_id in sorted(change.archive)]
    taken += [("restored", transaction.records[record_id]) for record_id in sorted(change.restore)]
    edited = (record for record in change.records.values() if record.id not in change.restore)
    return taken + [("edited" if record.id in transaction.stored else "added", record) for record in edited]
