"""The review queue: proposed memories that wait in `local/` for a person's consent."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from memcli.disk.files import write_file
from memcli.record.model import Record
from memcli.record.names import digest
from memcli.store import allowed_secrets
from memcli.store.index.analysis import flat
from memcli.store.workspace import Workspace

_FILE = "proposals.json"
_MOST_SETTLED = 5000


@dataclass(frozen=True)
class Proposal:
    text: str
    kind: str
    origin: str
    sources: list[str] = field(default_factory=list)  # the ids of the records that it was drawn from
    writer: str = ""  # who queued it

    @property
    def id(self) -> str:
        return digest(flat(self.text), 8)


def waiting(workspace: Workspace) -> list[Proposal]:
    return _load(workspace)[0]


def count_waiting(workspace: Workspace) -> int:
    return len(waiting(workspace))


def add(workspace: Workspace, proposals: Sequence[Proposal]) -> int:
    """Queue those that were never queued before, and count them."""
    mask = allowed_secrets.masker_for(workspace.repo).text
    clean = [
        replace(one, text=mask(one.text), origin=mask(one.origin), writer=workspace.writer.name)
        for one in proposals
    ]
    with workspace.repo.folder.locked():
        queue, settled = _load(workspace)
        known = {*settled, *(one.id for one in queue)}
        new = {one.id: one for one in clean if one.id not in known}
        if new:
            _save(workspace, [*queue, *new.values()], settled)
    return len(new)


def settle(workspace: Workspace, proposal: Proposal) -> None:
    """Take it out of the queue. Its id stays, so that reading the same transcript does not bring it back."""
    with workspace.repo.folder.locked():
        queue, settled = _load(workspace)
        _save(workspace, [one for one in queue if one.id != proposal.id], [*settled, proposal.id])


def purge(workspace: Workspace, erased: Sequence[Record], writer: str | None = None) -> None:
    """Drop all that holds an erased text or a line of it, is part of one, or was drawn from one."""
    if not workspace.found_root or not workspace.repo.folder.part(f"local/{_FILE}").exists():
        return
    ids, texts = {record.id for record in erased}, [flat(record.body) for record in erased]
    lines = [flat(line) for record in erased for line in record.body.splitlines() if len(line.split()) >= 3]

    def is_tainted(one: Proposal) -> bool:
        text = flat(one.text)
        return bool(ids.intersection(one.sources)) or any(
            text in gone or gone in text for gone in texts + lines
        )

    with workspace.repo.folder.locked():
        queue, settled = _load(workspace)
        gone = [
            one.id
            for one in queue
            if is_tainted(one) or (writer and one.writer.casefold() == writer.casefold())
        ]
        _save(workspace, [one for one in queue if one.id not in gone], settled + gone)


def _checkout(workspace: Workspace) -> int:
    return workspace.repo.folder.part("local").stat().st_ino


def _load(workspace: Workspace) -> tuple[list[Proposal], list[str]]:
    """A queue that is damaged, or that came with a clone, counts as empty."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        data = workspace.repo.folder.cached(_FILE)
        if data["checkout"] == _checkout(workspace):
            return [Proposal(**item) for item in data["waiting"]], list(data["settled"])
    return [], []


def _save(workspace: Workspace, queue: list[Proposal], settled: list[str]) -> None:
    data = {
        "checkout": _checkout(workspace),
        "waiting": list(map(asdict, queue)),
        "settled": settled[-_MOST_SETTLED:],
    }
    write_file(workspace.repo.folder.local(_FILE), json.dumps(data).encode())
