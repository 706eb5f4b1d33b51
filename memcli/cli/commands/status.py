from memcli.checks.status import status
from memcli.cli import options
from memcli.cli.output import counted, show_fields, show_json

_VERDICTS = {
    "verified": "verified",
    "notices": "not all confirmed (mem audit verify)",
    "failed": "FAILED (mem audit verify)",
}


def status_command(as_json: options.AsJson = False) -> None:
    """Counts, health, drift and the log, at a glance.

    Example: `mem status`
    """

    found = status(options.open_workspace())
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
        "Strength": tally(found["strength"]).replace("_", " "),
        "Retired": tally(found["retired"]),
        "Lost": f"{', '.join(found['lost'])} (never committed; mem restore KEY)" if found["lost"] else "none",
        "Stale": named(found["stale"], "mem confirm"),
        "Conflicts": named(
            [" / ".join(keys) for keys in found["conflicts"]], "mem dedup, or write the key again"
        ),
        "Duplicates": named([" / ".join(keys) for keys in found["duplicates"]], "mem dedup"),
        "Proposals": f"{found['proposals']:,} (mem review)" if found["proposals"] else "none",
        "Broken": f"{found['broken']:,} (mem check)" if found["broken"] else "none",
        "Unmerged": named(found["unmerged"], "mem resolve"),
        "Drift": named(found["drift"], "mem sync"),
        "Log": f"{counted(found['log']['events'], 'event')}, {_VERDICTS[found['log']['verdict']]}",
    }
    show_fields(rows)
