from pathlib import Path
from typing import Annotated

import typer

from memcli.agents.clients import NAMES, every, named
from memcli.agents.doctor import examine
from memcli.agents.setup import setup, setup_plan
from memcli.cli import options
from memcli.cli.diffs import confirm, difference, show_difference
from memcli.cli.output import counted, finish, problems_json, say, show, show_json, show_table
from memcli.disk import git
from memcli.errors import BadInput, NotFound
from memcli.record.secrets.scan import masked


def setup_command(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CLIENT]...",
            help="claude-code, codex, gemini-cli, opencode, copilot-cli, cursor, vscode, claude-desktop, "
            "windsurf or cline. Default: all found.",
        ),
    ] = None,
    shared: Annotated[
        bool, typer.Option("--shared", help="Also write files to commit, with hooks for every client.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take mem's entries out again.")] = False,
    learn: Annotated[bool, typer.Option("--learn", help="Claude Code: propose lessons at the end.")] = False,
    pool_sync: Annotated[
        bool, typer.Option("--pool-sync", help="Claude Code: sync pools at the start.")
    ] = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Connect your coding agents to this repo's memory.

    Example: `mem setup`, or `mem setup claude-code --shared --learn`
    """

    if remove and (learn or pool_sync):
        raise BadInput("--remove takes out every hook", "To drop one, run `mem setup` without its option.")
    workspace = options.open_workspace()
    # Entries can outlive the store.
    root = (
        (workspace.found_root or git.work_tree(workspace.start) or workspace.start)
        if remove
        else workspace.root
    )
    if unknown := [name for name in names or [] if name not in NAMES]:
        raise BadInput(f"{unknown[0]!r} is not a client", f"Choose from {', '.join(NAMES)}.")
    clients = [named(name) for name in dict.fromkeys(names or [])] or [
        one for one in every() if remove or one.is_installed()
    ]
    absent = [one for one in every() if one not in clients] if shared and not names else []
    if not (clients or absent):
        raise NotFound("no coding agent was found", "Name one, as in `mem setup claude-code`.")
    choices = setup_plan.Choices(shared, remove, learn, pool_sync)
    plan = setup_plan.plan(root, clients, choices, absent)
    for edit in plan.edits if dry_run or not yes else []:
        # No context, since the neighbouring lines may hold another server's token.
        before, after = (masked((data or b"").decode(errors="replace")) for data in (edit.before, edit.after))
        lines = difference(before, after, (str(edit.path), str(edit.path)), 0)
        show_difference(lines, as_message=as_json or not dry_run)
    if plan.edits and not dry_run:
        confirm(f"Change {counted(len(plan.edits), 'file')}?", yes=yes)
        if not yes:  # a running client may have rewritten its file while the question stood
            plan = setup_plan.plan(root, clients, choices, absent)
        setup.apply(plan)
    rows = [(edit.client, edit.verb, str(edit.path)) for edit in plan.edits]
    if as_json:
        files = [dict(zip(("client", "change", "path"), row, strict=True)) for row in rows]
        show_json({"files": files, "problems": problems_json(plan.problems)})
    else:
        show_table(("client", "would be" if dry_run else "was", "file"), rows)
        if not rows:
            say("Nothing was changed." if plan.problems else "There is nothing to change.")
        elif not dry_run:
            say("Restart the clients, so that they read their config.")
    finish(plan.problems)


def doctor_command(as_json: options.AsJson = False) -> None:
    """Check the store, the model and each agent's config, and say how to mend them.

    Example: `mem doctor`
    """

    findings = [one._replace(message=masked(one.message)) for one in examine(Path.cwd())]
    if as_json:
        show_json([finding._asdict() for finding in findings])
    else:
        for part, state, message, mend in findings:
            show(f"{state:<7}{part}: {message}" + f"\n       {mend}" * bool(mend))
    if any(finding.state == "error" for finding in findings):
        raise typer.Exit(1)
