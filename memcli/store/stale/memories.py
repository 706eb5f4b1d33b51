"""What stored memories name that the repo has lost."""

import json
from functools import cached_property
from posixpath import dirname, join
from typing import TYPE_CHECKING

from memcli.disk import git
from memcli.record.globs import fixed_folder
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Record
from memcli.store.stale.dismissals import Dismissals
from memcli.store.stale.losses import Judge, Loss, Text
from memcli.store.stale.references import Reference, references
from memcli.store.stale.trees import WorkingTree
from memcli.store.workspace import Entry, Workspace

if TYPE_CHECKING:
    from memcli.store.stale.past import Past

_LONG_AGO = 1


class Memories:
    """Without `reads_history` it goes by what the last `mem stale`, `check` or `status` read, so it is quick."""

    def __init__(self, workspace: Workspace, *, reads_history: bool = False) -> None:
        self._workspace = workspace
        self._reads_history = reads_history
        self._top = git.work_tree(workspace.root)

    @cached_property
    def _judge(self) -> Judge:
        assert self._top
        return Judge(WorkingTree(self._top), self._past)

    @cached_property
    def _dismissals(self) -> Dismissals:
        return Dismissals(self._workspace.root)

    def _past(self) -> "Past":
        from memcli.store.stale.past import Past

        assert self._top
        return (Past.whole if self._reads_history else Past.kept)(self._top, self._workspace.repo.folder)

    def named_by(self, entry: Entry) -> list[str]:
        if self._top is None or not is_about_the_repo(entry):
            return []
        text = text_of(entry.record, git.prefix_of(self._workspace.root, self._top))
        return self._undismissed(entry, text, self._judge.losses([text])[0])

    def stale_entries(self) -> list[Entry]:
        if self._top is None:
            return []
        prefix = git.prefix_of(self._workspace.root, self._top)
        entries = suspects(self._workspace, self._judge, prefix)
        texts = [text_of(entry.record, prefix) for entry in entries]
        judged = zip(entries, texts, self._judge.losses(texts), strict=True)
        return [entry for entry, text, losses in judged if self._undismissed(entry, text, losses)]

    def _undismissed(self, entry: Entry, text: Text, losses: list[Loss]) -> list[str]:
        named = dict.fromkeys(loss.reference.text for loss in losses)
        return [one for one in named if not self._dismissals.has(text.file or entry.record.id, one)]


def suspects(workspace: Workspace, judge: Judge, prefix: str) -> list[Entry]:
    """The live memories that may name something lost. Each name is judged once, whoever has it."""
    from memcli.store import derived

    def named(record: Record, _: str) -> list[str]:
        text = text_of(record, "")
        return sorted({json.dumps([text.folder, *one._replace(start=0)]) for one in text.references})

    found = []
    for store in (store for store in workspace.stores if not store.is_pool):
        by_row = derived.by_row(store, "references", named)
        names = sorted({name for names in by_row.values() for name in names})
        texts = [
            Text("", [_below(prefix, Reference(*one))], (prefix + folder).strip("/"), written=_LONG_AGO)
            for folder, *one in json.loads(f"[{','.join(names)}]")
        ]
        lost = {name for name, losses in zip(names, judge.losses(texts), strict=True) if losses}
        found += workspace.having(
            "row", [row for row, own in by_row.items() if not lost.isdisjoint(own)], store
        )
    return [entry for entry in found if entry.state == "live" and is_about_the_repo(entry)]


def is_about_the_repo(entry: Entry) -> bool:
    """A pool's memory and a global one speak of many repos. An event stays true when the repo changes."""
    record = entry.record
    return not entry.store.is_pool and record.address.level != "global" and record.kind not in DATA_KINDS


def file_of(record: Record) -> str:
    """The repo's file that a memory stands in, from the store's root."""
    is_imported = "mem.origin" in record.attributes and "mem.outside" not in record.attributes
    return record.text("mem.thread") if is_imported else ""


def text_of(record: Record, prefix: str) -> Text:
    file = file_of(record)
    scopes = {fixed_folder(glob) for glob in record.paths}
    folder = dirname(file) if file else scopes.pop() if len(scopes) == 1 else ""
    body = record.body
    place = join(prefix, folder).strip("/")
    named = references(body)
    if not file:  # a file's own globs are judged as a part of its text
        named += [_below(prefix, Reference("scope", scope, scope, 0)) for scope in _places(record.paths)]
    return Text(body, named, place, file and prefix + file, record.created, record.text("vcs.commit"))


def _places(globs: list[str]) -> list[str]:
    return sorted({fixed_folder(glob) for glob in globs if not glob.startswith("!")} - {""})


def _below(prefix: str, reference: Reference) -> Reference:
    return reference._replace(folder=prefix.strip("/")) if reference.kind == "scope" else reference
