"""Results go to standard output, and messages to standard error. Rich is loaded only for a terminal."""

import json
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import typer

from memcli.errors import Problem
from memcli.report import CONTROLS, Item, Reporter, visible

_ITEMS_WORTH_A_BAR = 500


def say(message: str) -> None:
    """A message may quote the input that it is about, so it is masked too."""
    from memcli.record.secrets.scan import masked

    print(visible(masked(message)), file=sys.stderr)


def show(text: str) -> None:
    print(visible(text))


def show_json(value: Any) -> None:
    print(json_text(value, indent=2 if sys.stdout.isatty() else None))


def json_text(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, check_circular=False, indent=indent)
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def show_bytes(data: bytes) -> None:
    """A file's exact bytes, except on a terminal."""
    if sys.stdout.isatty():
        from memcli.record.encoding import text_of

        show(text_of(data).removesuffix("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table on a terminal; in a pipe, one line a row with tabs between the cells."""
    cells = [[" ".join(visible(str(cell)).split()) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in cells)
    elif cells:
        from memcli.cli.terminal import print_table

        print_table(columns, cells)


def show_fields(fields: dict[str, str]) -> None:
    """Like a table of two columns, but nothing is cut."""
    if sys.stdout.isatty():
        from memcli.cli.terminal import print_fields

        print_fields({name: visible(text) for name, text in fields.items()})
    else:
        show_table((), fields.items())


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") and noun[-2] not in "aeo" else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def problems_json(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    from memcli.record.secrets.scan import masked

    return [
        problem._replace(path=masked(problem.path), message=masked(problem.message))._asdict()
        for problem in problems
    ]


class ProblemsFound(typer.Exit):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(1)
        self.problems = problems


def finish(problems: Sequence[Problem], *, strict: bool = False) -> None:
    """Say what went wrong, and exit 1 if any of it counts."""
    for problem in problems:
        say(f"{'notice' if problem.notice else 'error'}: {problem}")
    if counting := [problem for problem in problems if strict or not problem.notice]:
        raise ProblemsFound(counting)


class TerminalReporter(Reporter):
    def warn(self, problem: Problem) -> None:
        say(f"{'notice' if problem.notice else 'warning'}: {problem}")

    def track(self, items: Collection[Item], label: str) -> Iterable[Item]:
        if len(items) < _ITEMS_WORTH_A_BAR or not sys.stderr.isatty():
            return items
        from memcli.cli.terminal import with_progress

        return with_progress(items, label)


def actor_name(actor: dict[str, str]) -> str:
    return " for ".join(filter(None, [actor.get("agent"), actor.get("person")]))


def shown_time(time: str) -> str:
    return time[:16].replace("T", " ")
