from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import counted, finish, problems_json, say, show_json, show_table
from memcli.sync.import_ import import_paths

_OUTCOMES = ("created", "updated", "archived", "unchanged")


def import_command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders. Default: the repo's agent files."),
    ] = None,
    from_: options.From = None,
    private: Annotated[
        bool, typer.Option("--private", help="Import into your own store, out of git.")
    ] = False,
    shared: options.Shared = False,
    force: Annotated[
        bool, typer.Option("--force", help="Where both changed, the file wins over the store.")
    ] = False,
    dedup: Annotated[
        bool, typer.Option("--dedup", help="Skip a record that says what another one says already.")
    ] = False,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Read agent files into the store. They are never changed.

    Example: `mem import`, or `mem import ~/notes --from memories --private`
    """

    result = import_paths(
        options.open_workspace(),
        paths or [],
        from_,
        private=private,
        shared=shared,
        force=force,
        dedup=dedup,
        dry_run=dry_run,
    )
    total = sum((file.counts for file in result.files), Counter[str]())
    if as_json:
        files = [
            {"path": file.path, "format": file.format, "private": file.private, **_all_counts(file.counts)}
            for file in result.files
        ]
        show_json({**_all_counts(total), "files": files, "problems": problems_json(result.problems)})
    elif result.files:
        rows = (
            (
                file.path,
                file.format + " (private)" * file.private,
                f"links to {file.link}" if file.link else _told(file.counts),
            )
            for file in result.files
        )
        show_table(("file", "format", "memories"), rows)
        say(
            f"{'Would import' if dry_run else 'Imported'} {counted(len(result.files), 'file')}: {_told(total)}."
        )
    elif not result.problems:
        say("Found nothing to import.")
    finish(result.problems)


def _all_counts(counts: Counter[str]) -> dict[str, int]:
    return {outcome: counts[outcome] for outcome in _OUTCOMES}


def _told(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in _OUTCOMES if counts[outcome]) or "empty"
