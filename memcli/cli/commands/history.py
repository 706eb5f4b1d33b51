from memcli.cli import options
from memcli.cli.output import actor_name, show_json, show_table, shown_time
from memcli.report import excerpt, symptom_lines
from memcli.store import versions

# These change what is said about a text, or log an edit that was made without mem. The text is not their writer's.
_NOT_WRITING = {"pin": "pinned", "unpin": "unpinned", "confirm": "confirmed", "hand-edit": "hand edit logged"}


def history_command(reference: options.Reference, as_json: options.AsJson = False) -> None:
    """Show a memory's versions, and what replaced what.

    Example: `mem history node-version`
    """

    steps = versions.steps(options.open_workspace(), reference)
    if as_json:
        show_json([step.to_json() for step in steps])
        return
    rows = []
    for step in steps:
        record, event = step.record, step.event
        replaced = ", ".join(old[:8] for old in record.retires) if record and step.what == "written" else ""
        text = excerpt(record.body, 160) if record else "(this text was never committed)"
        text = " · ".join([text, *symptom_lines(record.symptoms if record else [])])
        what = _NOT_WRITING.get(event.operation, step.what) if event and step.what == "edited" else step.what
        rows.append(
            (
                shown_time(event.time) if event else "by hand",
                f"{step.id[:8]} v{record.version or 1 if record else '?'}",
                f"replaces {replaced}" if replaced else what,
                actor_name(event.actor) if event else "",
                f"[{step.state}] {text}" if step.state else text,
            )
        )
    show_table(("time (UTC)", "record", "step", "by", "text"), rows)
