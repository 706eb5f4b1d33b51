from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import counted, say, show_json, show_table
from memcli.operations import maintain
from memcli.record.times import moment


def maintain_command(
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Judge as on this date.")] = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Archive what has expired or faded.

    Example: `mem maintain --dry-run`
    """

    findings = maintain.maintain(
        options.open_workspace(), as_of=moment(as_of) if as_of else None, dry_run=dry_run
    )
    archived, review = ([one for one in findings if one.action == action] for action in ("archive", "review"))
    if as_json:
        show_json(
            {
                name: [
                    {
                        "record": one.entry.record.to_json(),
                        "reason": one.reason,
                        "strength": round(one.strength, 4),
                    }
                    for one in found
                ]
                for name, found in (("archived", archived), ("review", review))
            }
        )
        return
    show_table(
        ("key", "action", "why"),
        (
            (one.entry.record.key, one.action, f"{one.reason}, strength {one.strength:.2f}")
            for one in findings
        ),
    )
    say(f"{'Would archive' if dry_run else 'Archived'} {counted(len(archived), 'memory')}.")
    if faded := sum(one.reason == "faded" for one in review):
        say(
            f"{faded:,} more stand in agent files, where reads are not counted: `mem use` or `mem archive` them."
        )
    if len(review) > faded:
        say("An orphaned memory is about paths that are gone: `mem edit` or `mem archive` it.")
