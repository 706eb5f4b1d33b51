from pathlib import Path
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import counted, finish, problems_json, say, show_bytes, show_json, show_table
from memcli.errors import BadInput
from memcli.operations.read import filter_of
from memcli.sync import destination, export


def export_command(
    to: options.To,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Stands for the repo's root. Default: standard output.")
    ] = None,
    origin: Annotated[
        str | None, options.format_option("--origin", "Only what was imported from this format")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Your private and global memories too.")] = False,
    any_state: Annotated[
        bool, typer.Option("--all", help="Archived, superseded and expired ones too.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite files that hold text the store lacks.")
    ] = False,
    lossless: options.Lossless = False,
    kind: options.KindFilter = None,
    tag: options.TagFilter = None,
    path: options.PathFilter = None,
    writer: options.WriterFilter = None,
    since: options.SinceFilter = None,
    until: options.UntilFilter = None,
    as_json: options.AsJson = False,
) -> None:
    """Write memories as agent files. An imported file comes back byte for byte.

    Example: `mem export --to cursor --out .`, or `mem export --to json --kind lesson`
    """

    if as_json and out is None:
        raise BadInput(
            "--json reports on the files written, so it needs --out", "For JSON records, use --to json."
        )
    workspace = options.open_workspace()
    wanted = filter_of(workspace, kind, tag, options.repo_path(workspace, path or ""), writer, since, until)
    planned = export.plan(
        workspace, to, export.Selection(wanted, origin, private, any_state), out, lossless=lossless
    )
    output, problems = planned.output, planned.problems
    changed: list[str] = []
    if out is None:
        show_bytes(destination.single_file(output))
    else:
        changed, refusals = export.write(workspace, planned, out, force=force)
        problems = problems + refusals
        if not as_json:
            show_table(("written",), ([path] for path in changed))
            unchanged = len(output.files) + len(output.links) - len(changed)
            say(
                "Nothing was written."
                if refusals
                else f"Wrote {counted(len(changed), 'file')}; {unchanged:,} unchanged."
            )
    if as_json:
        reported = {
            "losses": problems_json(output.losses),
            "problems": problems_json(problems + output.warnings),
        }
        show_json({"written": changed, "left_out": planned.left_out, **reported})
    if planned.left_out:
        left_out = ", ".join(f"{count:,} {state}" for state, count in planned.left_out.items())
        say(f"Left out: {left_out}. --private and --all take them too.")
    finish(output.losses + output.warnings + problems)
