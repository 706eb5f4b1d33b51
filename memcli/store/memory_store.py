"""One store folder with its index, and the single way in which it is changed."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Literal

from memcli.disk.config import Config, new_config
from memcli.disk.files import read_bytes
from memcli.disk.store_folder import Folder, record_file_name
from memcli.errors import BadInput, Declined, Problem, notice
from memcli.record.model import Record
from memcli.record.names import id_as_name
from memcli.report import Reporter
from memcli.store import earlier_state, moved_lessons
from memcli.store.audit import pending
from memcli.store.audit.event import Event, Touch, file_digest, record_digest, text_digest
from memcli.store.audit.hash_chain import Log
from memcli.store.change import Change
from memcli.store.index.agent_rules import VERSIONS
from memcli.store.index.database import Index
from memcli.store.index.rows import IN_LIST, LESSON_FILE, place_in_file

_TYPED = ("write", "edit")  # the operations whose text stands nowhere else
_COPYING = ("import", "upgrade")  # the operations that store a rule as it is, and leave its file alone
Retirement = Literal["erased", "archived", "superseded"]


def refuse_if_in_place(name: str) -> None:
    if place := place_in_file(name):
        raise Declined(
            f"this lesson is read from {place[0]}:{place[1]}, and mem never changes that file",
            "Edit it there, or supersede or archive it.",
        )


class MemoryStore:
    def __init__(self, name: str, folder: Folder, reporter: Reporter) -> None:
        earlier_state.move_in(folder)
        self.name = name
        self.folder = folder
        self.config = Config(folder)
        self.index = Index(folder, reporter, is_repo=name == "repo")
        self.log = Log(folder)
        self.was_changed = False  # since its lock was taken
        self.archived: set[str] = set()
        self.erased: set[str] = set()
        self._moves: moved_lessons.Moves = {}
        self._reporter = reporter

    @property
    def is_private(self) -> bool:
        return self.name == "private"

    @property
    def is_pool(self) -> bool:
        return self.name not in ("repo", "private")

    def ensure_exists(self) -> None:
        if not self.folder.exists():
            if self.is_pool:
                raise BadInput(f"the pool {self.name} was removed meanwhile")
            self.folder.create(new_config(), mode=0o700)

    def refresh(self) -> None:
        self.config = Config(self.folder)
        self.index.refresh()
        self.archived, self.erased = self.folder.names("archived"), self.folder.names("erased")
        self._moves = moved_lessons.find(self.index, self.log, self.archived)

    def retirement(self, record_id: str, superseded: bool = False) -> Retirement | None:
        if self.archived or self.erased:
            marker = id_as_name(record_id)
            if marker in self.erased:
                return "erased"
            if marker in self.archived:
                return "archived"
        if not superseded and record_id in self._moves:
            return self.retirement(*self._moves[record_id])
        return "superseded" if superseded else None

    def retired_as(self, record_id: str) -> str:
        """The id that its marker or successor names: another one, for a lesson whose file has moved since."""
        return self._moves[record_id][0] if record_id in self._moves else record_id

    @property
    def shown_folder(self) -> str:
        return self.folder.path.name if self.name == "repo" else str(self.folder.path)

    def shown_path(self, name: str, part: str = "records") -> str:
        if place := place_in_file(name):
            return place[0]
        return f"{self.shown_folder}/{part}/{name}"

    def problems(self) -> list[Problem]:
        return [found._replace(path=self.shown_path(found.path)) for found in self.index.problems()]

    def record_bytes(self, record_file: str) -> bytes:
        """For a rule of an agent file, the record file that would hold it."""
        if place_in_file(record_file):
            from memcli.record.file import dump

            for _, _, rule, standing in self.index.records(
                "name = ?", [os.fsencode(record_file)], in_place=True
            ):
                if standing == "in its file" or self.index.claude_notes([rule.id]):
                    return dump(rule)
        refuse_if_in_place(record_file)
        return read_bytes(self.folder.part(f"records/{record_file}"))

    def commit(self, change: Change, event: Event) -> None:
        """Apply a change and log it. The caller holds the lock, and has refreshed since taking it."""
        changed = [json.dumps([*change.records, *change.erase])]
        for _, name, _, _ in self.index.records(
            f"in_place = {LESSON_FILE} AND id {IN_LIST}", changed, in_place=True
        ):
            refuse_if_in_place(name)
        notes = self.index.claude_notes([*change.records, *change.archive, *change.erase])
        if notes and change.operation not in _COPYING:
            from memcli.store.note_edits import keep_to_the_store

            keep_to_the_store(self.index, change, notes)
        self.was_changed = True
        change.restore |= set(map(self.retired_as, change.restore))
        retired = [old for record in change.records.values() for old in record.retires]
        rules = self.index.rules([*change.records, *change.archive, *change.erase, *retired])
        if not (self.index.repo and (rules or change.restore)) or change.operation in _COPYING:
            self._commit(change, event)
            return
        from memcli.agent_files.changes import write_changes
        from memcli.store.rule_edits import take_to_files

        root = self.index.repo.path.parent
        edited = [old for old in rules.values() if change.records.get(old.id, old).version != old.version]
        files = take_to_files(self.index, root, change)
        if edited:
            self._keep_versions(edited)
            versions = {old.id: (old.version or 1) + 1 for old in edited}
            self.folder.cache(VERSIONS, (self.folder.cached(VERSIONS) or {}) | versions)
        # A text is in its new home before it leaves the old one.
        is_leaving = bool(change.archive or retired)
        write_changes(root, [] if is_leaving else files)
        self._commit(change, event)
        write_changes(root, files if is_leaving else [])

    def _commit(self, change: Change, event: Event) -> None:
        removed = change.erase | change.drop
        before = self._stored({*change.records, *change.archive, *change.restore, *removed})
        flags = dict.fromkeys(change.archive, True) | dict.fromkeys(change.restore, False)
        touches, replaced = [], []
        for record_id in sorted({*change.records, *flags, *removed}):
            old = before.get(record_id)
            new = None if record_id in removed else change.records.get(record_id, old)
            digests = (record_digest(old) if old else None, record_digest(new) if new else None)
            touches.append(Touch(record_id, *digests, flags.get(record_id)))
            if old and new and old != new:
                replaced.append(old)
        self._keep_versions(replaced)
        files = {name: file_digest(data) for name, data in change.files.items()}
        files = {name: after for name, after in files.items() if after != self._digest_of_file(name)}
        event = replace(event, records=touches, retired=self._retired(change, before), files=files)
        if touches or files:
            with suppress(BadInput):  # the attempt to finish it will say why
                pending.begin(
                    self.log, event
                )  # on a full disk, a change that needs no room would go unlogged
        self._write(change)
        if touches or files:
            with self.log_may_fail():
                pending.finish(self.log, event)

    def recover(self) -> None:
        """Log what a writer that was killed had stored."""

        def has_landed(touch: Touch) -> bool:
            record = self._stored([touch.id]).get(touch.id)
            is_archived = id_as_name(touch.id) in self.archived
            return (record and record_digest(record)) == touch.after and touch.archived in (None, is_archived)

        with self.log_may_fail():
            pending.recover(self.log, has_landed, self._digest_of_file)

    def _digest_of_file(self, name: str) -> str:
        with suppress(BadInput):
            return file_digest(read_bytes(self.folder.part(name)))
        return file_digest(None)

    @contextmanager
    def log_may_fail(self) -> Iterator[None]:
        try:
            yield
        except (OSError, BadInput) as error:
            cause = error.strerror if isinstance(error, OSError) else error.message
            message = f"the audit log could not be written ({cause}); the next change tries again"
            self._reporter.warn(notice(self.shown_path("", "audit"), message))

    def _stored(self, ids: Iterable[str]) -> dict[str, Record]:
        return {record.id: record for _, _, record, _ in self.index.with_ids(ids)}

    def _retired(self, change: Change, before: dict[str, Record]) -> dict[str, str]:
        ids = set(change.archive)
        for new in change.records.values():
            ids |= set(new.retires) - set(before[new.id].retires if new.id in before else ())
        records = self._stored(ids) | change.records
        stored = {id_: text_digest(records[id_]) for id_ in ids if id_ in records}
        return stored | moved_lessons.digests(self.index, ids - stored.keys())

    def _keep_versions(self, replaced: list[Record]) -> None:
        """Git keeps the versions that were committed. This keeps the others, for `mem history`."""
        from memcli.record.file import dump
        from memcli.store import uncommitted

        uncommitted.keep(self.folder.state, [uncommitted.Copy("", old, dump(old)) for old in replaced])

    def _write(self, change: Change) -> None:
        # Markers go first, so that a crash cannot leave an imported archive live.
        files: dict[str, bytes | None] = {
            f"archived/{id_as_name(id_)}": b"" for id_ in sorted(change.archive)
        }
        files.update(records := self._record_files(change))
        files.update({f"archived/{id_as_name(id_)}": None for id_ in change.restore | change.erase})
        files.update({f"erased/{id_as_name(id_)}": b"" for id_ in change.erase})
        every_file = f"SELECT name FROM records JOIN files USING (row) WHERE NOT in_place AND id {IN_LIST}"
        erased = self.index.query(every_file, [json.dumps([*change.erase, *change.drop])])
        files.update({f"records/{os.fsdecode(name)}": None for (name,) in erased})
        self.folder.apply({**files, **change.files})
        if self.name == "repo" and change.operation in _TYPED:
            from memcli.store import uncommitted

            written = zip(records.items(), change.records.values(), strict=True)
            copies = [uncommitted.Copy(name.rpartition("/")[2], one, data) for (name, data), one in written]
            uncommitted.keep(self.folder.state, copies)

    def _record_files(self, change: Change) -> dict[str, bytes]:
        from memcli.record.file import dump

        names = {one.id: name for _, name, one, _ in self.index.with_ids(change.records)} | change.file_names
        files: dict[str, bytes] = {}
        for record in self._reporter.track(change.records.values(), "Writing"):
            spelling = change.spelled_like.get(record.id)
            if name := names.get(record.id):
                spelling = spelling or self.record_bytes(name)
            else:
                suffix = ".markdown" if self.config.get("records.avoid_md_suffix", False) else ".md"
                name = record_file_name(record).removesuffix(".md") + suffix
                if f"records/{name}" in files or (self.folder.path / "records" / name).exists():
                    name = record_file_name(record, id_length=40).removesuffix(".md") + suffix
            files[f"records/{name}"] = dump(record, spelling, final_newline=True)
        return files
