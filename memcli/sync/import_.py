"""`mem import`. It never changes the files that it reads."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from memcli.errors import Problem, notice
from memcli.formats.model import Document, home_of
from memcli.formats.registry import require_known
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.store.workspace import Catalog
from memcli.sync.imported_secrets import Screen
from memcli.sync.input import Loose
from memcli.sync.lossless_input import unseal
from memcli.sync.reader import Gatherer
from memcli.sync.three_way_merge import Reconciled, Side, reconcile
from memcli.sync.transaction import HAS_BROKEN_RECORD, Ledger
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
    catalog: Catalog,
    paths: list[Path],
    format_name: str | None = None,
    *,
    private: bool = False,
    force: bool = False,
    dedup: bool = False,
    dry_run: bool = False,
) -> Imported:
    screen = Screen(catalog, private=private)
    gatherer = Gatherer(catalog.address(), catalog.root, catalog.reporter, screen=screen)
    for path in paths or [catalog.root]:
        area = gatherer.add(path, format_name and require_known(format_name))
        unseal(gatherer.found, area, catalog.address())
    found = gatherer.found
    screen.finish(found)
    result = Imported(problems=found.problems + screen.notices)
    for shelf in (catalog.repo, catalog.user):
        documents = [doc for doc in found.documents.values() if (private or doc.private) == shelf.is_private]
        records = [
            loose for loose in found.records if (private or loose.record.is_private) == shelf.is_private
        ]
        if not documents and not records and not (found.tombstones and shelf.folder.exists()):
            continue
        with catalog.changing(*([] if dry_run else [shelf])):
            ledger = Ledger(catalog, shelf, "import")
            _import_documents(ledger, documents, catalog.root, result, force=force)
            _import_records(ledger, records, result, force=force, dedup=dedup)
            result.problems += _for_other_repos(catalog, records) if shelf.is_private else []
            _archive_deleted(ledger, found.tombstones, result)
            if not dry_run:
                catalog.commit(shelf, ledger.change)
    if not dry_run:
        catalog.refresh()  # index now, so that the next search is instant
    return result


def _import_documents(
    ledger: Ledger, documents: list[Document], root: Path, result: Imported, *, force: bool
) -> None:
    skipped = {document.source.identity for document in documents if ledger.has_broken_record(document)}
    result.problems += [Problem(path, HAS_BROKEN_RECORD) for _, path in sorted(skipped)]
    documents = [document for document in documents if document.source.identity not in skipped]
    # A file that is gone may have been renamed. If not, its memories stay, as its only copy.
    gone = {
        home: Document(source)
        for home, source in ledger.sources.known.items()
        if not home[0] and not os.path.lexists(root / source.path)
    }
    side: Side | None = "file" if force else None
    result.problems += problems_of(reconcile(ledger, [*documents, *gone.values()], side, spared=gone))
    kept = {home_of(record) for record in ledger.records.values() if not ledger.retirement(record.id)}
    for _, path in sorted(gone.keys() & kept) if documents and not ledger.shelf.is_private else []:
        result.problems.append(
            notice(path, "this file is gone; `mem sync` archives its memories, `mem export` brings it back")
        )
    files = {}
    for document in documents:
        source = document.source
        ledger.sources.save(source, ledger.change)
        files[source.identity] = FileImport(source.path, source.format, ledger.shelf.is_private, source.link)
    for record in ledger.records.values():
        if (home := home_of(record)) in files and (outcome := _outcome(ledger, record)):
            files[home].counts[outcome] += 1
    result.files += files.values()


def problems_of(reconciled: Reconciled) -> list[Problem]:
    step = "`mem import --force` takes the file's side"
    return [
        *(
            Problem(path, f"{key} changed both here and in the store; {step}")
            for path, key, *_ in reconciled.conflicts
        ),
        *(
            Problem(record.text("mem.thread"), f"{record.key} was erased, and was not imported again; {step}")
            for record in reconciled.erased
        ),
    ]


def _outcome(ledger: Ledger, record: Record) -> str | None:
    if record.id not in ledger.stored:
        return "created"
    if record.id in ledger.change.archive:
        return "archived"
    if ledger.retirement(record.id):
        return None
    changed = record.version != ledger.stored[record.id].version or record.id in ledger.change.restore
    return "updated" if changed else "unchanged"


def _import_records(
    ledger: Ledger, incoming: list[Loose], result: Imported, *, force: bool, dedup: bool
) -> None:
    files: dict[str, FileImport] = {}
    deduper = Deduper(ledger.records, ledger.retirement) if dedup else None
    for loose in incoming:
        record = loose.record.with_attributes({"mem.archived": None, "mem.private": None})
        record = deduper.settled(record) if deduper else record
        is_twin = record.id != loose.record.id
        if objection := _objection(ledger, record, loose.path, force=force):
            result.problems.append(objection)
            continue
        known = ledger.records.get(record.id) if deduper else ledger.stored.get(record.id)
        ledger.put(record)
        if loose.spelling and not is_twin:
            ledger.change.spelled_like[record.id] = loose.spelling
        if loose.record.attributes.get("mem.archived") and not is_twin:
            ledger.set_archived(record.id, True)
        path, name = (
            (str(Path(loose.path).parent), "records") if loose.spelling else (loose.path, loose.format)
        )
        counts = files.setdefault(path, FileImport(path, name, ledger.shelf.is_private)).counts
        counts["created" if known is None else "unchanged" if known == record else "updated"] += 1
    result.files += files.values()


def _for_other_repos(catalog: Catalog, private: list[Loose]) -> list[Problem]:
    addresses = (
        loose.record.address for loose in private if not catalog.concerns_this_repo(loose.record.address)
    )
    return [
        notice("", f"private memories of {value} were stored, and show only in that repo: {count:,}")
        for value, count in Counter(address.value for address in addresses).items()
    ]


def _archive_deleted(ledger: Ledger, tombstones: dict[str, tuple[str, str]], result: Imported) -> None:
    """Another system's deletion archives. Only `mem erase` destroys text."""
    for record in ledger.records.values() if tombstones else []:
        source = tombstones.get(id_as_name(record.id))
        if source is None or ledger.retirement(record.id) in ("archived", "erased"):
            continue
        ledger.set_archived(record.id, True)
        row = (*source, ledger.shelf.is_private)
        file = next((one for one in result.files if (one.path, one.format, one.private) == row), None)
        if file is None:
            result.files.append(file := FileImport(*row))
        file.counts["archived"] += 1
        step = f"`mem erase {record.id}` removes its text"
        result.problems.append(
            notice(file.path, f"{record.key} was deleted there, and is archived here; {step}")
        )


def _objection(ledger: Ledger, record: Record, path: str, *, force: bool) -> Problem | None:
    if ledger.retirement(record.id) == "erased":
        return Problem(path, f"{record.id} was erased, and was not imported again")
    known = ledger.records.get(record.id)
    if known is None or known == record or force or (record.version or 1) > (known.version or 1):
        return None
    if (record.version or 1) < (known.version or 1):
        return notice(path, f"the store has a later version of {record.key}, and keeps it")
    return Problem(path, f"another record has the id {record.id} and the same version; --force replaces it")
