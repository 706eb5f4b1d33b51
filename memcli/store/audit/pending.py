"""Events whose change is under way. After a crash, the next writer logs whatever part of it landed."""

from collections.abc import Callable
from dataclasses import replace

from memcli.disk.files import read_bytes, write_cache
from memcli.disk.store_folder import READ_ONLY
from memcli.errors import BadInput
from memcli.store.audit.event import Event, Touch, read_event
from memcli.store.audit.hash_chain import Log

PREFIX = "event-"


def begin(log: Log, event: Event) -> None:
    name, data = event.file()
    try:
        write_cache(log.folder.local(f"{PREFIX}{name}"), data)
    except OSError as error:
        if error.errno not in READ_ONLY:
            raise


def finish(log: Log, event: Event) -> None:
    log.append(event)
    if (file := log.folder.own / f"{PREFIX}{event.file()[0]}").exists():
        file.unlink()


def recover(log: Log, has_landed: Callable[[Touch], bool], digest_of_file: Callable[[str], str]) -> None:
    """The caller holds the lock."""
    for name in waiting(log):
        file = log.folder.own / f"{PREFIX}{name}"
        try:
            event = read_event(name, read_bytes(file))
        except BadInput:
            event = None
        if event and not any(_is_same(event, other) for other in log.read()[0].values()):
            landed = [touch for touch in event.records if has_landed(touch)]
            files = {path: after for path, after in event.files.items() if digest_of_file(path) == after}
            if landed or files:
                log.append(replace(event, records=landed, files=files))
        file.unlink()


def _is_same(one: Event, other: Event) -> bool:
    return (one.time, one.records, one.files) == (other.time, other.records, other.files)


def waiting(log: Log) -> list[str]:
    return sorted(path.name.removeprefix(PREFIX) for path in log.folder.own.glob(f"{PREFIX}*"))
