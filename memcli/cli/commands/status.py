from memcli.checks.status import status
from memcli.cli import options
from memcli.cli.output import counted, show_fields, show_json
from memcli.report import excerpt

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

    recalled = [
        f"{one['key']}, {counted(one['count'], 'time')}, for: {excerpt(one['about'][0], 60)}"
        for one in found["recalls"]["lessons"]
    ]
    unexplained = [
        f"{excerpt(one['symptom'], 100)} ({counted(one['count'], 'time')})"
        for one in found["recalls"]["failures"]
    ]
    rows = {
        "Live": f"{found['live']:,} ({tally(found['kinds'])}); {found['pinned']:,} pinned",
        "Stores": tally(found["stores"]),
        "Strength": tally(found["strength"]).replace("_", " "),
        "Retired": tally(found["retired"]),
        "Lost": f"{', '.join(found['lost'])} (never committed; mem restore KEY)" if found["lost"] else "none",
        "Stale": named(found["stale"], "mem check"),
        "Conflicts": named(
            [" / ".join(keys) for keys in found["conflicts"]], "mem dedup, or write the key again"
        ),
        "Duplicates": named([" / ".join(keys) for keys in found["duplicates"]], "mem dedup"),
        "Proposals": f"{found['proposals']:,} (mem review)" if found["proposals"] else "none",
        "Broken": f"{found['broken']:,} (mem check)" if found["broken"] else "none",
        "Unmerged": named(found["unmerged"], "mem resolve"),
        "Drift": named(found["drift"], "mem sync"),
        "Parted": named(
            [
                f"{one['behind']['path']}:{one['behind']['line']} from {one['edited']['path']}"
                for one in found["parted"]
            ],
            "mem sync",
        ),
        "Recalled": "; ".join(recalled[:3]) + f"; and {len(recalled) - 3:,} more" * (len(recalled) > 3)
        or "none yet",
        "No lesson": "; ".join(unexplained) + " (mem write --symptom)" if unexplained else "none",
        "Log": f"{counted(found['log']['events'], 'event')}, {_VERDICTS[found['log']['verdict']]}",
    }
    show_fields(rows)
