import sys
from collections import Counter
from typing import Annotated

import typer

from memcli.cli.options import AsJson, open_workspace
from memcli.cli.output import counted, say, show_json, show_table
from memcli.errors import BadInput
from memcli.report import symptom_lines
from memcli.upkeep.dedup import distinct, whole_store
from memcli.upkeep.dedup.whole_store import Group, Pair

_MOST_ON_A_TERMINAL = 30  # groups


def dedup_command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY]...", help="With --differ: keys, ids or FILE:LINE.")
    ] = None,
    differ: Annotated[
        bool, typer.Option("--differ", help="Remember for the team that the named memories are no repeats.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Archive the copies without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find memories that repeat or contradict each other.

    Example: `mem dedup`, or `mem dedup --differ api-port worker-port`
    """

    if differ != bool(names):
        raise BadInput("--differ goes with two or more memories", "As in `mem dedup --differ KEY KEY`.")
    workspace = open_workspace()
    workspace.refresh()
    if names:
        distinct.remember(workspace, whole_store.named(workspace, names))
        if not (as_json or yes):
            say("Noted. They are not listed together again, unless one is edited.")
            return
    pairs = whole_store.find(workspace)
    groups = whole_store.groups_of(pairs)
    if not as_json:
        copies = {copy.record.id for copy in map(whole_store.copy_in, pairs) if copy}
        _show(groups, copies)
        if copies and not yes and sys.stdin and sys.stdin.isatty():
            yes = typer.confirm(f"Archive {counted(len(copies), 'copy')}?", err=True)
    archived = whole_store.archive_copies(workspace, pairs) if yes else []
    if as_json:
        sure = [whole_store.pair_json(pair) for pair in pairs if pair.relation != "similar"]
        show_json({"groups": [group.to_json() for group in groups], "pairs": sure, "archived": archived})
        return
    _sum_up(pairs, groups)
    if archived:
        say(f"Archived {counted(len(archived), 'copy')}; `mem restore ID` brings one back.")
    elif copies and not yes:
        say(f"`mem dedup --yes` archives {counted(len(copies), 'copy')}.")


def _show(groups: list[Group], copies: set[str]) -> None:
    shown = groups[:_MOST_ON_A_TERMINAL] if sys.stdout.isatty() else groups
    rows = [
        (one.name, one.record.id[:8], "copy" if is_copy else group.relation, text, number)
        for number, group in enumerate(shown, 1)
        for one in group.members
        for text in [" · ".join([one.text[:200], *symptom_lines(one.record.symptoms)])]
        for is_copy in [group.relation == "duplicate" and one.record.id in copies]
    ]
    show_table(("key", "id", "relation", "text", "group"), rows)
    if len(shown) < len(groups):
        say(f"And {counted(len(groups) - len(shown), 'more group')}; a pipe or --json gives them all.")


def _sum_up(pairs: list[Pair], groups: list[Group]) -> None:
    duplicates = sum(pair.relation == "duplicate" for pair in pairs)
    kinds = Counter(group.relation for group in groups)
    alike = f", and {counted(kinds['similar'], 'group')} that may repeat" if kinds["similar"] else ""
    say(f"Found {counted(duplicates, 'duplicate')} and {counted(kinds['conflict'], 'conflict')}{alike}.")
    if kinds["similar"] or kinds["conflict"]:
        say("`mem archive ID` retires one that is wrong or adds nothing.")
        say("`mem dedup --differ KEY KEY` tells the team that they differ.")
