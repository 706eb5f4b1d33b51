"""`mem import`. It never changes the files that it reads."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from memcli.errors import Problem, notice
from memcli.formats.lesson_files import LESSONS
from memcli.formats.model import Document, home_of
from memcli.formats.registry import require_known
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.store.workspace import Workspace
from memcli.sync import lesson_transfer
from memcli.sync.git_moves import GitMoves
from memcli.sync.imported_secrets import ImportedSecrets
from memcli.sync.input import IncomingRecord
from memcli.sync.lossless_input import unseal
from memcli.sync.reader import Reader
from memcli.sync.three_way_merge import Reconciled, Side, reconcile
from memcli.sync.transaction import HAS_BROKEN_RECORD, Transaction
from memcli.upkeep.dedup.repeat_on_import import Deduper


@dataclass
class FileImport:
    """What became of one file's records."""

    path: str
    format: str
    private: bool
    link: str = ""
    counts: Counter[str] = field(default_factory=Counter)


@dataclass
class Imported:
    files: list[FileImport] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def import_paths(
    workspace: Workspace,
    paths: list[Path],
    format_name: str | None = None,
    *,
    private: bool = False,
    force: bool = False,
    dedup: bool = False,
    dry_run: bool = False,
    but: Collection[str] = (),
) -> Imported:
    secrets = ImportedSecrets(workspace, private=private)
    reader = Reader(workspace.address(), workspace.root, workspace.reporter, secrets=secrets, but=but)
    result, format_name = Imported(), format_name and require_known(format_name)
    for path in paths or [workspace.root]:
        places = [] if private else lesson_transfer.own_places(workspace, path, format_name)
        if places and (format_name or not lesson_transfer.are_agent_files(workspace, places)):
            counts, problems = lesson_transfer.follow(workspace, places, dry_run=dry_run)
            result.files += [FileImport(at, LESSONS, False, counts=one) for at, one in counts.items()]
            result.problems += problems
        else:
            area = reader.add(path, format_name, as_agent_files=bool(places))
            unseal(reader.found, area, workspace.address())
    found = reader.found
    secrets.finish(found)
    result.problems += found.problems + secrets.notices
    for store in (workspace.repo, workspace.user):
        documents = [doc for doc in found.documents.values() if (private or doc.private) == store.is_private]
        records = [one for one in found.records if (private or one.record.is_private) == store.is_private]
        if not documents and not records and not (found.tombstones and store.folder.exists()):
            continue
        with workspace.changing(*([] if dry_run else [store])):
            transaction = Transaction(workspace, store, "import")
            _import_documents(transaction, documents, workspace.root, result, force=force)
            ids = [one.record.id for one in records if one.record.text("mem.origin") == LESSONS]
            # A backup also has the lessons that are read in place, and their files know better.
            in_place = {entry.record.id for entry in workspace.having("id", ids, store) if entry.in_place}
            records = [one for one in records if one.record.id not in in_place]
            _import_records(transaction, records, result, force=force, dedup=dedup)
            result.problems += _for_other_repos(workspace, records) if store.is_private else []
            _archive_deleted(transaction, found.tombstones, result)
            if not dry_run:
                workspace.commit(store, transaction.change)
    if not paths and not format_name:
        result.problems += lesson_transfer.mention(workspace)
    if not dry_run:
        workspace.refresh()  # index now, so that the next search is instant
    return result


def _import_documents(
    transaction: Transaction, documents: list[Document], root: Path, result: Imported, *, force: bool
) -> None:
    skipped = {document.source.identity for document in documents if transaction.has_broken_record(document)}
    result.problems += [Problem(path, HAS_BROKEN_RECORD) for _, path in sorted(skipped)]
    documents = [document for document in documents if document.source.identity not in skipped]
    # A file that is gone may have been renamed. If not, its memories stay, as its only copy.
    gone = {
        home: Document(source)
        for home, source in transaction.sources.known.items()
        if not home[0] and not os.path.lexists(root / source.path)
    }
    side: Side | None = "file" if force else None
    moves = None if force or transaction.store.is_private else GitMoves(root)
    result.problems += problems_of(
        reconcile(transaction, [*documents, *gone.values()], side, spared=gone, moves=moves)
    )
    result.problems += moves.notices() if moves else []
    kept = {
        home_of(record) for record in transaction.records.values() if not transaction.retirement(record.id)
    }
    for _, path in sorted(gone.keys() & kept) if documents and not transaction.store.is_private else []:
        result.problems.append(
            notice(path, "this file is gone; `mem sync` archives its memories, `mem export` brings it back")
        )
    files = {}
    for document in documents:
        source = document.source
        transaction.sources.save(source, transaction.change)
        files[source.identity] = FileImport(
            source.path, source.format, transaction.store.is_private, source.link
        )
    for record in transaction.records.values():
        if (home := home_of(record)) in files and (outcome := _outcome(transaction, record)):
            files[home].counts[outcome] += 1
    result.files += files.values()


def problems_of(reconciled: Reconciled) -> list[Problem]:
    step = "`mem import --force` takes the file's side"
    return [
        *reconciled.problems,
        *(
            Problem(path, f"{key} changed both here and in the store; {step}")
            for path, key, *_ in reconciled.conflicts
        ),
        *(
            Problem(record.text("mem.thread"), f"{record.key} was erased, and was not imported again; {step}")
            for record in reconciled.erased
        ),
    ]


def _outcome(transaction: Transaction, record: Record) -> str | None:
    if record.id not in transaction.stored:
        return "created"
    if record.id in transaction.change.archive:
        return "archived"
    if transaction.retirement(record.id):
        return None
    changed = (
        record.version != transaction.stored[record.id].version or record.id in transaction.change.restore
    )
    return "updated" if changed else "unchanged"


def _import_records(
    transaction: Transaction, incoming: list[IncomingRecord], result: Imported, *, force: bool, dedup: bool
) -> None:
    files: dict[str, FileImport] = {}
    deduper = Deduper(transaction.records, transaction.retirement) if dedup else None
    for one in incoming:
        record = one.record.with_attributes({"mem.archived": None, "mem.private": None})
        record = deduper.settled(record) if deduper else record
        is_duplicate = record.id != one.record.id
        if objection := _objection(transaction, record, one.path, force=force):
            result.problems.append(objection)
            continue
        known = transaction.records.get(record.id) if deduper else transaction.stored.get(record.id)
        transaction.put(record)
        if one.spelling and not is_duplicate:
            transaction.change.spelled_like[record.id] = one.spelling
        if one.record.attributes.get("mem.archived") and not is_duplicate:
            transaction.set_archived(record.id, True)
        path, name = (str(Path(one.path).parent), "records") if one.spelling else (one.path, one.format)
        counts = files.setdefault(path, FileImport(path, name, transaction.store.is_private)).counts
        counts["created" if known is None else "unchanged" if known == record else "updated"] += 1
    result.files += files.values()


def _for_other_repos(workspace: Workspace, private: list[IncomingRecord]) -> list[Problem]:
    addresses = (
        one.record.address for one in private if not workspace.concerns_this_repo(one.record.address)
    )
    return [
        notice("", f"private memories of {value} were stored, and show only in that repo: {count:,}")
        for value, count in Counter(address.value for address in addresses).items()
    ]


def _archive_deleted(
    transaction: Transaction, tombstones: dict[str, tuple[str, str]], result: Imported
) -> None:
    """Another system's deletion archives. Only `mem erase` destroys text."""
    for record in transaction.records.values() if tombstones else []:
        source = tombstones.get(id_as_name(record.id))
        if source is None or transaction.retirement(record.id) in ("archived", "erased"):
            continue
        transaction.set_archived(record.id, True)
        row = (*source, transaction.store.is_private)
        file = next((one for one in result.files if (one.path, one.format, one.private) == row), None)
        if file is None:
            result.files.append(file := FileImport(*row))
        file.counts["archived"] += 1
        step = f"`mem erase {record.id}` removes its text"
        result.problems.append(
            notice(file.path, f"{record.key} was deleted there, and is archived here; {step}")
        )


def _objection(transaction: Transaction, record: Record, path: str, *, force: bool) -> Problem | None:
    if transaction.retirement(record.id) == "erased":
        return Problem(path, f"{record.id} was erased, and was not imported again")
    known = transaction.records.get(record.id)
    if known is None or known == record or force or (record.version or 1) > (known.version or 1):
        return None
    if (record.version or 1) < (known.version or 1):
        return notice(path, f"the store has a later version of {record.key}, and keeps it")
    return Problem(path, f"another record has the id {record.id} and the same version; --force replaces it")
