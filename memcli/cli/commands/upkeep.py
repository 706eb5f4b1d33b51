from typing import Annotated

import typer

from memcli.cli import options
from memcli.cli.output import counted, say, show, show_json, show_table


def maintain(
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Judge as on this date.")] = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Archive what has expired or faded.

    Example: `mem maintain --dry-run`
    """
    from memcli.record.times import moment
    from memcli.upkeep import maintaining

    findings = maintaining.maintain(
        options.open_catalog(), as_of=moment(as_of) if as_of else None, dry_run=dry_run
    )
    archived, review = ([one for one in findings if one.action == action] for action in ("archive", "review"))
    if as_json:
        show_json(
            {
                name: [
                    {
                        "record": one.entry.record.to_json(),
                        "reason": one.reason,
                        "strength": round(one.strength, 4),
                    }
                    for one in found
                ]
                for name, found in (("archived", archived), ("review", review))
            }
        )
        return
    show_table(
        ("key", "action", "why"),
        (
            (one.entry.record.key, one.action, f"{one.reason}, strength {one.strength:.2f}")
            for one in findings
        ),
    )
    say(f"{'Would archive' if dry_run else 'Archived'} {counted(len(archived), 'memory')}.")
    if review:
        say(
            f"{len(review):,} more stand in agent files, where reads are not counted: `mem use` or `mem archive` them."
        )


def pin(
    reference: options.Reference,
    off: Annotated[bool, typer.Option("--off", help="Unpin it.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Keep a memory from being archived, and put it first in briefings and agent files.

    Example: `mem pin tests-need-postgres`
    """
    from memcli.store import curating

    record = curating.pin(options.open_catalog(), reference, pinned=not off)
    show_json({"record": record.to_json()}) if as_json else say(
        f"{'Unpinned' if off else 'Pinned'} {record.key}."
    )


def use(reference: options.Reference, as_json: options.AsJson = False) -> None:
    """Say that a memory helped, which strengthens it.

    Example: `mem use tests-need-postgres`
    """
    from memcli.store import curating

    described = curating.use(options.open_catalog(), reference)
    show_json(described) if as_json else say(f"Noted. Its strength is {described['strength']:.2f}.")


def confirm(reference: options.Reference, cite: options.Cite = None, as_json: options.AsJson = False) -> None:
    """Say that a stale memory still holds for the code as it is now.

    Example: `mem confirm retry-limit --cite src/retry.py:10-24`
    """
    from memcli.store import curating

    catalog = options.open_catalog()
    record = curating.confirm(catalog, reference, [options.cited(catalog, typed) for typed in cite or []])
    places = ", ".join(one["at"] for one in record.attributes["mem.cites"])
    show_json({"record": record.to_json()}) if as_json else say(f"Confirmed {record.key} against {places}.")


def brief(
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Changes since then, not since your last briefing.")
    ] = None,
    path: Annotated[
        str | None, typer.Option(metavar="PATH", help="What you will work on. Default: this folder.")
    ] = None,
    budget: options.Budget = None,
    as_json: options.AsJson = False,
) -> None:
    """What to know before starting: pins, this path, and what others changed.

    Example: `mem brief --since 3d --budget 800`
    """
    from memcli.record.times import moment
    from memcli.store import briefing

    catalog = options.open_catalog()
    result = briefing.brief(
        catalog,
        path=path and options.repo_path(catalog, path),
        since=moment(since) if since else None,
        budget=briefing.DEFAULT_BUDGET if budget is None else budget,
    )
    if as_json:
        show_json({"sections": result.sections, "left_out": result.left_out})
    elif result.text:
        show(result.text.strip())
    else:
        say("Nothing is pinned, and nothing has changed.")


def status(as_json: options.AsJson = False) -> None:
    """Counts, health, drift and the log, at a glance.

    Example: `mem status`
    """
    from memcli.checks.status import status

    found = status(options.open_catalog())
    if as_json:
        show_json(found)
        return

    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"

    def named(items: list[str], step: str) -> str:
        return (
            f"{len(items):,}: {', '.join(items[:3])}{', …' * (len(items) > 3)} ({step})" if items else "none"
        )

    rows = {
        "Live": f"{found['live']:,} ({tally(found['kinds'])}); {found['pinned']:,} pinned",
        "Stores": tally(found["stores"]),
        "Strength": tally(found["strength"]),
        "Retired": tally(found["retired"]),
        "Stale": named(found["stale"], "mem confirm"),
        "Conflicting": named(
            [" / ".join(keys) for keys in found["conflicting"]], "mem dedup; under one key, write it again"
        ),
        "Duplicates": named([" / ".join(keys) for keys in found["duplicates"]], "mem dedup"),
        "Proposals": f"{found['proposals']:,} (mem review)" if found["proposals"] else "none",
        "Broken": f"{found['broken']:,} (mem check)" if found["broken"] else "none",
        "Drift": named(found["drift"], "mem sync"),
        "Log": f"{counted(found['log']['events'], 'event')}, {found['log']['verdict']}",
    }
    show_table(("", "what"), rows.items())
