import sys
from itertools import zip_longest
from typing import Annotated, Any

import typer

from memcli.cli import options
from memcli.cli.output import counted, say, show, show_json
from memcli.report import excerpt, symptom_lines
from memcli.upkeep import consolidate
from memcli.upkeep.consolidate import Plan


def consolidate_command(
    undo: Annotated[
        str | None, typer.Option(metavar="KEY", help="Archive this summary and restore its sources.")
    ] = None,
    no_llm: options.NoLlm = False,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
) -> None:
    """Replace each group of related memories by one summary.

    Example: `mem consolidate --yes`
    """

    workspace = options.open_workspace()
    if undo is not None:
        restored = consolidate.undo(workspace, undo)
        if as_json:
            show_json([{"record": entry.record.to_json()} for entry in restored])
        say(f"Archived the summary, and restored {counted(len(restored), 'memory')}.")
        return
    asks = not yes and not as_json and sys.stdin.isatty()
    plans, agreed = consolidate.plans(workspace, use_llm=not no_llm), []
    for plan in plans:
        if not as_json:
            _show(plan)
        if yes or (asks and typer.confirm("Write this summary and archive its sources?", err=True)):
            agreed.append(plan)
    records = consolidate.apply(workspace, agreed)
    for record in records:
        say(f"Wrote {record.key}. `mem consolidate --undo {record.key}` takes it back.")
    if as_json:  # nobody was asked, so all were written or none
        pairs = zip_longest(plans, records)
        show_json([{"record": record and record.to_json(), **_described(plan)} for plan, record in pairs])
    if not plans:
        say("Nothing has piled up.")
    elif not yes and not asks:
        say("Nothing was changed. Add --yes to write the summaries.")


def _described(plan: Plan) -> dict[str, Any]:
    return {
        "summary": plan.summary,
        "sources": plan.ids,
        "by_llm": plan.by_llm,
        "suggestions": [{"type": relation, "keys": keys} for relation, *keys in plan.pairs],
        "insights": plan.insights,
    }


def _show(plan: Plan) -> None:

    show(f"{len(plan.sources)} {'private ' * plan.sources[0].store.is_private}memories about {plan.topic}:")
    for entry in plan.sources:
        show(f"  {entry.record.key}: {excerpt(entry.record.body)}")
        for line in symptom_lines(entry.record.symptoms):
            show(f"    {line}")
    show(f"\nSummary{' by the LLM' * plan.by_llm}:\n{plan.summary}")
    for relation, one, other in plan.pairs:
        show(f"Possible {relation}: {one} and {other}")
    for insight in plan.insights:
        show(f"Insight, for `mem review`: {insight}")
