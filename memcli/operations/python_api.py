"""The public Python API."""

from __future__ import annotations

import builtins
import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import EllipsisType
from typing import Any

from memcli.operations import curate, read, write
from memcli.operations.write_request import request_of
from memcli.record.model import Record
from memcli.report import Reporter
from memcli.search import search
from memcli.store.filters import Several
from memcli.store.lookup import reference_of
from memcli.store.results import Hit, Written
from memcli.store.workspace import Workspace


class Store:
    """The memory that a folder sees: its repo's store and the user's own.

    Each call looks at the files afresh, so one Store can stay open across checkouts and pulls.
    It may be shared between threads.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._turn = threading.RLock()

    @classmethod
    def open(cls, path: str | os.PathLike[str] = ".") -> Store:
        """Open the store of the repo that `path` is in."""
        workspace = Workspace(Path(path), Reporter(), source="python")
        workspace.refresh()
        return cls(workspace)

    def close(self) -> None:
        with self._turn:
            self._workspace.close()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(
        self,
        body: str = "",
        key: str | None = None,
        kind: str | None = None,
        *,
        tag: str | Sequence[str] | None = None,
        path: Several = None,
        symptom: str | Sequence[str] | None = None,
        attributes: Mapping[str, Any] | None = None,
        level: str | None = None,
        private: bool = False,
        pool: str | None = None,
        content_type: str | None = None,
        expires_at: str | None = None,
        extended_by: str | None = None,
        supersedes: str | Sequence[str] = (),
        id: str | None = None,
        expected_version: int | EllipsisType | None = ...,
        force: bool = False,
    ) -> Written:
        """Store a memory. With `id`, correct that record instead, if it is at `expected_version`.

        A record that was never corrected has the version None, which is the same as 1.
        With `id`, `supersedes` and no body, that record takes the place of the others.
        """
        expected_version = (
            None if expected_version is ... else 1 if id and expected_version is None else expected_version
        )
        request = request_of(
            {**locals(), "body": "" if body is None else body, "attributes": dict(attributes or {})}
        )
        with self._turn:
            return write.write(self._workspace, request)

    def read(self, key: str | None = None, *, id: str | None = None) -> Record:
        """The live record with that key or id. `key` takes either, as the command does."""
        with self._turn:
            return read.read(self._workspace, reference_of(key, id))[0].record

    def list(
        self,
        kind: str | Sequence[str] | None = None,
        *,
        archived: bool = False,
        limit: int | None = None,
        tag: str | Sequence[str] | None = None,
        path: str | os.PathLike[str] | None = None,
        writer: str | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> builtins.list[Record]:
        """The live records, or the archived ones, newest first."""
        with self._turn:
            wanted = read.filter_of(self._workspace, kind, tag, path, writer, since, until)
            return [
                entry.record
                for entry in read.listing(self._workspace, wanted, archived=archived, limit=limit)
            ]

    def search(
        self,
        query: str,
        limit: int = 5,
        *,
        kind: str | Sequence[str] | None = None,
        tag: str | Sequence[str] | None = None,
        path: str | os.PathLike[str] | None = None,
        writer: str | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> builtins.list[Hit]:
        """The best matches for any text, each with `.score` and `.record`."""
        with self._turn:
            return search.search(
                self._workspace,
                query,
                read.filter_of(self._workspace, kind, tag, path, writer, since, until),
                limit,
            ).hits()

    def archive(self, key: str | None = None, *, id: str | None = None, repeats: str | None = None) -> Record:
        """Put a memory away. Nothing is deleted. `repeats` names a memory that says the same, and confirms it."""
        with self._turn:
            return curate.archive(self._workspace, reference_of(key, id), repeats).record

    def restore(self, key: str | None = None, *, id: str | None = None) -> Record:
        """Bring an archived memory back."""
        with self._turn:
            return curate.restore(self._workspace, reference_of(key, id)).record
