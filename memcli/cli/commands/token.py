from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import say, show, show_json, show_table
from memcli.web import tokens

app = typer.Typer(help="Issue and revoke the tokens of `mem serve`.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The agent, whose name its writes will carry.")]


@app.command()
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

    token = tokens.issue(options.open_workspace(), name, role)
    show_json({"name": name, "role": role, "token": token}) if as_json else show(token)
    say("Only its hash is kept, so it cannot be shown again.")


@app.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List who has a token for this repo.

    Example: `mem token list`
    """

    rows = [
        {"name": grant.name, "role": grant.role, "created": grant.created}
        for grant in tokens.listing(options.open_workspace())
    ]
    show_json(rows) if as_json else show_table(
        ("name", "role", "created"), (list(row.values()) for row in rows)
    )


@app.command()
def revoke(name: Name, as_json: options.AsJson = False) -> None:
    """Revoke an agent's token, also for a server that is running.

    Example: `mem token revoke review-bot`
    """

    tokens.revoke(options.open_workspace(), name)
    show_json({"revoked": name}) if as_json else say(f"Revoked the token of {name}.")
