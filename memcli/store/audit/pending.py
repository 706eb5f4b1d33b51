"""Events whose change is under way. After a crash, the next writer logs whatever part of it landed."""

from collections.abc import Callable
from dataclasses import replace

from memcli.disk.files import read_bytes, write_cache
from memcli.errors import BadInput
from memcli.store.audit.event import Event, Touch, read_event
from memcli.store.audit.hash_chain import Log


def begin(log: Log, event: Event) -> None:
    name, data = event.file()
    log.folder.local(_folder(log)).mkdir(exist_ok=True)
    write_cache(log.folder.local(f"{_folder(log)}/{name}"), data)


def finish(log: Log, event: Event) -> None:
    log.append(event)
    log.folder.local(f"{_folder(log)}/{event.file()[0]}").unlink(missing_ok=True)


def recover(log: Log, has_landed: Callable[[Touch], bool]) -> None:
    """The caller holds the lock."""
    for name in waiting(log):
        file = log.folder.local(f"{_folder(log)}/{name}")
        try:
            event = read_event(name, read_bytes(file))
        except BadInput:
            event = None
        if event and not any(
            (other.time, other.records) == (event.time, event.records) for other in log.read()[0].values()
        ):
            landed = [touch for touch in event.records if has_landed(touch)]
            if landed:
                log.append(replace(event, records=landed))
        file.unlink()


def waiting(log: Log) -> list[str]:
    return sorted(log.folder.names(f"local/{_folder(log)}")) if log.folder.part("local").is_dir() else []


def _folder(log: Log) -> str:
    """Named after this checkout's inode, so that no clone can bring an event for us to log."""
    return f"pending-{log.folder.local('lock').parent.stat().st_ino}"
