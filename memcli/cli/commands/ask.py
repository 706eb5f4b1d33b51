from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import show, show_json
from memcli.errors import Declined
from memcli.search import ask
from memcli.store.filters import Filter


def ask_command(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In your own words.")],
    as_json: options.AsJson = False,
) -> None:
    """Answer with stored sentences and their keys, or decline.

    Example: `mem ask "which port does the API listen on?"`
    """

    answers = ask.ask(options.open_workspace(), " ".join(question), Filter())
    if as_json:
        show_json([answer.to_json() for answer in answers])
    for answer in [] if as_json else answers:
        marks = filter(None, [answer.key, answer.place, "stale" * answer.stale])
        show(f"{' '.join(answer.sentences)} [{', '.join(marks)}]")
    if not answers:
        raise Declined("no memory answers that", "`mem search` shows the nearest ones.")
