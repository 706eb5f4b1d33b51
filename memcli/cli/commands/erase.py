import shlex
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.diffs import confirm
from memcli.cli.output import counted, finish, say, show_json
from memcli.errors import BadInput
from memcli.operations import erase

_MOST_NAMED = 20


def erase_command(
    reference: Annotated[str | None, typer.Argument(metavar="KEY|ID", help="The memory to destroy.")] = None,
    writer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Everything by this person or agent instead.")
    ] = None,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Destroy a memory's text for good, with its earlier versions and copies.

    Example: `mem erase leaked-address --yes`
    """

    if (reference is None) == (writer is None):
        raise BadInput("name one memory, or give --writer")
    workspace = options.open_workspace()
    if not yes:
        chosen = erase.choose(workspace, reference, writer)
        for entry in chosen[:_MOST_NAMED]:
            say(f"{entry.record.id[:8]}  {entry.record.key} ({entry.state})")
        confirm(f"Erase {counted(len(chosen), 'record')}? This cannot be undone.", yes=False)
    result = erase.erase(workspace, reference, writer)
    files = result.files
    if as_json:
        show_json(result.to_json())
    say(
        f"Erased {counted(len(result.entries), 'record')}"
        + (f", and took the text out of {', '.join(files)}." if files else ".")
    )
    keys = sorted({entry.record.key for entry in result.entries if not entry.store.is_private})
    if len(keys) > 1:
        say(f"Their keys: {', '.join(keys[:_MOST_NAMED])}{', …' * (len(keys) > _MOST_NAMED)}")
    if result.commits:
        paths = " ".join(f"--path {shlex.quote(path)}" for path in result.committed_paths[:_MOST_NAMED])
        say(f"Git history still holds it, in {counted(len(result.commits), 'commit')}. To purge it:")
        say(f"  git filter-repo --invert-paths {paths}{' …' * (len(result.committed_paths) > _MOST_NAMED)}")
        if files:
            say(
                "  git filter-repo --replace-text FILE    # FILE lists the lines to take out of the agent files"
            )
        say("Then force-push, have everyone clone again, and change any secret that it held.")
    else:
        say("No commit holds its record. If it was staged, run `git add` and `git gc --prune=now`.")
    finish(result.remains)
