"""Which store each part of an import goes to."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memcli.agent_files.detect import Area
from memcli.disk.personal import why_private
from memcli.errors import Problem, notice
from memcli.formats.model import Document, home_of
from memcli.record.model import Record
from memcli.store.workspace import Workspace
from memcli.sync.input import IncomingRecord, Input


class Audience:
    """`private` and `shared` are the user's word for the whole import."""

    def __init__(self, workspace: Workspace, found: Input, *, private: bool, shared: bool) -> None:
        self.notices: list[Problem] = []
        self._workspace, self._found = workspace, found
        self._private, self._shared = private, shared
        self._documents_done: set[tuple[str, str]] = set()
        self._records_done = 0
        workspace.refresh(warn=False)

    def decide(self, given: Path, area: Area) -> None:
        """For all that was read since the last call, which came from the path `given`."""
        found, root = self._found, self._workspace.root
        base = Path() if area.outside else root
        documents = {
            base / area.shown(path): document
            for (outside, path), document in found.documents.items()
            if (outside, path) not in self._documents_done
        }
        records = found.records[self._records_done :]
        files = {name: base / name for name in {one.path for one in records}}
        reasons = why_private({given, *documents, *files.values()}, root)
        of_all = reasons.get(given)  # a side file restores texts under other names
        sensitive = why_private([given], root, is_sensitive=True)[given]
        kept: Counter[str] = Counter()
        for file, document in documents.items():
            why = reasons.get(file, of_all)
            if why and self._is_ours_to_decide(document.private) and not self._team_has_file(document):
                document.private = True
                kept[why] += len(document.records)
            if self._private or document.private:
                document.private = True
                document.records = list(map(self._for_this_repo, document.records))
        whys = [sensitive if one.is_sensitive else reasons.get(files[one.path], of_all) for one in records]
        found.records[self._records_done :] = self._placed(list(zip(records, whys, strict=True)), kept)
        self._documents_done, self._records_done = set(found.documents), len(found.records)
        self.notices += [
            notice(str(given), f"{count:,} kept private, since {why}; --shared gives them to the team")
            for why, count in kept.items()
        ]

    def _placed(
        self, incoming: list[tuple[IncomingRecord, str | None]], kept: Counter[str]
    ) -> Iterator[IncomingRecord]:
        ids = [one.record.id for one, why in incoming if why or self._private or one.record.is_private]
        stored = self._workspace.having("id", ids)
        teams = {(e.record.id, e.record.body) for e in stored if e.store is self._workspace.repo}
        # An earlier release stored it under the folder's name alone, and there it stays.
        placed = {(e.record.id, e.record.address.value) for e in stored if e.store.is_private}
        for one, why in incoming:
            record = one.record
            if why and self._is_ours_to_decide(record.is_private) and (record.id, record.body) not in teams:
                kept[why] += 1
            elif not (record.is_private or self._private):
                yield one
                continue
            if (record.id, record.address.value) not in placed:
                record = self._for_this_repo(record)
            yield one._replace(record=record.with_attributes({"mem.private": True}))

    def _is_ours_to_decide(self, is_marked_private: bool) -> bool:
        return not (is_marked_private or self._private or self._shared)

    def _team_has_file(self, document: Document) -> bool:
        """Then importing it again shows the team nothing new, and needs no second copy."""
        texts = self._teams_texts.get(document.source.identity)
        return bool(texts and texts >= {record.body for record in document.records})

    @cached_property
    def _teams_texts(self) -> dict[tuple[str, str] | None, set[str]]:
        texts: dict[tuple[str, str] | None, set[str]] = {}
        for entry in self._workspace.entries(stores=[self._workspace.repo]):
            if entry.state == "live":
                texts.setdefault(home_of(entry.record), set()).add(entry.record.body)
        return texts

    def _for_this_repo(self, record: Record) -> Record:
        return replace(record, address=self._workspace.as_private(record.address))
