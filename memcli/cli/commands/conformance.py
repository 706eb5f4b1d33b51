from pathlib import Path
from typing import Annotated

import typer

from memcli.cli.options import AsJson
from memcli.cli.output import say, show_json, show_table
from memcli.record.portable_paths import command_words


def conformance_command(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND...]", help="Starts an MCP server. Default: mem's own server."),
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit report.")] = None,
    as_json: AsJson = False,
) -> None:
    """Test an implementation of agent-memory/0.1, in a scratch repo.

    Example: `mem conformance -- node my-server.js`
    """
    from memcli.agents.conformance import data, targets
    from memcli.agents.conformance.junit import report

    words = command or []
    is_quoted = len(words) == 1 and not Path(words[0]).exists()
    outcomes = targets.check(data.cases(), command_words(words[0]) if is_quoted else words)
    failed = sum(outcome.failure is not None for outcome in outcomes)
    if junit:
        junit.write_bytes(report(outcomes))
    if as_json:
        cases = [{**outcome._asdict(), "passed": outcome.failure is None} for outcome in outcomes]
        show_json({"passed": len(outcomes) - failed, "failed": failed, "cases": cases})
    else:
        show_table(
            ("rule", "result", "what"),
            ((one.rule, "FAIL" if one.failure else "pass", one.name) for one in outcomes),
        )
        for outcome in (outcome for outcome in outcomes if outcome.failure):
            say(f"{outcome.rule}, {outcome.name}: {outcome.failure}")
        say(f"{len(outcomes) - failed} of {len(outcomes)} cases pass.")
    if failed:
        raise typer.Exit(1)
