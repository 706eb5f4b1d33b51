"""What the hooks remember of one conversation, from call to call."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from memcli.agents.events import Event
from memcli.disk import clone_folder
from memcli.failures.attempts import Attempts

FOLDER = "conversations"
_KEPT_SECONDS = 30 * 86_400
_MOST_KEPT = 500
_MOST_FILES = 1000


class Conversation:
    def __init__(self, event: Event) -> None:
        self.start = event.folder  # where the agent was started
        self.attempts = Attempts()
        self.asked = 0  # times, for a lesson
        self.transcript_read = 0  # bytes
        self.unpaired: list[list[Any]] = []  # the latest calls, for `twins`
        self.forget()
        self.is_compacted = False
        self.needs_briefing = not event.follows_a_start

    def forget(self) -> None:
        """After compaction the agent has lost all that it was given."""
        self.given: list[str] = []
        self.cured: list[str] = []  # given because a symptom matched
        self.touched: list[str] = []
        self.opened: list[str] = []  # with a file tool, which makes some clients load the rules about it
        self.held = ""  # an answer that waits for a hook whose answer the client takes
        self.scopes: list[list[str]] = []  # the globs of the memories that were not given yet
        self.stamps: dict[str, int] = {}  # of the folders of records, when `scopes` was made
        self.is_compacted = self.needs_briefing = True

    def has_current_scopes(self, root: Path) -> bool:
        is_here = os.fspath(root / ".mem/records") in self.stamps
        return is_here and all(stamp_of(folder) == stamp for folder, stamp in self.stamps.items())

    def encoded(self) -> bytes:
        recent = {name: getattr(self, name)[-_MOST_FILES:] for name in ("touched", "opened")}
        return json.dumps(vars(self) | recent | {"attempts": self.attempts.open}).encode()

    def load(self, data: bytes) -> None:
        """What is damaged, or of another version, counts as a new conversation."""
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            saved = json.loads(data)
            saved["attempts"] = Attempts(saved["attempts"])
            if all(type(saved[name]) is type(value) for name, value in vars(self).items()):
                vars(self).update(saved)


def stamp_of(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return 0


@contextmanager
def opened(root: Path, event: Event) -> Iterator[Conversation]:
    """Locked, since the hooks of parallel tool calls run at once. Where it cannot be kept, each call starts anew."""
    conversation, file = Conversation(event), None
    folder = clone_folder.for_agents(root) / FOLDER
    with ExitStack() as stack:
        with suppress(OSError):
            if event.conversation:
                clone_folder.create(folder)
                path = folder / f"{event.client}-{clone_folder.short_name(event.conversation)}.json"
                file = stack.enter_context(open(path, "a+b"))
                if sys.platform != "win32":
                    import fcntl  # filelock takes as long to import as the whole hook may

                    fcntl.flock(file, fcntl.LOCK_EX)
                file.seek(0)
                if data := file.read():
                    conversation.load(data)
                else:
                    _drop_old(folder)
        if event.kind == "compact" or event.source in ("compact", "clear"):
            conversation.forget()
        if event.kind == "start":  # should this hook be cut off, a later one gives the briefing
            conversation.needs_briefing = True
            _save(conversation, file)
        yield conversation
        _save(conversation, file)


def _save(conversation: Conversation, file: BinaryIO | None) -> None:
    if file:
        with suppress(OSError):
            file.truncate(0)
            file.write(conversation.encoded())
            file.flush()


def _drop_old(folder: Path) -> None:
    files = sorted(((entry.stat().st_mtime, entry.path) for entry in os.scandir(folder)), reverse=True)
    for at, (changed, path) in enumerate(files):
        if at >= _MOST_KEPT or changed < time.time() - _KEPT_SECONDS:
            os.unlink(path)
