"""Showing differences, and asking before they are applied."""

import sys
from itertools import islice

import typer

from memcli.cli.output import say
from memcli.errors import Declined
from memcli.formats.line_diff import stretches
from memcli.formats.line_endings import to_text
from memcli.report import visible

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def difference(before: str, after: str, names: tuple[str, str], context: int = 3) -> list[str]:
    """A unified diff. That of difflib takes cubic time on repeated lines."""
    old, new = before.splitlines(), after.splitlines()
    hunks: list[list[tuple[range, range]]] = []
    for same, gone, come in stretches(old, new):
        if not same:
            if not hunks or gone.start - hunks[-1][-1][0].stop > 2 * context:
                hunks.append([])
            hunks[-1].append((gone, come))
    lines = [f"--- {names[0]}", f"+++ {names[1]}"] if hunks else []
    for hunk in hunks:
        above, below = min(context, hunk[0][0].start), min(context, len(old) - hunk[-1][0].stop)
        spans = [_span(hunk[0][side].start - above, hunk[-1][side].stop + below) for side in (0, 1)]
        lines.append(f"@@ -{spans[0]} +{spans[1]} @@")
        done = hunk[0][0].start - above
        for gone, come in hunk:
            lines += [f" {line}" for line in old[done : gone.start]]
            lines += [*(f"-{old[at]}" for at in gone), *(f"+{new[at]}" for at in come)]
            done = gone.stop
        lines += [f" {line}" for line in old[done : done + below]]
    return lines


def _span(start: int, stop: int) -> str:
    return f"{stop}" if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


def file_difference(path: str, before: bytes | None, after: bytes | None) -> list[str]:
    names = ("/dev/null" if before is None else f"a/{path}", "/dev/null" if after is None else f"b/{path}")
    return difference(to_text(before or b"")[0], to_text(after or b"")[0], names)


def show_difference(lines: list[str], *, as_message: bool = False, most: int | None = None) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=as_message, highlight=False, soft_wrap=True)
    for line in islice(lines, most):
        if console.is_terminal:
            console.print(Text(visible(line), _COLOURS.get(line[:1], "")))
        else:
            print(visible(line), file=console.file)
    if most is not None and len(lines) > most:
        say(f"… and {len(lines) - most:,} more lines")


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Declined("nothing was changed", "Add --yes to go ahead.")
    if not typer.confirm(visible(question), err=True):
        raise Declined("nothing was changed")
