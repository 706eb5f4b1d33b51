import sys
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import say, show, show_json, show_table

token_app = typer.Typer(help="Issue and revoke the tokens of `mem serve`.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The agent, whose name its writes will carry.")]


def serve(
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
    sync_every: Annotated[str | None, typer.Option(metavar="AGE", help="Sync the pools this often.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Serve the dashboard, the HTTP API and the proxy, until Ctrl-C.

    Example: `mem serve --port 7373 --sync-every 10m`
    """
    from memcli.record.times import seconds
    from memcli.web import serving

    def announce(address: str, token: str) -> None:
        link = f"{address}/#token={token}"  # a fragment never reaches a server's log
        show_json({"url": address, "token": token, "dashboard": link}) if as_json else show(link)
        sys.stdout.flush()
        say(
            "That link is your key to the dashboard until this stops. Agents get theirs from `mem token issue`."
        )

    serving.serve(
        options.open_catalog(),
        host,
        port,
        allow_host or [],
        maintain_every=seconds(maintain_every) if maintain_every else None,
        sync_every=seconds(sync_every) if sync_every else None,
        announce=announce,
    )


@token_app.command()
def issue(
    name: Name,
    role: Annotated[
        str, typer.Option(help="reader, contributor, or admin, which acts as a person.")
    ] = "contributor",
    as_json: options.AsJson = False,
) -> None:
    """Print a new token for this repo. It replaces that agent's old one.

    Example: `mem token issue review-bot --role reader`
    """
    from memcli.web import tokens

    token = tokens.issue(options.open_catalog(), name, role)
    show_json({"name": name, "role": role, "token": token}) if as_json else show(token)
    say("Only its hash is kept, so it cannot be shown again.")


@token_app.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List who has a token for this repo.

    Example: `mem token list`
    """
    from memcli.web import tokens

    rows = [
        {"name": grant.name, "role": grant.role, "created": grant.created}
        for grant in tokens.listing(options.open_catalog())
    ]
    show_json(rows) if as_json else show_table(
        ("name", "role", "created"), (list(row.values()) for row in rows)
    )


@token_app.command()
def revoke(name: Name, as_json: options.AsJson = False) -> None:
    """Revoke an agent's token, also for a server that is running.

    Example: `mem token revoke review-bot`
    """
    from memcli.web import tokens

    tokens.revoke(options.open_catalog(), name)
    show_json({"revoked": name}) if as_json else say(f"Revoked the token of {name}.")
