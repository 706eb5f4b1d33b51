import sys
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import say, show, show_json


def serve_command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7373,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Anything but loopback needs TLS in front.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that clients use for it.")
    ] = None,
    maintain_every: Annotated[
        str | None, typer.Option(metavar="AGE", help="Run `mem maintain` this often, such as 6h.")
    ] = None,
    pool_sync_every: Annotated[
        str | None, typer.Option(metavar="AGE", help="Sync the pools this often.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Serve the dashboard, the HTTP API and the proxy, until Ctrl-C.

    Example: `mem serve --port 7373 --pool-sync-every 10m`
    """
    from memcli.record.times import seconds
    from memcli.web import server

    def announce(address: str, token: str) -> None:
        link = f"{address}/#token={token}"  # a fragment never reaches a server's log
        show_json({"url": address, "token": token, "dashboard": link}) if as_json else show(link)
        sys.stdout.flush()
        say(
            "That link is your key to the dashboard until this stops. Agents get theirs from `mem token issue`."
        )

    server.serve(
        options.open_workspace(),
        host,
        port,
        allow_host or [],
        maintain_every=seconds(maintain_every) if maintain_every else None,
        pool_sync_every=seconds(pool_sync_every) if pool_sync_every else None,
        announce=announce,
    )
