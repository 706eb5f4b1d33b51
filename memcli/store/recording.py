"""Every change is applied here, together with its event."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from memcli.disk.files import write_cache
from memcli.errors import BadInput, notice
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.report import Reporter
from memcli.store.audit import pending
from memcli.store.audit.event import Event, Touch, record_digest, text_digest
from memcli.store.memory_store import Change, MemoryStore


def commit(store: MemoryStore, change: Change, event: Event, reporter: Reporter) -> None:
    before = _stored(store, {*change.records, *change.archive, *change.restore, *change.erase})
    flags = dict.fromkeys(change.archive, True) | dict.fromkeys(change.restore, False)
    touches = []
    for record_id in sorted({*change.records, *flags, *change.erase}):
        old = before.get(record_id)
        new = None if record_id in change.erase else change.records.get(record_id, old)
        digests = (record_digest(old) if old else None, record_digest(new) if new else None)
        touches.append(Touch(record_id, *digests, flags.get(record_id)))
        if old and new and old.body != new.body:
            _keep_version(store, old)
    event, name = replace(event, records=touches, retired=_retired(store, change, before)), ""
    if touches:
        with suppress(OSError, BadInput):  # the attempt to finish it will say why
            name = pending.begin(store.log, event)
    store.commit(change)
    if touches:
        with only_warning(store, reporter):
            pending.finish(store.log, name or event.file()[0], event)


def _retired(store: MemoryStore, change: Change, before: dict[str, Record]) -> dict[str, str]:
    ids = set(change.archive)
    for new in change.records.values():
        ids |= set(new.retires) - set(before[new.id].retires if new.id in before else ())
    records = (_stored(store, ids) if ids else {}) | change.records
    return {id_: text_digest(records[id_]) for id_ in ids if id_ in records}


def recover(store: MemoryStore, reporter: Reporter) -> None:
    def has_landed(touch: Touch) -> bool:
        record = _stored(store, [touch.id]).get(touch.id)
        is_archived = id_as_name(touch.id) in store.archived
        return (record and record_digest(record)) == touch.after and touch.archived in (None, is_archived)

    with only_warning(store, reporter):
        pending.recover(store.log, has_landed)


@contextmanager
def only_warning(store: MemoryStore, reporter: Reporter) -> Iterator[None]:
    try:
        yield
    except (OSError, BadInput) as error:
        cause = error.strerror if isinstance(error, OSError) else error.message
        place = store.shown_path("", "audit")
        reporter.warn(
            notice(place, f"the audit log could not be written ({cause}); the next change tries again")
        )


def _stored(store: MemoryStore, ids: Iterable[str]) -> dict[str, Record]:
    found = store.index.with_ids(ids)
    return {record.id: record for _, _, record, _ in found}


def _keep_version(store: MemoryStore, old: Record) -> None:
    """Git keeps the versions that were committed. This keeps the others, for `mem history` in this checkout."""
    with suppress(OSError, BadInput):
        store.folder.local("versions").mkdir(exist_ok=True)
        name = f"versions/{id_as_name(old.id)}.{record_digest(old)}"
        write_cache(store.folder.local(name), json.dumps(old.to_json(), ensure_ascii=False).encode())
