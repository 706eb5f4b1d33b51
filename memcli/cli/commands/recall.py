import sys
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import show, show_json
from memcli.search import recall


def recall_command(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="A prompt, a command or an error. - reads a log.")
    ],
    as_json: options.AsJson = False,
) -> None:
    """Give the lessons that apply, or nothing.

    Example: `mem recall "ECONNREFUSED 127.0.0.1:5432"`
    """

    given = sys.stdin.buffer.read().decode(errors="replace") if text == ["-"] else " ".join(text)
    lessons = recall.recall(options.open_workspace(), given)
    if as_json:
        show_json([lesson.to_json() for lesson in lessons])
    for lesson in [] if as_json else lessons:
        show(lesson.note.rstrip())
