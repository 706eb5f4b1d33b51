"""`mem import`. It never changes the files that it reads."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from memcli.agent_files.past_exports import Exported
from memcli.disk.personal import why_private
from memcli.errors import BadInput, Declined, Problem, notice
from memcli.formats.lesson_files import LESSONS
from memcli.formats.model import Document
from memcli.formats.registry import require_known
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.store.agent_permissions import require_may_share
from memcli.store.change import Change
from memcli.store.workspace import Workspace
from memcli.sync import lesson_transfer
from memcli.sync.audience import Audience
from memcli.sync.copies import Copies
from memcli.sync.imported_secrets import ImportedSecrets
from memcli.sync.input import IncomingRecord, Input
from memcli.sync.lossless_input import unseal
from memcli.sync.reader import Reader
from memcli.sync.transaction import Transaction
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
    shared: bool = False,
    force: bool = False,
    dedup: bool = False,
    dry_run: bool = False,
) -> Imported:
    if shared and private:
        raise BadInput("give --private or --shared, not both")
    if shared:
        require_may_share(workspace.agent)
    secrets = ImportedSecrets(workspace, private=private)
    reader = Reader(workspace.address(), workspace.root, workspace.reporter, secrets=secrets)
    result, format_name = Imported(), format_name and require_known(format_name)
    audience = Audience(workspace, reader.found, private=private, shared=shared)
    for path in paths or [workspace.root]:
        places = [] if private else lesson_transfer.own_places(workspace, path, format_name)
        # To follow an ignored file would give the team its name and none of its text.
        is_followed = all(map(lesson_transfer.followed_by(workspace).follows, places))
        if places and (shared or not is_followed) and why_private([path], workspace.root):
            places = []
        if places and (format_name or not lesson_transfer.are_agent_files(workspace, places)):
            counts, problems = lesson_transfer.follow(workspace, places, dry_run=dry_run)
            result.files += [FileImport(at, LESSONS, False, counts=one) for at, one in counts.items()]
            result.problems += problems
        else:
            area = reader.add(path, format_name, as_agent_files=bool(places))
            unseal(reader.found, area, workspace.address())
            audience.decide(path, area)
    found = reader.found
    secrets.finish(found)
    result.problems += found.problems + secrets.notices + audience.notices
    for store in (workspace.repo, workspace.user):
        documents = [doc for doc in found.documents.values() if doc.private == store.is_private]
        records = [one for one in found.records if one.record.is_private == store.is_private]
        if not documents and not records and not (found.tombstones and store.folder.exists()):
            continue
        with workspace.changing(*([] if dry_run else [store])):
            transaction = Transaction(workspace, store, "import")
            _import_documents(workspace, transaction, documents, result, force=force)
            ids = [one.record.id for one in records if "mem.origin" in one.record.attributes]
            # A backup also has what is read in place, and their files know better.
            in_place = {entry.record.id for entry in workspace.having("id", ids, store) if entry.in_place}
            records = [one for one in records if one.record.id not in in_place]
            _import_records(transaction, records, result, force=force, dedup=dedup)
            result.problems += _for_other_repos(workspace, records) if store.is_private else []
            _archive_deleted(transaction, found.tombstones, result)
            if not dry_run:
                workspace.commit(store, transaction.change)
    if shared and not dry_run:
        _archive_private_copies(workspace, found)
    if not dry_run:
        workspace.refresh()  # index now, so that the next search is instant
    return result


def _archive_private_copies(workspace: Workspace, found: Input) -> None:
    """What an earlier import kept private would stand beside the team's copy."""
    if workspace.user not in workspace.stores:
        return
    records = [record for document in found.documents.values() for record in document.records]
    records += [one.record for one in found.records]
    with workspace.changing(workspace.user):
        keys = {record.key for record in records}
        teams = {(e.record.key, e.record.body) for e in workspace.having("key", keys, workspace.repo)}
        change = Change("import")
        for entry in workspace.having("key", keys, workspace.user):
            if (
                entry.state == "live"
                and not entry.in_place
                and (entry.record.key, entry.record.body) in teams
            ):
                change.archive.add(entry.record.id)
        workspace.commit(workspace.user, change)


def _import_documents(
    workspace: Workspace,
    transaction: Transaction,
    documents: list[Document],
    result: Imported,
    *,
    force: bool,
) -> None:
    store, change = transaction.store, transaction.change
    if documents and store in workspace.stores and (broken := store.problems()):
        # The part that it stands for would look new, and be stored a second time.
        raise Declined(f"{broken[0].path} is broken, so no agent file was imported", "`mem check` says how.")
    sources = workspace.sources(store)
    stored = (
        [one for _, _, one, _ in store.index.records()] if documents and store in workspace.stores else []
    )
    gone = {("", path) for path in sources.in_the_repo if not os.path.lexists(workspace.root / path)}
    copies = Copies(
        store,
        [one for one in stored if workspace.concerns_this_repo(one.address) or not store.is_private],
        change,
        force=force,
    )
    exported = Exported(workspace.repo.folder)
    for document in documents:
        exported.leave_out_copies(document)
    copies.update(documents, gone, {one.id for one in stored})
    result.problems += copies.problems
    for source in (document.source for document in documents):
        change.files |= sources.saved(source)
        result.files.append(
            FileImport(
                source.path, source.format, store.is_private, source.link, copies.counts[source.identity]
            )
        )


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
