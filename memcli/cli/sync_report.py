"""What a sync did or would do."""

from collections.abc import Sequence
from typing import Any

from memcli.cli.diffs import difference, file_difference, show_difference
from memcli.cli.output import problems_json, say, show_json, show_table
from memcli.errors import Problem, notice
from memcli.formats.model import home_of
from memcli.operations.parted_copies import Parted
from memcli.report import symptom_lines
from memcli.sync.sync_plan import Plan


def report(
    plan: Plan,
    *,
    as_json: bool,
    done: bool,
    with_diff: bool = False,
    extra: Any = None,
    parted: Sequence[Parted] = (),
) -> list[Problem]:
    """Show what a sync did or would do, and give the problems."""
    taken, files, conflicts = plan.taken, plan.files, plan.conflicts
    problems = [*plan.advice, *plan.problems, *(conflict.problem for conflict in conflicts)]
    problems += [one.problem for one in parted]
    # A bullet does not show its symptom, so whoever deleted or rewrote it may not know of one.
    problems += [
        notice(record.key, f"its symptom {symptom!r} is archived with it; `mem restore` brings both back")
        for what, record in taken
        if what == "archived"
        for symptom in record.symptoms
    ]
    if plan.waits_for:
        problems.append(
            notice(
                "",
                f"agent files are synced on {plan.waits_for} only, so that branches never conflict in them; "
                "sync.branch in .mem/config.toml names that branch",
            )
        )
    if as_json:
        records = [{"change": what, "key": record.key, "id": record.id} for what, record in taken]
        show_json(
            {
                "records": records,
                "files": [change.path for change in files],
                "problems": problems_json(problems),
                **(extra or {}),
            }
        )
        return problems
    rows = [
        (record.key, f"{what} in {record.text('mem.thread') if home_of(record) else 'the store'}")
        for what, record in taken
    ]
    rows += [
        (at.path, "created" if at.before is None else "deleted" if at.after is None else "updated")
        for at in files
    ]
    show_table(("where", "what" if done else "would be"), rows)
    for change in files if with_diff else []:
        show_difference(file_difference(change.path, change.before, change.after))
    for path, key, stored, in_file in conflicts:
        texts = [_as_compared(side) for side in (stored, in_file)]
        show_difference(
            difference(texts[0], texts[1], (f"{key} in the store", f"{key} in {path}")), as_message=True
        )
        for line in symptom_lines(next((side.symptoms for side in (stored, in_file) if side), [])):
            say(line)
    if not rows and all(problem.notice for problem in problems):
        say("Nothing was synced." if plan.waits_for or parted else "Everything is in step.")
    return problems


def _as_compared(record: Any) -> str:
    if record is None:
        return "(archived, superseded or deleted)"
    stated = ("mem.title", "mem.description", "mem.paths", "mem.load", "mem.links")
    return "".join(
        f"{name}: {record.attributes[name]}\n" for name in stated if name in record.attributes
    ) + str(record.body)
