"""The team's word that some statements differ, though they look alike.

Each such decision is one file under `distinct/`, named by its content, so branches never conflict. It lists the
statements' marks, and no text. A statement that is edited has another mark, and is judged afresh.
"""

from collections import defaultdict
from contextlib import suppress

from memcli.disk.files import read_bytes
from memcli.errors import BadInput, Declined
from memcli.record.names import digest
from memcli.store.change import Change
from memcli.store.memory_store import MemoryStore
from memcli.store.merge_conflicts import contested_keys
from memcli.store.workspace import Workspace
from memcli.upkeep.dedup.statements import Statement

FOLDER = "distinct"


class Decisions:
    def __init__(self, store: MemoryStore) -> None:
        self._of_mark: defaultdict[str, set[str]] = defaultdict(set)
        for name in store.folder.names(FOLDER):
            with suppress(BadInput):  # all that is lost is that the group is listed again
                for mark in (
                    read_bytes(store.folder.part(f"{FOLDER}/{name}")).decode(errors="replace").split()
                ):
                    self._of_mark[mark].add(name)

    def __bool__(self) -> bool:
        return bool(self._of_mark)

    def differ(self, one: Statement, other: Statement) -> bool:
        return one.mark in self._of_mark and not self._of_mark[one.mark].isdisjoint(self._of_mark[other.mark])


def remember(workspace: Workspace, members: list[Statement], *, differ: bool = True) -> None:
    """Without `differ`, take the decision back."""
    marks = sorted({one.mark for one in members})
    if len(marks) < 2:
        raise BadInput("it takes two memories to differ")
    store, *others = {one.entry.store for one in members}
    if others:
        raise BadInput("these memories are in different stores, so they are never compared")
    if differ and contested_keys(list({one.entry for one in members})):
        raise Declined("these memories share the key, so one must go", "`mem resolve` settles it.")
    content = "".join(f"{mark}\n" for mark in marks).encode()
    with workspace.changing(store):
        files = {f"{FOLDER}/{digest(content, 16)}": content if differ else None}
        workspace.commit(store, Change("dedup", files=files))
