from pathlib import Path
from typing import Annotated

import typer

from memcli.checks.check import find_problems
from memcli.checks.github_annotations import annotation
from memcli.cli.options import AsJson
from memcli.cli.output import TerminalReporter, finish, problems_json, say, show, show_json
from memcli.errors import BadInput


def check_command(
    staged: Annotated[
        bool, typer.Option("--staged", help="Judge the next commit, and only the files that it touches.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on notices too.")] = False,
    github: Annotated[bool, typer.Option("--github", help="Print GitHub Actions annotations.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check every record and agent file, and name each problem's file and line.

    Example: `mem check --strict`, or `mem check --staged`
    """

    if github and as_json:
        raise BadInput("--github and --json both print to standard output", "Choose one.")
    problems = find_problems(Path.cwd(), TerminalReporter(), staged=staged)
    if as_json:
        show_json({"problems": problems_json(problems)})
    elif not problems and not staged:  # a hook with nothing to say is silent
        say("All is well.")
    if github:
        for problem in problems:
            show(annotation(problem, strict=strict))
        # The runner obeys commands on standard error too, so no message may start a line of its own there.
        problems = [
            one._replace(path=_one_line(one.path), message=_one_line(one.message)) for one in problems
        ]
    finish(problems, strict=strict)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
