from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import actor_name, counted, finish, say, show_json, show_table, shown_time
from memcli.operations import audit
from memcli.record.times import end_of, moment
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace

app = typer.Typer(help="Read and verify the log of every change.", no_args_is_help=True)
Private = Annotated[bool, typer.Option("--private", help="The log of your own store instead.")]
Against = Annotated[
    str | None, typer.Option(metavar="REF", help="Also require every event that this commit's history has.")
]


def _opened(private: bool) -> tuple[Workspace, MemoryStore]:
    workspace = options.open_workspace()
    return workspace, workspace.user if private else workspace.repo


@app.command()
def log(
    actor: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's or agent's.")] = None,
    operation: Annotated[
        str | None, typer.Option(metavar="NAME", help="write, import, sync, archive, read, ...")
    ] = None,
    record: Annotated[
        str | None, typer.Option(metavar="KEY|ID", help="Only events that touched this memory.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="From a date, or an age such as 7d.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to a date, or an age.")] = None,
    reads: Annotated[bool, typer.Option("--reads", help="This checkout's reads and searches too.")] = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=0, help="Only the latest ones.")] = None,
    private: Private = False,
    as_json: options.AsJson = False,
) -> None:
    """List events, latest first.

    Example: `mem audit log --actor claude-code --since 7d`
    """

    workspace, store = _opened(private)
    wanted = audit.LogFilter(
        actor, operation, record, moment(since) if since else None, end_of(until) if until else None, reads
    )
    events = audit.log(workspace, store, wanted)[:limit]
    if as_json:
        show_json(events)
        return
    ids = {touch["id"] for event in events for touch in event["records"][:3]}
    keys = {entry.record.id: entry.record.key for entry in workspace.having("id", ids)}
    rows = []
    for event in events:
        names = [keys.get(touch["id"], touch["id"]) for touch in event["records"][:3]]
        more = f" and {len(event['records']) - 3:,} more" * (len(event["records"]) > 3)
        names += sorted({path.partition("/")[0] for path in event.get("files", ())})
        who = actor_name(event["actor"])
        rows.append(
            (
                shown_time(event["time"]),
                (event["hash"] or "local")[:8],
                event["operation"],
                who,
                ", ".join(names) + more,
            )
        )
    show_table(("time (UTC)", "event", "operation", "by", "what"), rows)
    if not rows:
        say("No events match.")


@app.command()
def verify(
    against: Against = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on notices too.")] = False,
    private: Private = False,
    as_json: options.AsJson = False,
) -> None:
    """Check the log against itself, git history and the records.

    Example: `mem audit verify --against origin/main`
    """

    verdict = audit.verify(*_opened(private), against)
    if as_json:
        show_json(verdict.to_json())
    elif verdict.word == "verified":
        say(f"Verified {counted(verdict.events, 'event')}.")
    elif verdict.word == "notices":
        say(f"No sign of tampering in {counted(verdict.events, 'event')}, but not all could be confirmed:")
    finish(verdict.findings, strict=strict)


@app.command()
def accept(
    events: Annotated[
        list[str] | None,
        typer.Argument(metavar="[EVENT]...", help="Hashes, or their starts. Default: all that fail."),
    ] = None,
    against: Against = None,
    private: Private = False,
    as_json: options.AsJson = False,
) -> None:
    """Record that a lost or broken event is known, which makes it a notice.

    Example: `mem audit accept 3fa2c1d9`
    """

    accepted, edits = audit.accept(*_opened(private), events or [], against)
    if as_json:
        show_json({"accepted": accepted, "hand_edits": edits})
    else:
        say(f"Accepted {counted(len(accepted), 'event')} and logged {counted(edits, 'hand edit')}.")


@app.command()
def prune(
    days: Annotated[int, typer.Option(help="Keep this many days of events; 90 at least.")] = 90,
    dry_run: options.DryRun = False,
    private: Private = False,
    as_json: options.AsJson = False,
) -> None:
    """Remove old events, and leave a log that verifies.

    Example: `mem audit prune --days 365`
    """

    pruned = audit.prune(*_opened(private), days, dry_run=dry_run)
    if as_json:
        show_json({"pruned": pruned})
    else:
        say(f"{'Would prune' if dry_run else 'Pruned'} {counted(pruned, 'event')}.")
