"""The last step of `mem adopt`: saying which client misses which rules, and offering the mend."""

import sys
from itertools import groupby
from pathlib import Path

import typer

from memcli.agent_files.changes import write_changes
from memcli.agents.unseen_rules import Unseen, find_unseen
from memcli.cli.output import counted, say

_MOST_NAMED = 3


def offer_mends(root: Path, *, may_ask: bool) -> list[Unseen]:
    """Gives what remains unseen."""
    unseen, is_mended = find_unseen(root), False
    for (client, mend), group in groupby(unseen, key=lambda one: (one.client, one.mend)):
        files = list(group)
        places = [f"{one.path} ({counted(len(one.lines), 'line')}, from {one.lines[0]})" for one in files]
        more = f" and {len(places) - _MOST_NAMED:,} more" if len(places) > _MOST_NAMED else ""
        say(f"{client} does not load rules in {', '.join(places[:_MOST_NAMED])}{more}; {mend}.")
        change = files[0].change if may_ask and sys.stdin.isatty() else None
        if change and typer.confirm(f"Add it to {change.path}?", err=True):
            write_changes(root, [change])
            is_mended = True
    return find_unseen(root) if is_mended else unseen
