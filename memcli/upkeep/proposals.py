"""The review queue: proposed memories that wait in the clone's state for a person's consent."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from memcli.disk import clone_state
from memcli.record.model import Record
from memcli.record.names import digest
from memcli.store import allowed_secrets
from memcli.store.index.analysis import flat
from memcli.store.workspace import Workspace

_SETTLE = "REPLACE INTO proposals VALUES (?, NULL)"


@dataclass(frozen=True)
class Proposal:
    text: str
    kind: str
    origin: str
    sources: list[str] = field(default_factory=list)  # the ids of the records that it was drawn from
    writer: str = ""  # who queued it
    private: bool = False  # by where its text came from

    @property
    def id(self) -> str:
        return digest(flat(self.text), 8)


def waiting(workspace: Workspace) -> list[Proposal]:
    sql = "SELECT fields FROM proposals WHERE fields NOT NULL ORDER BY rowid"
    return [
        Proposal(**json.loads(fields)) for (fields,) in clone_state.query(workspace.repo.folder.state, sql)
    ]


def count_waiting(workspace: Workspace) -> int:
    return len(waiting(workspace))


def add(workspace: Workspace, proposals: Sequence[Proposal]) -> int:
    """Queue those that were never queued before, and count them."""
    mask = allowed_secrets.masker_for(workspace.repo).text
    clean = [
        replace(one, text=mask(one.text), origin=mask(one.origin), writer=workspace.writer.name)
        for one in proposals
    ]
    if not (rows := [(one.id, json.dumps(asdict(one))) for one in clean]):
        return 0
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        return db.executemany("INSERT OR IGNORE INTO proposals VALUES (?, ?)", rows).rowcount


def settle(workspace: Workspace, proposal: Proposal) -> None:
    """Take it out of the queue. Its id stays, so that reading the same transcript does not bring it back."""
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.execute(_SETTLE, [proposal.id])


def purge(workspace: Workspace, erased: Sequence[Record], writer: str | None = None) -> None:
    """Drop all that holds an erased text or a line of it, is part of one, or was drawn from one."""
    if not workspace.found_root or not (queue := waiting(workspace)):
        return
    ids, texts = {record.id for record in erased}, [flat(record.body) for record in erased]
    lines = [flat(line) for record in erased for line in record.body.splitlines() if len(line.split()) >= 3]

    def is_tainted(one: Proposal) -> bool:
        text = flat(one.text)
        return bool(ids.intersection(one.sources)) or any(
            text in gone or gone in text for gone in texts + lines
        )

    gone = [
        one for one in queue if is_tainted(one) or (writer and one.writer.casefold() == writer.casefold())
    ]
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.executemany(_SETTLE, [[one.id] for one in gone])


def reopen(workspace: Workspace, proposal: Proposal) -> None:
    """Put a settled one back in the queue."""
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.execute("REPLACE INTO proposals VALUES (?, ?)", [proposal.id, json.dumps(asdict(proposal))])
