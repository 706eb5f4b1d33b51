"""mem's MCP server with one planted fault, named by the first argument."""

import sys
import threading
from dataclasses import replace
from pathlib import Path

from memcli.agents.mcp_server import build
from memcli.operations.connection import Connection
from memcli.record.model import Writer
from memcli.store.workspace import Entry, Workspace

FAULT = sys.argv[1]


class Faulty(Connection):
    writing = threading.Lock()

    def write(self, draft):
        if FAULT == "drops unknown attributes":
            draft = replace(
                draft, attributes={k: v for k, v in draft.attributes.items() if k.startswith("mem.")}
            )
        if FAULT == "trims the body":
            draft = replace(draft, body=draft.body.strip())
        if FAULT == "ignores the expected version":
            draft = replace(draft, expected_version=None)
        if (
            FAULT == "loses a concurrent write"
            and draft.kind == "event"
            and not self.writing.acquire(blocking=False)
        ):
            return super().write(replace(draft, key="overwritten"))
        try:
            return super().write(draft)
        finally:
            if FAULT == "loses a concurrent write" and draft.kind == "event":
                self.writing.release()

    def archive(self, reference):
        return self.read(reference) if FAULT == "archives nothing" else super().archive(reference)


if FAULT == "ignores expiry":
    Workspace.expiry = lambda *_: None
if FAULT == "lets the newest level win":
    Entry.precedence = property(lambda entry: (0, entry.record.created, entry.record.id))

connection = Faulty(Path.cwd(), Writer("agent", "faulty"), "mcp")
build(lambda *_: connection).run()
