import os
import sys
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import show, show_json
from memcli.record.encoding import text_of
from memcli.report import visible
from memcli.search import recall, recall_log


def recall_command(
    text: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="A prompt, a command or an error. - reads a log.")
    ],
    as_json: options.AsJson = False,
) -> None:
    """Give the lessons that apply, or nothing.

    It reads a whole log too: `make test 2>&1 | mem recall -`

    Example: `mem recall "ECONNREFUSED 127.0.0.1:5432"`
    """

    workspace = options.open_workspace()
    said = text_of(sys.stdin.buffer.read() if text == ["-"] else os.fsencode(" ".join(text)))
    recalled = recall.recall(workspace, said)
    recall_log.note_command(workspace, said, recalled)
    lessons = recalled.lessons
    if as_json:
        show_json([lesson.to_json() for lesson in lessons])
    elif sys.stdout.isatty():
        from memcli.cli.terminal import print_hit

        for lesson in lessons:
            marks = lesson.marks if lesson.title else lesson.marks.removeprefix(lesson.key).removeprefix(", ")
            print_hit(visible(lesson.title or lesson.key), visible(marks), visible(lesson.cure), [], "")
    else:
        for lesson in lessons:
            show(lesson.note.rstrip())
