from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import say, show, show_json
from memcli.record.times import moment
from memcli.search import brief


def brief_command(
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Changes since then, not since your last briefing.")
    ] = None,
    path: Annotated[
        str | None, typer.Option(metavar="PATH", help="What you will work on. Default: this folder.")
    ] = None,
    budget: options.Budget = None,
    as_json: options.AsJson = False,
) -> None:
    """What to know before starting: pins, this path, and what others changed.

    Example: `mem brief --since 3d --budget 800`
    """

    workspace = options.open_workspace()
    result = brief.brief(
        workspace,
        path=path and options.repo_path(workspace, path),
        since=moment(since) if since else None,
        budget=brief.DEFAULT_BUDGET if budget is None else budget,
    )
    if as_json:
        show_json({"text": result.text, "sections": result.sections, "left_out": result.left_out})
    elif result.text:
        show(result.text.strip())
    else:
        say("Nothing is pinned, and nothing has changed.")
