import sys
from typing import Annotated, Any

import typer

from memcli.cli import options
from memcli.cli.output import say, show, show_json, show_table
from memcli.operations import read
from memcli.operations.read import filter_of
from memcli.report import excerpt, symptom_lines, visible
from memcli.store.decay import Health
from memcli.store.workspace import Entry

AnyState = Annotated[
    bool, typer.Option("--all", help="Archived, superseded, expired and other branches' too.")
]


def read_command(
    reference: options.Reference,
    any_state: AnyState = False,
    as_of: options.AsOf = None,
    valid_at: options.ValidAt = None,
    as_json: options.AsJson = False,
) -> None:
    """Show one memory.

    Example: `mem read tests-need-postgres`
    """

    entry, described = read.read(options.open_workspace(as_of, valid_at), reference, any_state=any_state)
    record = entry.record
    if as_json:
        show_json(described)
        return
    if sys.stdout.isatty():
        from memcli.cli.terminal import print_heading

        details = [
            _kind(entry),
            record.text("mem.entity_type"),
            _origin(entry),
            f"strength {_health(described)}",
            record.text("mem.created_at")[:10],
            *record.paths,
            record.id[:8],
        ]
        print_heading(visible(record.key), visible(" · ".join(filter(None, details))))
    show(record.body.removesuffix("\n"))
    for line in symptom_lines(record.symptoms):
        show(line)
    if described["stale"]:
        say("The code that this cites has changed. `mem confirm` says that it still holds.")
    for link in record.links:
        show(f"→ {link.get('type') or 'links to'}: {link['to']}")


def list_command(
    kind: options.KindFilter = None,
    tag: options.TagFilter = None,
    path: options.PathFilter = None,
    writer: options.WriterFilter = None,
    since: options.SinceFilter = None,
    until: options.UntilFilter = None,
    as_of: options.AsOf = None,
    valid_at: options.ValidAt = None,
    archived: Annotated[bool, typer.Option("--archived", help="The archived memories instead.")] = False,
    any_state: AnyState = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=0, help="Only the newest ones.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List memories, newest first.

    Example: `mem list --kind decision --since 30d`
    """

    workspace = options.open_workspace(as_of, valid_at)
    wanted = filter_of(workspace, kind, tag, options.repo_path(workspace, path or ""), writer, since, until)
    entries = read.listing(workspace, wanted, archived=archived, any_state=any_state, limit=limit)
    health = Health(workspace)
    if as_json:
        show_json([health.described(entry) for entry in entries])
    elif not entries:
        say(
            "No memories match."
            if wanted or archived or workspace.as_of or limit == 0
            else "No memories yet. `mem import` or `mem write` adds some."
        )
    else:
        rows = (
            (
                e.record.key,
                _kind(e),
                _health(health.described(e)),
                _origin(e),
                excerpt(e.record.body, 160),
            )
            for e in entries
        )
        show_table(("key", "kind", "strength", "from", "text"), rows)


def _kind(entry: Entry) -> str:
    level = entry.record.address.level
    marks = [
        entry.store.name if entry.store.is_pool else level if level != "repo" else "",
        "private" if entry.store.is_private and level != "global" else "",
        entry.state if entry.state != "live" else "",
    ]
    return ", ".join(filter(None, [entry.record.kind, *marks]))


def _origin(entry: Entry) -> str:
    return entry.record.text("mem.origin") or entry.record.written_by.name


def _health(described: dict[str, Any]) -> str:
    confidence = f" ({described['confidence']:.0%} sure)" if "confidence" in described else ""
    return f"{described['strength']:.2f}{confidence}{', stale' * described['stale']}"
