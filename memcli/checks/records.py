"""What `mem check` finds in the stores."""

import json
import os

from memcli.errors import Problem, notice
from memcli.record.conflict_markers import has_conflict_markers
from memcli.store import derived
from memcli.store.audit.event import text_digest
from memcli.store.audit.ledger import Ledger
from memcli.store.decay import Health
from memcli.store.index.rows import IN_LIST, LESSON_FILE
from memcli.store.memory_store import MemoryStore
from memcli.store.merge_conflicts import contested_keys, late_edits, sharing_a_key
from memcli.store.workspace import Entry, Workspace


def check_records(workspace: Workspace, files: set[str] | None = None) -> list[Problem]:
    """With `files`, which are names under the repo's records/, only the records that bear on those are read."""
    workspace.refresh(warn=False)
    entries = _doubtful(workspace) if files is None else _with_relatives(workspace, files)
    return [
        *(one._replace(code=_code_of(one)) for one in workspace.problems()),
        *_copied(workspace, entries, files or set()),
        *(
            Problem(
                entry.path,
                "the text holds merge conflict markers; `mem resolve` settles them",
                code="conflict-markers",
            )
            for entry in entries
            if not entry.in_place and has_conflict_markers(entry.record.body)
        ),
        *(
            Problem(
                next((rival for rival in rivals if rival.file in (files or ())), rivals[0]).path,
                f"the key {rivals[0].record.key!r} has {len(rivals)} live records (`mem resolve` keeps one): "
                + ", ".join(rival.record.id for rival in rivals),
                code="contested-key",
            )
            for rivals in contested_keys(entries)
        ),
        *(
            Problem(
                entry.path,
                f"this memory was erased, and is back; `mem erase {entry.record.id}` removes it again",
                code="erased-is-back",
            )
            for entry in entries
            if entry.state == "erased"
        ),
        *(_stale(workspace) if files is None else []),
        *_edited_after_retirement(workspace, entries if files is None else []),
    ]


def _doubtful(workspace: Workspace) -> list[Entry]:
    """The only records in which a check can find something."""
    found = sharing_a_key(workspace)
    for store in workspace.stores:
        rows = [
            *derived.by_row(store, "conflict markers", lambda record, _: has_conflict_markers(record.body))
        ]
        if store.erased:
            listing = store.index.query("SELECT row, id FROM records")
            rows += [row for row, id_ in listing if store.retirement(id_) == "erased"]
        found += workspace.having("row", rows, store)
    found += workspace.having("row", _rows_unlike_when_retired(workspace.repo), workspace.repo)
    return [entry for _, entry in sorted({(e.store.name, e.row): e for e in found}.items())]


def _rows_unlike_when_retired(store: MemoryStore) -> list[int]:
    if not (store.archived or store.index.query("SELECT 1 FROM retirements LIMIT 1")):
        return []
    retired = Ledger.kept(store.log).retired
    texts = derived.by_row(store, "texts", lambda record, _: text_digest(record))
    listing = store.index.query(
        f"SELECT row, id FROM records WHERE id {IN_LIST} AND in_place != {LESSON_FILE}",
        [json.dumps(list(retired))],
    )
    return [row for row, id_ in listing if texts.get(row) not in retired[id_]]


def _code_of(broken: Problem) -> str:
    if "another file has the id" in broken.message:
        return "duplicate-id"
    return "conflict-markers" if "conflict markers" in broken.message else "invalid-record"


def entries_in(workspace: Workspace, files: set[str]) -> list[Entry]:
    """The records in these files of the repo's store."""
    return workspace.stored(_rows(workspace, files), workspace.repo)


def _rows(workspace: Workspace, files: set[str]) -> list[int]:
    listing = workspace.repo.index.query("SELECT row, name FROM files")
    return [row for row, name in listing if os.fsdecode(name) in files]


def _with_relatives(workspace: Workspace, files: set[str]) -> list[Entry]:
    """The records in these files, those under the same keys, and those that supersede them."""
    rows = _rows(workspace, files)
    chosen = "FROM records WHERE row IN (SELECT value FROM json_each(?1))"
    where = f"key IN (SELECT key {chosen}) OR row IN (SELECT row FROM retirements WHERE old IN (SELECT id {chosen}))"
    return workspace.entries(where, [json.dumps(rows)], [workspace.repo])


def _copied(workspace: Workspace, entries: list[Entry], files: set[str]) -> list[Problem]:
    """Of two files with one id the index faults the lesser, but it may be the other that is new."""
    copies = (
        workspace.repo.index.query("SELECT id, name FROM records JOIN files USING (row) WHERE is_copy")
        if files
        else []
    )
    ids = {id_ for id_, name in copies if os.fsdecode(name) not in files}
    return [
        Problem(
            entry.path, f"another file has the id {entry.record.id}; remove one of them", code="duplicate-id"
        )
        for entry in entries
        if entry.record.id in ids and entry.file in files
    ]


def _edited_after_retirement(workspace: Workspace, entries: list[Entry]) -> list[Problem]:
    return [
        notice(
            entry.path,
            f"this record is {entry.state}, so its last edit is not in force; `mem resolve` shows it",
            code="late-edit",
        )
        for entry in late_edits(workspace.repo, entries)
    ]


def _stale(workspace: Workspace) -> list[Problem]:
    health = Health(workspace)
    return [
        notice(
            entry.path,
            f"{entry.record.key} is stale: {', '.join(changed)} changed; `mem confirm` says that it still holds",
            code="stale-citation",
        )
        for entry in health.citing_entries()
        if (changed := health.changed_code(entry))
    ]
