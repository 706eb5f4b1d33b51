from pathlib import Path
from typing import Annotated

import typer

from memcli.checks.check import find_problems, in_next_commit
from memcli.checks.github_annotations import annotation
from memcli.cli.output import TerminalReporter, finish, problems_json, say, show, show_json
from memcli.errors import BadInput


def check_command(
    staged: Annotated[
        bool, typer.Option("--staged", help="Judge the next commit, and only the files that it touches.")
    ] = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Fail on notices too; with --staged, on those in the commit's files."),
    ] = False,
    github: Annotated[bool, typer.Option("--github", help="Print GitHub Actions annotations.")] = False,
    # Not `options.AsJson`: that module loads the store, which most commits do not need.
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Check every record and agent file, and name each problem's file and line.

    Example: `mem check --strict`, or `mem check --staged`
    """

    if github and as_json:
        raise BadInput("--github and --json both print to standard output", "Choose one.")
    here, reporter = Path.cwd(), TerminalReporter()
    problems, touched = in_next_commit(here, reporter) if staged else (find_problems(here, reporter), None)
    strictly = [strict and (touched is None or problem.path in touched) for problem in problems]
    if as_json:
        show_json({"problems": problems_json(problems)})
    elif not problems and not staged:  # a hook with nothing to say is silent
        say("All is well.")
    if github:
        for problem, is_strict in zip(problems, strictly, strict=True):
            show(annotation(problem, strict=is_strict))
        # The runner obeys commands on standard error too, so no message may start a line of its own there.
        problems = [
            one._replace(path=_one_line(one.path), message=_one_line(one.message)) for one in problems
        ]
    finish(problems, strict=any(strictly))


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
