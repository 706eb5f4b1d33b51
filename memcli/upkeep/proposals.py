"""The review queue: proposed memories that wait in the clone's state for a person's consent."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice

from memcli.disk import clone_state
from memcli.errors import Declined
from memcli.failures.attempts import as_code
from memcli.failures.signatures import signature
from memcli.record.model import Json, Record
from memcli.record.names import digest
from memcli.search.recall import has_a_lesson
from memcli.store import allowed_secrets
from memcli.store.index.analysis import flat
from memcli.store.workspace import Workspace

_MOST_MISTAKES = 30  # in the queue; nobody reviews more at a sitting
_SETTLE = "REPLACE INTO proposals VALUES (?, NULL)"


@dataclass(frozen=True)
class Proposal:
    text: str
    kind: str
    origin: str
    sources: list[str] = field(default_factory=list)  # the ids of the records that it was drawn from
    writer: str = ""  # who queued it
    private: bool = False  # by where its text came from
    symptoms: list[str] = field(default_factory=list)  # of a mistake: one error, by each of its names
    conversations: int = 0  # that met it
    command: str = ""  # that failed
    cure: str = ""  # what got past it, as the end of "It passed ...". Without one there is no text either

    @property
    def id(self) -> str:
        return _id_of(self.symptoms[0]) if self.symptoms else digest(flat(self.text), 8)

    @property
    def summary(self) -> str:
        if self.conversations < 2:
            return self.text
        uncured = f"{as_code(self.command)} failed with: {self.symptoms[0]} (no cure yet)"
        return f"In {self.conversations:,} conversations: {self.text or uncured}"

    def to_json(self) -> Json:
        names = ("kind", "origin", "private", "symptoms", "conversations", "command", "cure")
        return {"id": self.id, "body": self.text} | {name: getattr(self, name) for name in names}

    @property
    def ids(self) -> list[str]:
        """Its own, and those of a mistake's other names."""
        return [self.id, *map(_id_of, self.symptoms[1:])]

    def with_cure(self, text: str) -> "Proposal":
        """In a person's own words."""
        return replace(self, text=text, cure=text)


def require_a_cure(proposal: Proposal) -> None:
    if not proposal.text:
        hint = f"Give it with `mem review {proposal.id} --cure TEXT`."
        raise Declined(f"no cure is known for: {proposal.symptoms[0]}", hint)


def _id_of(symptom: str) -> str:
    return digest(signature(symptom), 8)


def _queued(workspace: Workspace) -> list[Proposal]:
    sql = "SELECT fields FROM proposals WHERE fields NOT NULL ORDER BY rowid"
    return [
        Proposal(**json.loads(fields)) for (fields,) in clone_state.query(workspace.repo.folder.state, sql)
    ]


def waiting(workspace: Workspace) -> list[Proposal]:
    """The costliest first. A mistake that has got its lesson meanwhile waits no longer."""
    queue = _queued(workspace)
    if any(one.symptoms for one in queue):
        workspace.refresh(warn=False)
        queue = [one for one in queue if not (one.symptoms and has_a_lesson(workspace, one.symptoms[0]))]
    return sorted(queue, key=lambda one: -one.conversations)


def count_waiting(workspace: Workspace) -> int:
    return len(waiting(workspace))


def add(workspace: Workspace, proposals: Sequence[Proposal]) -> int:
    """Queue those that were never queued before, and count them."""
    if not (rows := [_row(workspace, one) for one in proposals]):
        return 0
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        return db.executemany("INSERT OR IGNORE INTO proposals VALUES (?, ?)", rows).rowcount


def renew_mistakes(workspace: Workspace, mistakes: Iterable[Proposal]) -> None:
    """Put these in place of the mistakes counted before. One that was settled under any of its names stays so."""
    open_ones = (one for one in mistakes if not is_settled(workspace, one.symptoms))
    rows = [_row(workspace, one) for one in islice(open_ones, _MOST_MISTAKES)]
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.execute("DELETE FROM proposals WHERE json_extract(fields, '$.conversations') > 1")
        db.executemany("REPLACE INTO proposals VALUES (?, ?)", rows)


def is_settled(workspace: Workspace, symptoms: list[str]) -> bool:
    """Whether a person has accepted or rejected a mistake with one of these symptoms."""
    sql = "SELECT 1 FROM proposals WHERE fields IS NULL AND id IN (SELECT value FROM json_each(?))"
    return bool(clone_state.query(workspace.repo.folder.state, sql, [json.dumps([*map(_id_of, symptoms)])]))


def _row(workspace: Workspace, one: Proposal) -> tuple[str, str]:
    mask = allowed_secrets.masker_for(workspace.repo).text
    one = replace(one, text=mask(one.text), origin=mask(one.origin), writer=workspace.writer.name)
    return one.id, json.dumps(asdict(one))


def settle(workspace: Workspace, proposal: Proposal) -> None:
    """Take it out of the queue. Its id stays, so that reading the same transcript does not bring it back."""
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.execute(_SETTLE, [proposal.id])
        db.executemany("INSERT OR IGNORE INTO proposals VALUES (?, NULL)", zip(proposal.ids))


def purge(workspace: Workspace, erased: Sequence[Record], writer: str | None = None) -> None:
    """Drop all that holds an erased text or a line of it, is part of one, or was drawn from one."""
    if not workspace.found_root or not (queue := _queued(workspace)):
        return
    ids, texts = {record.id for record in erased}, [flat(record.body) for record in erased]
    lines = [flat(line) for record in erased for line in record.body.splitlines() if len(line.split()) >= 3]

    def is_tainted(one: Proposal) -> bool:
        own = [flat(text) for text in (one.text, *one.symptoms) if text]
        return bool(ids.intersection(one.sources)) or any(
            text in gone or gone in text for text in own for gone in texts + lines
        )

    gone = [
        one for one in queue if is_tainted(one) or (writer and one.writer.casefold() == writer.casefold())
    ]
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.executemany(_SETTLE, [[one.id] for one in gone])


def reopen(workspace: Workspace, proposal: Proposal) -> None:
    """Put a settled one back in the queue."""
    with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
        db.executemany("DELETE FROM proposals WHERE id = ? AND fields IS NULL", zip(proposal.ids))
        db.execute("REPLACE INTO proposals VALUES (?, ?)", [proposal.id, json.dumps(asdict(proposal))])
