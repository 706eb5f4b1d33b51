"""`mem history`: a memory's versions, and what replaced what."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from memcli.disk import git, git_history
from memcli.disk.store_folder import record_file_name
from memcli.errors import BadInput
from memcli.formats.matching import ANNOTATES, text_digest_of
from memcli.record.model import Json, Record
from memcli.store import lookup, uncommitted
from memcli.store.audit.event import Event, record_digest
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace


@dataclass(frozen=True)
class Step:
    what: str  # written, edited, archived or restored
    id: str
    record: Record | None  # as that step left it; None if the text is in no commit and not in this checkout
    event: Event | None
    state: str  # of the record now, at its last step

    def to_json(self) -> Json:
        event = self.event
        told = {"time": event.time, "actor": event.actor, "operation": event.operation} if event else {}
        return {
            "record": self.record and self.record.to_json(),
            "id": self.id,
            "change": self.what,
            "state": self.state,
            **told,
        }


def lineage(workspace: Workspace, entries: list[Entry], *, later: bool = True) -> list[Entry]:
    """These records, all that they supersede and, with `later`, all that supersede them."""
    found = {(entry.store.name, entry.record.id): entry for entry in entries}
    waiting = list(entries)
    while waiting:
        entry = waiting.pop()
        related = workspace.having("id", entry.record.retires, entry.store)
        if later:
            related += workspace.entries(
                "id IN (SELECT new FROM retirements WHERE old IN (?, ?))",
                [entry.record.id, entry.store.retired_as(entry.record.id)],
                [entry.store],
            )
        for other in related:
            if found.setdefault((other.store.name, other.record.id), other) is other:
                waiting.append(other)
    return list(found.values())


def steps(workspace: Workspace, reference: str) -> list[Step]:
    """Oldest first."""
    workspace.refresh()
    entries = [
        entry
        for entry in lineage(workspace, lookup.candidates(workspace, reference))
        if entry.state != "erased"
    ]
    events = {store: store.log.read()[0] for store in {entry.store for entry in entries}}
    found: list[Step] = []
    for entry in sorted(entries, key=lambda entry: (entry.record.created, entry.record.id)):
        own = _steps_of(entry, events[entry.store].values())
        found += [*own[:-1], replace(own[-1], state=entry.state)]
    return found


def _steps_of(entry: Entry, events: Iterable[Event]) -> list[Step]:
    texts, record_id = versions_of(entry), entry.record.id
    own: list[Step] = []
    logged: set[str | None] = {None}

    def add_unlogged(text: Record | None) -> None:
        own.append(Step("edited" if own else "written", record_id, text, None, ""))

    def add_texts_of_the_file(last: Record) -> None:
        """An edit of an agent file is on no log."""
        earlier = [text for text in texts.values() if (text.version or 1) < (last.version or 1)]
        for text in [*sorted(earlier, key=lambda text: text.version or 1), last]:
            if all(not step.record or step.record.body != text.body for step in own):
                add_unlogged(text)

    for event in events:
        for touch in (touch for touch in event.records if touch.id == record_id and touch.after):
            after = texts.get(touch.after or "")
            is_correction = bool(own) and event.operation in ("write", "edit")
            if entry.in_agent_file and after and ANNOTATES in after.attributes and not is_correction:
                versions = (text for text in texts.values() if ANNOTATES not in text.attributes)
                add_texts_of_the_file(next((text for text in versions if text.body == after.body), after))
            elif (
                touch.before not in logged
                and event.operation not in ("prune", "repeat")
                and not entry.in_place
            ):
                add_unlogged(texts.get(touch.before or ""))  # not the work of this event's writer
            if event.operation != "repeat":
                logged |= {touch.before, touch.after}
            happened = []
            if touch.before != touch.after or (event.operation == "prune" and not own):
                happened.append("edited" if touch.before or own else "written")
            if touch.archived is not None and event.operation != "prune":
                happened.append("archived" if touch.archived else "restored")
            own += [Step(what, record_id, after, event, "") for what in happened]
    if entry.in_agent_file:
        add_texts_of_the_file(entry.record)
        if not own[-1].record or own[-1].record.body != entry.record.body:
            add_unlogged(entry.record)
    elif all(step.record != entry.record for step in own):
        add_unlogged(entry.record)
    return own


def versions_of(entry: Entry) -> dict[str, Record]:
    """By digest: the record as it is, as commits have it, and as this clone saw it."""
    record = entry.record
    stored = {name: one for _, name, one, _ in entry.store.index.with_ids([record.id])}
    name = next(iter(stored), record_file_name(record))
    versions = [record, *stored.values(), *earlier_versions(entry.store, {record.id: name})]
    if not entry.in_place:
        return {record_digest(one): one for one in versions}
    # An annotation has no text of its own, but names the one that it was made for.
    bodies = {text_digest_of(one): one.body for one in reversed(versions) if one.body}
    return {
        record_digest(one): replace(one, body=one.body or bodies.get(one.text(ANNOTATES), record.body))
        for one in versions
    }


def earlier_versions(store: MemoryStore, files: dict[str, str]) -> list[Record]:
    """Of these records, given as ids with their files' names."""
    from memcli.record.file import parse

    folder = store.folder
    records = uncommitted.versions(folder.state, files)
    top = None if store.is_private else git.work_tree(folder.path)
    if top and git_history.commit_named(top, "HEAD"):
        within = (folder.path / "records").relative_to(top).as_posix()
        paths = {f"{within}/{name}" for name in files.values()}
        changes = git_history.file_events(top, ["HEAD"], list(paths) if len(paths) < 50 else [within])
        blobs = [change.after for change in changes if change.after and change.path in paths]
        for data in git_history.read_blobs(top, blobs).values():
            with suppress(BadInput):
                records.append(parse(data))
    return [record for record in records if record.id in files]
