"""One fault at a time, planted in mem. As a script, it is an MCP server with the fault that its argument names."""

import sys
import threading
from dataclasses import replace
from pathlib import Path

from memcli.operations.connection import Connection
from memcli.record.model import Writer
from memcli.store.workspace import Entry, Workspace


def plant(fault, setattr=setattr):
    real_write, writing = Connection.write, threading.Lock()

    def write(self, draft):
        if fault == "drops unknown attributes":
            draft = replace(
                draft, attributes={k: v for k, v in draft.attributes.items() if k.startswith("mem.")}
            )
        if fault == "trims the body":
            draft = replace(draft, body=draft.body.strip())
        if fault == "ignores the expected version":
            draft = replace(draft, expected_version=None)
        if fault != "loses a concurrent write" or draft.kind != "event":
            return real_write(self, draft)
        if not writing.acquire(blocking=False):
            return real_write(self, replace(draft, key="overwritten"))
        try:
            return real_write(self, draft)
        finally:
            writing.release()

    setattr(Connection, "write", write)
    if fault == "archives nothing":
        setattr(Connection, "archive", lambda self, reference, *_, **__: self.read(reference))
    if fault == "ignores expiry":
        setattr(Workspace, "expiry", lambda *_: None)
    if fault == "lets the newest level win":
        setattr(Entry, "precedence", property(lambda entry: (0, entry.record.created, entry.record.id)))


if __name__ == "__main__":
    from memcli.agents.mcp_server import build

    plant(sys.argv[1])
    connection = Connection(Path.cwd(), Writer("agent", "faulty"), "mcp")
    build(lambda *_: connection).run()
