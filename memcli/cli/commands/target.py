from pathlib import Path
from typing import Annotated

import typer

from memcli.agent_files.changes import write_changes
from memcli.cli import options
from memcli.cli.diffs import confirm, file_difference, show_difference
from memcli.cli.output import finish, say, show_json, show_table
from memcli.cli.sync_report import report
from memcli.record.portable_paths import relative
from memcli.store.workspace import Workspace
from memcli.sync import stubs, sync, targets
from memcli.sync.sync_plan import Plan

app = typer.Typer(help="Choose the files that `mem sync` keeps in step.", no_args_is_help=True)
File = Annotated[Path, typer.Argument(metavar="FILE", help="An agent file of this repo.")]


def _in_repo(workspace: Workspace, file: Path) -> str:
    return relative(file.absolute().parent.resolve() / file.name, workspace.root)


@app.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List the synced files.

    Example: `mem target list`
    """

    listed = targets.listing(options.open_workspace())
    if as_json:
        show_json([target._asdict() for target in listed])
    elif listed:
        show_table(
            ("file", "format", "includes"), ((at.path, at.format, ", ".join(at.include)) for at in listed)
        )
    else:
        say("No targets yet. `mem target add AGENTS.md` makes one.")


@app.command()
def add(
    file: File,
    include: Annotated[
        list[str] | None, options.format_option("--include", "Also give it the rules of this format")
    ] = None,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Sync a file, which need not exist yet. With --include, it previews first.

    Example: `mem target add AGENTS.md --include cursor`
    """

    def consent(preview: Plan) -> None:
        for change in preview.files:
            show_difference(file_difference(change.path, change.before, change.after), as_message=as_json)
        confirm("Include these rules?", yes=yes)

    workspace = options.open_workspace()
    plan = targets.add(workspace, _in_repo(workspace, file), include or [], consent)
    finish(report(plan, as_json=as_json, done=True))


@app.command()
def remove(file: File, as_json: options.AsJson = False) -> None:
    """Stop syncing a file. Its block goes, and its owner's text stays.

    Example: `mem target remove memory.jsonl`
    """

    workspace = options.open_workspace()
    finish(report(targets.remove(workspace, _in_repo(workspace, file)), as_json=as_json, done=True))


@app.command()
def stub(file: File, yes: options.Yes = False, as_json: options.AsJson = False) -> None:
    """Make a CLAUDE.md import @AGENTS.md rather than copy it. Sections of its own stay.

    Example: `mem target stub CLAUDE.md`
    """

    workspace = options.open_workspace()
    change = stubs.as_stub(workspace, _in_repo(workspace, file))
    show_difference(file_difference(change.path, change.before, change.after), as_message=as_json)
    confirm("Replace it?", yes=yes)
    write_changes(workspace.root, [change])
    finish(report(sync.sync(workspace), as_json=as_json, done=True))
