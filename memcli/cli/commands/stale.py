from typing import Annotated

import typer

from memcli.checks import stale
from memcli.cli import options
from memcli.cli.output import counted, say, show, show_json
from memcli.store.workspace import Workspace


def stale_command(
    fix: Annotated[
        bool, typer.Option("--fix", help="Write the new names of what has moved, after a preview.")
    ] = False,
    dismiss: Annotated[
        list[str] | None,
        typer.Option(
            metavar="REFERENCE|KEY|FILE[:LINE]",
            help="Accept these findings, for the whole team. Repeat it for more.",
        ),
    ] = None,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Find the paths, links, targets and scripts that memories and agent files name, and the repo has lost.

    Example: `mem stale`, then `mem stale --fix` or `mem stale --dismiss AGENTS.md:12`
    """

    workspace = options.open_workspace()
    found = _survey(workspace)
    if dismiss:
        before = len(found.findings)
        stale.dismiss(workspace, found, dismiss)
        found = _survey(workspace)
        say(
            f"Dismissed {counted(before - len(found.findings), 'finding')}. Commit .mem/dismissed to share that."
        )
    if fix and _fix(workspace, found, yes=yes):
        found = _survey(workspace)
    for problem in found.unchecked:
        workspace.reporter.warn(problem)
    if as_json:
        show_json([one.to_json() for one in found.findings])
    else:
        for one in found.findings:
            show(f"{one.source.path}:{one.line}: {one.message}")
        say(_summary(found, offers_fix=not fix))
    if found.findings:
        raise typer.Exit(1)


def _survey(workspace: Workspace) -> stale.Survey:
    if workspace.found_root:
        workspace.refresh()
    return stale.survey(workspace, reads_ahead=True)


def _fix(workspace: Workspace, found: stale.Survey, *, yes: bool) -> bool:
    from memcli.checks import stale_fix
    from memcli.cli.diffs import confirm, difference, show_difference

    if not (fixes := stale_fix.plan(found)):
        say("Nothing can be rewritten.")
        return False
    for fix in fixes:
        name = fix.source.entry.record.key if fix.source.entry else fix.source.path
        paths = fix.source.entry.record.paths if fix.source.entry else []
        before, after = (
            "".join(f"path: {glob}\n" for glob in globs) + text
            for globs, text in ((paths, fix.before), (fix.paths, fix.after))
        )
        show_difference(difference(before, after, (name, name), context=0), as_message=True)
    count = counted(sum(len(fix.findings) for fix in fixes), "reference")
    confirm(f"Rewrite {count}?", yes=yes)
    stale_fix.apply(workspace, found.top, fixes)
    say(
        f"Rewrote {count}."
        + " `mem sync` brings the store and the files in step." * bool(workspace.found_root)
    )
    return True


def _summary(found: stale.Survey, *, offers_fix: bool) -> str:
    if not found.findings:
        return "Nothing else is stale." if found.unchecked else "Nothing is stale."
    files = len({one.source.path for one in found.findings})
    moved = sum(one.moved_to is not None for one in found.findings)
    return (
        f"{counted(len(found.findings), 'stale reference')} in {counted(files, 'file')}. "
        + f"`mem stale --fix` rewrites the {moved:,} that moved. " * (offers_fix and moved > 0)
        + "`mem stale --dismiss FILE:LINE` accepts one."
    )
