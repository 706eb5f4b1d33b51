"""The foreground process, and the chores that it does at an interval."""

import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from memcli.errors import BadInput, MemError, Problem
from memcli.operations import maintain
from memcli.pools.sync import sync_all
from memcli.store import environment
from memcli.store.workspace import Workspace
from memcli.web import tokens
from memcli.web.app import build


def serve(
    workspace: Workspace,
    host: str,
    port: int,
    other_hosts: list[str],
    *,
    maintain_every: float | None,
    pool_sync_every: float | None,
    announce: Callable[[str, str], None],
) -> None:
    """`announce` gets the address and the dashboard's token, once the port is open."""
    workspace.refresh()
    token, owner = tokens.new(environment.person(workspace.root), "admin")
    app = build(workspace, owner, [host, *other_hosts])
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise BadInput(
            f"cannot listen on {host}:{port}: {error.strerror}", "Choose another --port."
        ) from None
    stopped = threading.Event()
    for seconds, chore in ((maintain_every, maintain.maintain), (pool_sync_every, _sync_pools)):
        if seconds:
            threading.Thread(target=_repeat, args=(workspace, chore, seconds, stopped), daemon=True).start()
    name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    announce(f"http://{name}:{listener.getsockname()[1]}", token)
    # No access log: a proxy's URL holds a token.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=3
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    stopped.set()


def _sync_pools(workspace: Workspace) -> None:
    for outcome in sync_all(workspace):
        if outcome.get("error"):
            workspace.reporter.warn(Problem(outcome["name"], outcome["error"]))


def _repeat(
    served: Workspace, chore: Callable[[Workspace], object], seconds: float, stopped: threading.Event
) -> None:
    while not stopped.wait(seconds):
        try:
            with closing(Workspace(served.root, served.reporter, source="serve")) as workspace:
                chore(workspace)
        except (MemError, OSError) as error:  # the next round may fare better
            served.reporter.warn(Problem("", str(error)))
