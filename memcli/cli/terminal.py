"""Rich output for a person. Users' text is always passed as `Text`, which Rich never reads as markup."""

from collections.abc import Collection, Iterable, Sequence

from rich.console import Console
from rich.text import Text

from memcli.report import Item

_TEXT_COLUMNS = ("text", "what")
_WIDE, _ONLY_IF_WIDE = 110, ("from",)
_ROWS_WORTH_A_LAYOUT = 1000


def print_table(columns: Sequence[str], rows: list[list[str]]) -> None:
    from rich.cells import cell_len
    from rich.table import Table

    console = Console(highlight=False)
    if columns[-1] == "text" and console.width < _WIDE:
        kept = [at for at, column in enumerate(columns) if column not in _ONLY_IF_WIDE]
        columns, rows = [columns[at] for at in kept], [[row[at] for at in kept] for row in rows]
    widths = [max(cell_len(cell) for cell in cells) for cells in zip(columns, *rows, strict=True)]
    if sum(widths) + 2 * len(columns) > console.width and len(columns) > 1:
        widths = [
            min(widths[0], console.width * 2 // 5),
            *(min(width, max(console.width // 8, 12)) for width in widths[1:-1]),
            widths[-1],
        ]
    widths[-1] = max(min(widths[-1], console.width - sum(widths[:-1]) - 2 * len(columns) + 2), 10)
    if len(rows) > _ROWS_WORTH_A_LAYOUT:
        print(
            "\n".join(
                "  ".join(map(str.ljust, row, widths))[: console.width] for row in [list(columns), *rows]
            )
        )
        return
    table = Table(box=None, pad_edge=False, header_style="bold")
    for at, (column, width) in enumerate(zip(columns, widths, strict=True)):
        style = "cyan" if at == 0 else "" if column in _TEXT_COLUMNS else "dim"
        table.add_column(
            column, style=style, width=width, no_wrap=at > 0, overflow="ellipsis" if at else "fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    console.print(table)


def print_fields(fields: dict[str, str]) -> None:
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    for name, text in fields.items():
        grid.add_row(Text(name, "cyan"), Text(text, "dim" if text == "none" else ""))
    Console(highlight=False).print(grid)


def print_heading(title: str, details: str) -> None:
    Console(highlight=False).print(Text.assemble((title, "bold cyan"), "  ", (details, "dim")))


def print_hit(key: str, details: str, text: str, matches: list[tuple[int, int]], why: str) -> None:
    from rich.padding import Padding

    print_heading(key, details)
    shown = Text(text)
    for start, end in matches:
        shown.stylize("bold yellow", start, end)
    shown.append(f"\n{why}" if why else "", "dim")
    Console(highlight=False).print(Padding(shown, (0, 0, 1, 2), expand=False))


def with_progress(items: Collection[Item], label: str) -> Iterable[Item]:
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True)
