from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.options import AsJson, Reference, open_workspace
from memcli.cli.output import say, show_json
from memcli.operations import curate
from memcli.store.decay import Health
from memcli.store.workspace import Entry, Workspace


def archive_command(
    reference: Reference,
    repeats: Annotated[
        str | None, typer.Option(metavar="KEY|ID", help="A memory that says the same, which this confirms.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put a memory away. Nothing is deleted.

    Example: `mem archive tests-need-postgres`
    """

    entry = curate.archive(workspace := open_workspace(), reference, repeats)
    confirmed = f" and confirmed {repeats}" if repeats else ""
    _tell(workspace, entry, f"Archived {entry.record.key}{confirmed}. `mem restore` brings it back.", as_json)


def restore_command(reference: Reference, as_json: AsJson = False) -> None:
    """Bring an archived memory back.

    Example: `mem restore tests-need-postgres`
    """

    entry = curate.restore(workspace := open_workspace(), reference)
    but = "" if entry.state == "live" else f", but it is {entry.state}"
    _tell(workspace, entry, f"Restored {entry.record.key}{but}.", as_json)


def pin_command(
    reference: Reference,
    off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a memory from being archived, and put it first in briefings and agent files.

    Example: `mem pin tests-need-postgres`
    """

    entry = curate.pin(workspace := open_workspace(), reference, pinned=not off)
    _tell(workspace, entry, f"{'Unpinned' if off else 'Pinned'} {entry.record.key}.", as_json)


def use_command(reference: Reference, as_json: AsJson = False) -> None:
    """Say that a memory helped, which strengthens it.

    Example: `mem use tests-need-postgres`
    """

    workspace = open_workspace()
    described = Health(workspace).described(curate.use(workspace, reference))
    show_json(described) if as_json else say(f"Noted. Its strength is {described['strength']:.2f}.")


def confirm_command(
    reference: Reference,
    cite: options.Cite = None,
    allow_secret: options.AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Vouch for a memory that `mem check` doubts: it still holds for the code, or it holds no secret.

    Example: `mem confirm retry-limit --cite src/retry.py:10-24`, or `mem confirm demo-login --allow-secret`
    """

    workspace = open_workspace()
    if allow_secret:
        entry, kinds = curate.allow_secrets(workspace, reference)
        message = f"Allowed {', '.join(kinds)}." if kinds else "Nothing in it needs to be allowed."
    if cite or not allow_secret:
        entry = curate.confirm(
            workspace, reference, [options.cited(workspace, typed) for typed in cite or []]
        )
        places = ", ".join(one["at"] for one in entry.record.attributes["mem.cites"])
        message = f"Confirmed {entry.record.key} against {places}."
    _tell(workspace, entry, message, as_json)


def _tell(workspace: Workspace, entry: Entry, message: str, as_json: bool) -> None:

    show_json(Health(workspace).described(entry)) if as_json else say(message)
