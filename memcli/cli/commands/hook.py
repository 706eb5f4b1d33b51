from pathlib import Path
from typing import Annotated

import typer

from memcli.checks.git_hook import installation
from memcli.cli.options import AsJson, open_workspace
from memcli.cli.output import say, show_json
from memcli.disk.locations import find_root

app = typer.Typer(
    help="Check each commit with a git hook. Claude Code runs `mem hook start`, `prompt` and `end`.",
    no_args_is_help=True,
)


@app.command()
def install(
    strict: Annotated[
        bool, typer.Option("--strict", help="Block a commit on notices in its own files too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run `mem check --staged` before each commit. A hook that is there already keeps running.

    Example: `mem hook install`
    """

    plan = installation.plan(open_workspace().root, strict=strict)
    path, files = plan.edits[0].path, plan.files
    installation.apply(plan)
    if as_json:
        show_json({"path": str(path), "changed": bool(files)})
    elif files:
        say(f"Installed the hook in {', '.join(map(str, files))}.")
    else:
        say(f"The hook is in {path} already.")


@app.command()
def uninstall(as_json: AsJson = False) -> None:
    """Take mem out of the pre-commit hook, and put back what was there.

    Example: `mem hook uninstall`
    """

    changed = installation.uninstall(find_root(Path.cwd()) or Path.cwd())
    if as_json:
        show_json({"changed": changed})
    else:
        say("Removed the hook." if changed else "The hook was not installed.")


@app.command(hidden=True)
def merge(base: Path, ours: Path, theirs: Path) -> None:
    """The merge driver that `mem adopt` installs."""
    from memcli.checks import merge_driver

    merge_driver.align_blocks(base, ours, theirs)
