from pathlib import Path
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import (
    TerminalReporter,
    counted,
    finish,
    problems_json,
    say,
    show_bytes,
    show_json,
    show_table,
)
from memcli.errors import BadInput, Problem
from memcli.sync import convert, destination


def convert_command(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A file, or a folder that stands for a repo's root.")
    ],
    to: options.To,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Stands for the repo's root. Its own files are kept.")
    ] = None,
    from_: options.From = None,
    lossless: options.Lossless = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Write nothing if anything would be lost.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace earlier versions of the converted text.")
    ] = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Turn one agent's files into another's. Needs no store.

    Example: `mem convert . --from cursor --to claude-md --out .`
    """

    if out is None and as_json:
        raise BadInput("--json reports on the files written, so it needs --out")
    planned = convert.plan(path, from_, to, out, TerminalReporter(), lossless=lossless, force=force)
    refusals = planned.refusals
    if strict and (planned.losses or any(not problem.notice for problem in planned.problems)):
        refusals = [
            *refusals,
            Problem("", "--strict allows no loss; --lossless carries what the format cannot hold"),
        ]
    changed: list[str] = []
    if not refusals and out is None:
        show_bytes(destination.single_file(planned.output))
    elif not refusals and out is not None:
        changed = (destination.pending if dry_run else destination.write)(out, planned.output)
    sizes = planned.always_loaded
    if as_json:
        show_json(
            {
                "written": changed,
                "always_loaded": sizes and {"before": sizes[0], "after": sizes[1]},
                "losses": problems_json(planned.losses),
                "problems": problems_json(planned.problems + refusals),
            }
        )
    elif out is not None:
        show_table(("file",), ([name] for name in changed))
        say(
            "Nothing was written."
            if refusals
            else f"{'Would write' if dry_run else 'Wrote'} {counted(len(changed), 'file')}."
        )
        if sizes:
            say(f"Always loaded: {sizes[0]:,} bytes before, {sizes[1]:,} after.")
    finish(planned.losses + planned.problems + refusals)
