"""References to what the repo has lost, and memories whose cited code has changed."""

from functools import partial
from pathlib import Path

from memcli.checks import stale, stale_fix
from memcli.checks.stale import Finding, Survey
from memcli.checks.stale_fix import Fix
from memcli.errors import BadInput
from memcli.formats.lesson_files import is_lesson_file
from memcli.formats.rules import split
from memcli.operations import curate
from memcli.operations.possible import Possible
from memcli.operations.take_back import way_back
from memcli.record.model import Json
from memcli.store.decay import Health
from memcli.store.workspace import Entry, Workspace
from memcli.web.dashboard import card
from memcli.web.review.decision import Choice, Decision, Undo


def decisions(workspace: Workspace) -> list[Decision]:
    if not workspace.found_root:
        return []
    return [*_references(workspace), *(_outdated(workspace, one) for one in Health(workspace).outdated())]


def _references(workspace: Workspace) -> list[Decision]:
    try:
        found = stale.survey(workspace)
    except BadInput:  # outside git, nothing tells what was lost
        return []
    # A dismissal covers a reference wherever its file has it, so those places are one decision.
    same: dict[tuple[str, str], list[Finding]] = {}
    for one in found.findings:
        same.setdefault((one.source.owner, one.reference), []).append(one)
    return [
        Decision(
            "stale",
            (subject, [(_line(one), one.moved_to) for one in findings]),
            partial(_details, findings),
            partial(_choices, workspace, Survey(found.top, found.root, findings)),
        )
        for subject, findings in same.items()
    ]


def _line(finding: Finding) -> str:
    source = finding.source
    return source.text.body if source.entry else source.text.body.split("\n")[finding.line - 1].rstrip("\r")


def _details(findings: list[Finding], health: Health) -> Json:
    source, reasons = findings[0].source, [findings[0].message]
    if source.entry:
        return {"reasons": reasons, "memories": [card(health, source.entry)]}
    lines = [{"place": f"{source.path}:{one.line}", "text": _line(one)} for one in findings]
    return {"reasons": reasons, "lines": lines} | (
        {"text": lines[0]["text"]} if _is_one_line(findings) else {}
    )


def _is_one_line(findings: list[Finding]) -> bool:
    """Of a file that mem may change."""
    return len(findings) == 1 and not is_lesson_file(findings[0].source.path)


def _choices(workspace: Workspace, found: Survey) -> list[Choice]:
    first, rewrite = found.findings[0], partial(_rewrite, workspace, found.top)
    choices = []
    if fixes := stale_fix.plan(found):
        label = f"Change to {first.moved_to}"
        choices.append(Choice(label, f"Rewrote {first.reference}.", lambda _: rewrite(fixes[0])))
    choices.append(Choice("Still true", "Dismissed for the team.", partial(_dismiss, workspace, found)))
    if entry := first.source.entry:
        choices.append(_archiving(workspace, entry))
    elif _is_one_line(found.findings):
        place, line_as = f"{first.source.path}:{first.line}", partial(stale_fix.line_as, found.top, first)
        choices.append(
            Choice("Save the line", f"Rewrote {place}.", lambda text: rewrite(line_as(text)), takes_text=True)
        )
        if _is_a_whole_rule(first):
            choices.append(Choice("Remove the line", f"Removed {place}.", lambda _: rewrite(line_as(""))))
    return choices


def _is_a_whole_rule(finding: Finding) -> bool:
    """Half a sentence would be left of a rule that goes on."""
    rules = split(finding.source.text.body)
    is_alone = any(rule.line == finding.line - 1 and "\n" not in rule.text for rule in rules)
    return is_alone and finding.losses[0].reference.kind != "scope"


def _rewrite(workspace: Workspace, top: Path, fix: Fix) -> Undo:
    stale_fix.apply(workspace, top, [fix])
    if fix.source.entry:
        return way_back(workspace, [fix.source.entry])
    return partial(stale_fix.apply, workspace, top, [fix._replace(before=fix.after, after=fix.before)])


def _dismiss(workspace: Workspace, found: Survey, _: str) -> Undo:
    stale.dismiss(workspace, found, [found.findings[0].reference])
    return partial(stale.undismiss, workspace, found.findings)


def _archiving(workspace: Workspace, entry: Entry) -> Choice:
    def archive(_: str) -> Undo:
        curate.archive(workspace, entry.record.id)
        return way_back(workspace, [entry])

    return Choice("Archive", f"Archived {entry.record.key}.", archive)


def _outdated(workspace: Workspace, entry: Entry) -> Decision:
    def confirm(_: str) -> Undo:
        curate.confirm(workspace, entry.record.id, [])
        return way_back(workspace, [entry])

    def details(health: Health) -> Json:
        status = entry.record.text("mem.stale")
        reasons = [f"{place} has changed" for place in health.changed_code(entry)]
        return {"reasons": reasons or [f"Its status is {status}"], "memories": [card(health, entry)]}

    def choices() -> list[Choice]:
        confirming = Choice("Still true", f"Confirmed {entry.record.key}.", confirm)
        both = {"confirm": confirming, "archive": _archiving(workspace, entry)}
        return [choice for action, choice in both.items() if Possible(workspace).allows(entry, action)]

    return Decision("stale", (entry.record.id, entry.record.body), details, choices)
