import sys
from typing import Annotated

import typer

from memcli.cli.options import AsJson, open_workspace
from memcli.cli.output import counted, say, show_json, show_table
from memcli.upkeep.dedup import whole_store


def dedup_command(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Archive the copies without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find memories that repeat or contradict each other.

    Example: `mem dedup --yes`
    """

    workspace = open_workspace()
    workspace.refresh()
    pairs = whole_store.find(workspace)
    copies = sum(pair.copy is not None for pair in pairs)
    if not as_json:
        rows = [
            (e.record.key, e.record.id[:8], "copy" if e is pair.copy else pair.relation, e.record.body[:200])
            for pair in pairs
            for e in (pair.older, pair.newer)
        ]
        show_table(("key", "id", "relation", "text"), rows)
        if copies and not yes and sys.stdin and sys.stdin.isatty():
            yes = typer.confirm(f"Archive {counted(copies, 'copy')}?", err=True)
    archived = whole_store.archive_copies(workspace, pairs) if yes else []
    if as_json:
        show_json({"pairs": [pair.to_json() for pair in pairs], "archived": archived})
        return
    conflicts = sum(pair.relation == "conflict" for pair in pairs)
    say(f"Found {counted(len(pairs) - conflicts, 'duplicate')} and {counted(conflicts, 'conflict')}.")
    if archived:
        say(f"Archived {counted(len(archived), 'copy')}; `mem restore ID` brings one back.")
    elif copies and not yes:
        say(f"`mem dedup --yes` archives {counted(copies, 'copy')}.")
    if conflicts:
        say("`mem archive ID` retires the wrong side of a conflict.")
