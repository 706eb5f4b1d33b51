"""The operations as an agent calls them, over MCP or HTTP: JSON in and out, within the agent's limits."""

import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memcli.errors import BadInput, Problem
from memcli.operations import curate, read, write
from memcli.operations.write_request import WriteRequest
from memcli.record.model import Json, Writer
from memcli.record.times import moment
from memcli.report import Reporter
from memcli.search import brief, search
from memcli.search.budget import page_of_hits, page_within
from memcli.store.decay import Health
from memcli.store.workspace import Workspace

DEFAULT_BUDGET = 8000  # tokens; Claude Code cuts a tool's result at 25,000


class _Notices(Reporter):
    def __init__(self) -> None:
        self.said: list[str] = []

    def warn(self, problem: Problem) -> None:
        self.said.append(str(problem))


class Connection:
    """One writer's way into the store. It may be shared between threads, which take turns."""

    def __init__(self, start: Path, writer: Writer, source: str) -> None:
        self._start, self._writer, self._source = start, writer, source
        self._notices, self._turn = _Notices(), threading.RLock()
        self._workspace: Workspace | None = None

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        with self._turn:
            if self._workspace is None or self._workspace.found_root is None:  # `mem init` may have run since
                self._workspace = self._opened(self._notices)
            self._notices.said.clear()
            yield self._workspace

    @property
    def notices(self) -> list[str]:
        """What the current turn has warned of."""
        return self._notices.said.copy()

    @contextmanager
    def apart(self) -> Iterator[tuple[Workspace, list[str]]]:
        """A workspace that takes no turn, for work that waits on the network, and the notices that it gives."""
        notices = _Notices()
        with closing(self._opened(notices)) as workspace:
            yield workspace, notices.said

    def _opened(self, notices: _Notices) -> Workspace:
        workspace = Workspace(self._start, notices, self._writer, self._source)
        workspace.is_limited = self._writer.type != "human"
        return workspace

    def write(self, request: WriteRequest) -> Json:
        with self.workspace() as workspace:
            written = write.write(workspace, request)
            return written.to_json() | ({"notices": self.notices} if self.notices else {})

    def read(self, reference: str) -> Json:
        with self.workspace() as workspace:
            return read.read(workspace, reference)[1]

    def list(self, filters: Json, *, archived: bool, limit: int, cursor: str | None, budget: int) -> Json:
        """The cursor is the place of the last result, so that writes between two pages shift nothing."""
        if limit < 1:
            raise BadInput("the limit must be at least 1")
        with self.workspace() as workspace:
            entries = read.listing(workspace, read.filter_of(workspace, **filters), archived=archived)
            rest = entries
            if cursor:
                try:
                    after = tuple(json.loads(bytes.fromhex(cursor)))
                    rest = [entry for entry in entries if read.listing_order(entry) > after]
                except (ValueError, TypeError):
                    raise BadInput("this is not a cursor that list gave") from None
            health = Health(workspace)
            page = page_within([health.described(entry) for entry in rest[:limit]], budget)
            place = (
                json.dumps(read.listing_order(rest[len(page) - 1])).encode().hex()
                if len(page) < len(rest)
                else None
            )
            return {"results": page, "total": len(entries), "next_cursor": place}

    def search(self, query: str, filters: Json, *, limit: int, offset: int, budget: int) -> Json:
        if offset < 0 or limit < 1:
            raise BadInput("the limit must be at least 1, and the offset at least 0")
        with self.workspace() as workspace:
            wanted = read.filter_of(workspace, **filters)
            hits = search.search(workspace, query, wanted, offset + limit + 1).hits()[offset:]
        results = [{k: v for k, v in hit.to_json().items() if k != "why"} for hit in hits[:limit]]
        page = page_of_hits(results, budget)
        return {"results": page, "next_offset": offset + len(page) if len(page) < len(hits) else None}

    def archive(self, reference: str, repeats: str | None = None) -> Json:
        with self.workspace() as workspace:
            return Health(workspace).described(curate.archive(workspace, reference, repeats))

    def brief(self, path: str | None, since: str | None, budget: int) -> Json:
        with self.workspace() as workspace:
            result = brief.brief(workspace, path=path, since=moment(since) if since else None, budget=budget)
            return {"text": result.text, "left_out": result.left_out}
