from collections.abc import Callable
from typing import Annotated

import typer

from memcli.cli.options import AsJson, open_workspace
from memcli.cli.output import finish, say, show, show_json, show_table
from memcli.errors import BadInput, Problem
from memcli.operations.share import with_the_team
from memcli.pools import manage, share, sync
from memcli.store.workspace import Workspace

app = typer.Typer(help="Share memory across repos and machines, through git.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The pool's name on this machine.")]
Url = Annotated[str, typer.Argument(metavar="URL", help="Its git repository.")]
Shared = Annotated[bool, typer.Option("--shared", help="Name it in the repo's config, for teammates.")]


def _join(
    how: Callable[[Workspace, str, str], None], name: str, url: str, shared: bool, as_json: bool
) -> None:

    workspace = open_workspace()
    how(workspace, name, url)
    if shared:
        manage.name_in_repo(workspace, name)
    state = manage.state(workspace, name)
    if as_json:
        show_json(state)
    say(f"The pool {name} is ready. Your role is {state['role']}.")


@app.command()
def create(name: Name, url: Url, shared: Shared = False, as_json: AsJson = False) -> None:
    """Start a pool in an empty git repository. You are its admin.

    Example: `mem pool create team git@example.com:acme/memory.git`
    """

    _join(manage.create, name, url, shared, as_json)


@app.command()
def add(name: Name, url: Url, shared: Shared = False, as_json: AsJson = False) -> None:
    """Fetch a pool, so that searches and briefings cover it.

    Example: `mem pool add team git@example.com:acme/memory.git`
    """

    _join(manage.add, name, url, shared, as_json)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List your pools, and those that this repo names.

    Example: `mem pool list`
    """

    states = manage.states(open_workspace())
    if as_json:
        show_json(states)
    elif states:
        show_table(list(states[0]), (["" if v is None else v for v in one.values()] for one in states))
    else:
        say("No pools yet. `mem pool create` or `mem pool add` gets you one.")


@app.command()
def remove(
    name: Name,
    force: Annotated[bool, typer.Option("--force", help="Give up what was never pushed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take a pool off this machine. Its repository stays.

    Example: `mem pool remove team`
    """

    manage.remove(name, force=force)
    if as_json:
        show_json({"removed": name})
    say(f"Removed the pool {name}.")


@app.command("sync")
def sync_pools(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="All if left out.")] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Put back what a forced push took out.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch what others wrote, and push what you did.

    Example: `mem pool sync`
    """

    outcomes = sync.sync_all(open_workspace(), names, restore=restore)
    if as_json:
        show_json(outcomes)
    elif not outcomes:
        say("There is no pool to sync.")
    for one in outcomes:
        for line in sync.in_words(one):
            say(line)
    finish([Problem(one["name"], one["error"]) for one in outcomes if one["error"]])


@app.command()
def member(
    name: Name,
    email: Annotated[str | None, typer.Argument(metavar="EMAIL", help="Their git user.email.")] = None,
    role: Annotated[
        str | None, typer.Argument(metavar="ROLE", help="reader, contributor, admin or none.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a pool's members, or give one a role.

    Example: `mem pool member team ana@example.com contributor`
    """

    if email is not None:
        if role is None:
            raise BadInput("give a role too: reader, contributor, admin or none")
        manage.set_role(open_workspace(), name, email, role)
        say("`mem pool sync` publishes the change.")
    members = manage.members(name)
    if as_json:
        show_json([{"email": email, "role": role} for email, role in members.items()])
    else:
        show_table(("member", "role"), members.items())


def share_command(
    reference: Annotated[str, typer.Argument(metavar="KEY|ID", help="The memory to copy.")],
    pool: Annotated[str | None, typer.Option(metavar="NAME", help="Needed if you have several.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Even if it is in your own store.")] = False,
    repo: Annotated[bool, typer.Option("--repo", help="Give a private memory to this repo's team.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy a memory into a pool, or give a private one to the repo's team.

    Example: `mem share tests-need-postgres --pool team`
    """

    if repo and pool:
        raise BadInput("give either --repo or --pool")
    if repo:
        written = with_the_team(open_workspace(), reference)
    else:
        written = share.share(open_workspace(), reference, pool, private=private)
    if as_json:
        show_json(written.to_json())
        return
    show(written.record.key)
    if written.outcome == "duplicate":
        say(f"The {'team' if repo else 'pool'} has it already.")
    else:
        say("Commit .mem/ to publish it." if repo else "`mem pool sync` publishes it.")
