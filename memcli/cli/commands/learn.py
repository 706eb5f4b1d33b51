import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from memcli.cli import options
from memcli.cli.output import counted, say, show, show_json, show_table
from memcli.errors import BadInput, NotFound
from memcli.operations.write import accept_proposal
from memcli.record.encoding import text_of
from memcli.store.agent_permissions import require_may_share
from memcli.store.workspace import Workspace
from memcli.upkeep import learn, proposals
from memcli.upkeep.proposals import Proposal


def learn_command(
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="A text, or - for standard input.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="A text, a log or a Claude Code transcript.")
    ] = None,
    commits: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Read Lesson: and Decision: trailers.")
    ] = None,
    log: Annotated[bool, typer.Option("--log", help="The input is a failed job's log.")] = False,
    no_llm: options.NoLlm = False,
    yes: options.Yes = False,
    shared: options.Shared = False,
    as_json: options.AsJson = False,
) -> None:
    """Propose memories from a text, a log, a transcript or commits.

    Example: `mem learn --commits main..HEAD`
    """

    if [text, file, commits].count(None) != 2:
        raise BadInput("give one thing to learn from: a text, - for standard input, --file or --commits")
    if text and len(text.split()) == 1 and text != "-":
        file = Path(text)  # one word is no statement
    workspace = options.open_workspace()
    if commits is not None:
        found = learn.from_commits(workspace, commits)
    else:
        if text == "-":
            text = text_of(sys.stdin.buffer.read())
        content = learn.read(file) if file else (text or "").encode(errors="replace").decode()
        found = learn.from_text(
            workspace, content, file.name if file else "text", is_log=log, use_llm=not no_llm
        )
        found = learn.as_from_file(workspace, found, file) if file else found
    found = _for_the_team(workspace, found) if shared else found
    if not yes:
        proposals.add(workspace, found)
        waiting = {one.id for one in proposals.waiting(workspace)}
        found = [one for one in found if one.id in waiting]
    _decide(workspace, found, "accept" if yes else None, as_json)
    if not found:
        say("Found nothing new that is worth keeping.")


def review_command(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these proposals.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Store them without asking.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Drop them.")] = False,
    shared: options.Shared = False,
    as_json: options.AsJson = False,
) -> None:
    """Accept or reject the proposed memories that are waiting.

    Example: `mem review 3fa2c1d9 --yes`
    """

    if yes and reject:
        raise BadInput("give --yes or --reject, not both")
    workspace = options.open_workspace()
    waiting = {one.id: one for one in proposals.waiting(workspace)}
    if unknown := [id_ for id_ in ids or [] if id_ not in waiting]:
        raise NotFound(f"no proposal has the id {unknown[0]!r}", "`mem review` lists them.")
    chosen = [one for one in waiting.values() if not ids or one.id in ids]
    chosen = _for_the_team(workspace, chosen) if shared else chosen
    _decide(workspace, chosen, "accept" if yes else "reject" if reject else None, as_json)
    if not chosen:
        say("No proposal is waiting.")


def _for_the_team(workspace: Workspace, found: list[Proposal]) -> list[Proposal]:
    require_may_share(workspace.agent)
    return [replace(one, private=False) for one in found]


def _decide(workspace: Workspace, found: list[Proposal], verdict: str | None, as_json: bool) -> None:
    asks = verdict is None and not as_json and sys.stdin.isatty()
    results = []
    for one in found:
        choice = _ask(one) if asks else verdict
        if choice == "share":
            [one], choice = _for_the_team(workspace, [one]), "accept"
        result: dict[str, Any] = {
            "id": one.id,
            "kind": one.kind,
            "body": one.text,
            "origin": one.origin,
            "private": one.private,
            "outcome": "waiting",
        }
        if choice == "accept":
            result |= accept_proposal(workspace, one).to_json()
        elif choice == "reject":
            proposals.settle(workspace, one)
            result["outcome"] = "rejected"
        results.append(result)
    if as_json:
        show_json(results)
    elif not asks:
        rows = ([result[name] for name in ("id", "outcome", "kind", "body")] for result in results)
        show_table(("id", "outcome", "kind", "text"), rows)
    if not asks and (own := sum(one["private"] and one["outcome"] != "rejected" for one in results)):
        say(f"{own:,} for you alone, since the source is personal; --shared stores for the team.")
    if left := sum(result["outcome"] == "waiting" for result in results):
        say(f"{counted(left, 'proposal')} waiting for `mem review`.")


def _ask(proposal: Proposal) -> str | None:
    show(f"{proposal.kind}, from {proposal.origin}: {proposal.text}")
    choices = "yes (for you alone), share (with the team)" if proposal.private else "yes"
    answer = typer.prompt(f"Store it? {choices}, no or later", default="later", err=True)
    return {"y": "accept", "n": "reject", "s": "share" if proposal.private else None}.get(
        answer.strip().lower()[:1]
    )
