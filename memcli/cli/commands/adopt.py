from pathlib import Path

from memcli.agents import adopt
from memcli.cli import options
from memcli.cli.diffs import confirm
from memcli.cli.output import TerminalReporter, counted, finish, problems_json, say, show_json
from memcli.cli.unseen_rules import offer_mends
from memcli.disk.locations import left_out_root
from memcli.search.meaning.model_in_use import is_pull_due, pull_if_missing
from memcli.search.meaning.models import models_folder
from memcli.sync.lesson_transfer import summary

_MOST_FINDINGS, _MOST_MISTAKES = 8, 3


def adopt_command(
    yes: options.Yes = False, no_model: options.NoModel = False, as_json: options.AsJson = False
) -> None:
    """Set up this repo, or your clone of it: the store, the git hook and your agents.

    Example: `mem adopt`
    """
    here = Path.cwd().resolve()
    if root := left_out_root(here):
        say(f"The sparse checkout leaves out the team's store in {root}.")
        confirm("Add it, in .git/info/sparse-checkout?", yes=yes)
        adopt.check_out_store(root)
    adoption = adopt.plan(here)
    steps, files = _steps(adoption), adopt.changed_files(adoption, TerminalReporter())
    if not no_model and is_pull_due():
        steps.append("fetch a model for search, through Hugging Face's cache")
        files.append(models_folder())
    say(f"In {adoption.root}:\n" + "".join(f"  {step}\n" for step in steps).rstrip())
    names = (
        file.relative_to(adoption.root) if file.is_relative_to(adoption.root) else file for file in files
    )
    say("Outside .mem/, this changes:" + "".join(f"\n  {name}" for name in names))
    confirm("Go ahead?", yes=yes)
    adopt.apply(adoption, TerminalReporter())
    if not no_model and (model := pull_if_missing(TerminalReporter())):
        say(f"Search finds by meaning with {model.name}.")
    if adoption.lesson_count:
        say(
            f"`mem search` and your agents now find {counted(adoption.lesson_count, 'lesson')} in those files."
        )
    unseen = offer_mends(adoption.root, may_ask=not (yes or as_json or adoption.store == "adopted"))
    findings = sorted(adoption.findings, key=lambda finding: finding.notice)
    if as_json:
        show_json(
            {
                "path": str(adoption.root),
                "store": adoption.store,
                "steps": steps,
                "files": [str(file) for file in files],
                "lessons": adoption.lesson_count,
                "mistakes": [one.to_json() for one in adoption.mistakes],
                "unseen": [one.to_json() for one in unseen],
                "problems": problems_json(findings),
            }
        )
    say(
        "Done."
        if adoption.store == "adopted"
        else "Done. Commit the changes; each teammate then runs `mem adopt`."
    )
    if len(findings) > _MOST_FINDINGS:
        say(f"{len(findings) - _MOST_FINDINGS:,} more findings than these are listed by `mem check`.")
    try:
        finish(findings[:_MOST_FINDINGS])
    finally:
        _say_the_costliest(adoption)


def _say_the_costliest(adoption: adopt.Adoption) -> None:
    if adoption.mistakes:
        mistakes = counted(len(adoption.mistakes), "mistake")
        say(f"Your agents repeat {mistakes}. `mem review` or `mem serve` makes lessons of them:")
    for one in adoption.mistakes[:_MOST_MISTAKES]:
        say(f"  {one.conversations:,} conversations: {one.symptoms[0]}")
        say(f"    it passed {one.cure}" if one.cure else "    no cure yet")


def _steps(adoption: adopt.Adoption) -> list[str]:
    def some(paths: list[str]) -> str:
        paths = sorted(paths, key=lambda path: (path.count("/"), path))
        return ", ".join(paths[:3]) + f" and {len(paths) - 3:,} more" * (len(paths) > 3)

    skipped = [*adoption.generated, *adoption.samples]
    steps = {
        "create .mem/, the team's memory": adoption.store == "new",
        "take up the memories in .mem/": adoption.store == "older",
        f"read {some(adoption.files)} in place": adoption.files,
        f"recall the lessons in {summary(adoption.lessons)}, which stay where they are": adoption.lessons,
        f"leave alone {counted(len(skipped), 'generated or sample file')}: {some(skipped)}": skipped,
        f"have `mem sync` list new lessons in the agent files, on {adoption.branch}": adoption.gets_blocks,
        f"ignore .mem/ in {some(list(adoption.ignores))}": adoption.ignores,
        "check each commit with a git hook, and merge lists of lessons by entry": adoption.hook,
        f"connect {', '.join(client.name for client in adoption.clients)}": adoption.clients,
        "look for repeated mistakes in past conversations, for you to review": adoption.has_history,
    }
    return [step for step, is_due in steps.items() if is_due]
