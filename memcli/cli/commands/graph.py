from typing import Annotated, Literal

import typer

from memcli.cli import graph_output, options
from memcli.cli.output import say, show, show_json
from memcli.search import graph


def graph_command(
    reference: options.Reference,
    depth: Annotated[int, typer.Option("--depth", min=0, help="How many steps to follow.")] = 1,
    form: Annotated[
        Literal["tree", "mermaid", "dot"], typer.Option("--format", help="How to draw it.")
    ] = "tree",
    as_json: options.AsJson = False,
) -> None:
    """Show what a memory is tied to.

    Example: `mem graph tests-need-postgres --depth 2 --format mermaid`
    """

    found = graph.around(options.open_workspace(), reference, depth)
    if as_json:
        show_json(found.to_json())
        return
    show(
        "\n".join(
            {"tree": graph_output.tree, "mermaid": graph_output.mermaid, "dot": graph_output.dot}[form](found)
        )
    )
    if found.truncated:
        say(f"notice: only the nearest {graph.MOST_NODES} memories are shown")
