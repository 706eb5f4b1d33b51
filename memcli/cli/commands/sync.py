from typing import Annotated

import typer

from memcli.checks import merge_driver
from memcli.cli import options, parted_copies
from memcli.cli.diffs import difference, show_difference
from memcli.cli.output import finish, say
from memcli.cli.sync_report import report
from memcli.errors import Problem, notice
from memcli.sync import resolve, sync
from memcli.sync.stubs import near_copies, text_of
from memcli.sync.sync_plan import Plan

_LINES_OF_A_NEAR_COPY = 16


def sync_command(
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and exit 1 if anything would change.")
    ] = False,
    carry_over: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE[:LINE]", help="Give a rule there the edit that its copy in another file got."
        ),
    ] = None,
    keep_apart: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE[:LINE]", help="Record that a rule there differs from its copy on purpose."
        ),
    ] = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Bring the store and the agent files in step, both ways.

    Example: `mem sync --dry-run`
    """

    workspace = options.open_workspace()
    parted_copies.settle_named(workspace, carry_over or [], keep_apart or [], dry_run=check or dry_run)
    parted = parted_copies.offer(workspace, may_ask=not (check or dry_run or as_json))
    planned = sync.sync(workspace, dry_run=check or dry_run)
    if not (check or dry_run):
        merge_driver.follow_attributes(workspace.root)
    problems = report(planned, as_json=as_json, done=not (check or dry_run), with_diff=dry_run, parted=parted)
    if not as_json and not check:
        _offer_stubs(planned)
    if check and (planned.files or planned.taken):
        problems.append(Problem("", "the store and the agent files are out of step; run `mem sync`"))
    finish(problems)


def _offer_stubs(plan: Plan) -> None:
    for agents, claude in near_copies(plan.documents):
        names = (agents.source.path, claude.source.path)
        finish(
            [
                notice(
                    names[1],
                    f"nearly a copy of {names[0]}; `mem target stub {names[1]}` makes it import @AGENTS.md",
                )
            ]
        )
        show_difference(
            difference(text_of(agents), text_of(claude), names, 0),
            as_message=True,
            most=_LINES_OF_A_NEAR_COPY,
        )


def resolve_command(
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SIDE",
            help="file (the default) or store, where both changed; ours or theirs, in a merged record; "
            "an id, among a key's records. By default the later one wins.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Settle what a merge or a sync left open. The losing text is archived.

    Example: `mem resolve`, or `mem resolve --keep store`
    """

    result, planned = resolve.resolve(options.open_workspace(), keep or [])
    for what, how in [] if as_json else result.settled:
        say(f"{what}: {how}")
    settled = [{"what": what, "how": how} for what, how in result.settled]
    problems = report(planned, as_json=as_json, done=True, extra={"settled": settled})
    if result.settled and not result.problems and not as_json:
        say("In a merge or rebase, `git add` these files and .mem, and go on.")
    named = {problem.path for problem in result.problems}
    finish(result.problems + [problem for problem in problems if problem.path not in named])
