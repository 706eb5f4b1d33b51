import sys
from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import say, show_json, show_table
from memcli.operations.read import filter_of
from memcli.report import visible
from memcli.search import search
from memcli.search.budget import page_of_hits
from memcli.search.snippets import matches
from memcli.store.results import Hit


def search_command(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="Any text: words, a question, an error line.")
    ],
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="How many hits at most.")] = 5,
    kind: options.KindFilter = None,
    tag: options.TagFilter = None,
    path: options.PathFilter = None,
    writer: options.WriterFilter = None,
    since: options.SinceFilter = None,
    until: options.UntilFilter = None,
    as_of: options.AsOf = None,
    valid_at: options.ValidAt = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show why each hit ranks where it does.")
    ] = False,
    budget: options.Budget = None,
    as_json: options.AsJson = False,
) -> None:
    """Find memories by words, meaning and links.

    Syntax: `"a phrase"`, `-without`, `prefix*`, `kind:fact`, `tag:db`.

    Example: `mem search "flaky integration tests" --path services/api`
    """

    workspace = options.open_workspace(as_of, valid_at)
    wanted = filter_of(workspace, kind, tag, options.repo_path(workspace, path or ""), writer, since, until)
    result = search.search(workspace, " ".join(query), wanted, limit)
    if as_json:
        results = [{k: v for k, v in hit.to_json().items() if explain or k != "why"} for hit in result.hits()]
        show_json(results if budget is None else page_of_hits(results, budget))
        return
    hits = search.within_budget(result.hits(), budget)
    if corrected := [f"{word.corrected_to} for {word.text}" for word in result.words if word.corrected_to]:
        say(f"Read {', '.join(corrected)}.")
    if not hits:
        say("Nothing fits that budget." if result.found else "Nothing found.")
    elif sys.stdout.isatty():
        from memcli.cli.terminal import print_hit

        for hit in hits:
            text, details = visible(hit.snippet), " · ".join(filter(None, [hit.record.kind, *_marks(hit)]))
            print_hit(
                visible(hit.record.key),
                visible(details),
                text,
                matches(text, result.terms),
                _why(hit) * explain,
            )
    else:
        rows = (
            [hit.record.key, ", ".join([hit.record.kind, *_marks(hit)]), hit.snippet, *[_why(hit)] * explain]
            for hit in hits
        )
        show_table((), rows)


def _marks(hit: Hit) -> list[str]:
    elsewhere = "" if hit.store == "repo" else hit.store
    marks = (hit.place, elsewhere, "stale" * hit.stale, hit.via and f"via {hit.via}")
    return [mark for mark in marks if mark]


def _why(hit: Hit) -> str:
    parts = sorted(hit.why.items(), key=lambda item: -item[1])
    return f"{hit.score:.2f} = " + " + ".join(f"{name} {part:.2f}" for name, part in parts)
