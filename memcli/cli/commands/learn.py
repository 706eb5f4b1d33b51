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
    history: Annotated[
        bool, typer.Option("--history", help="Find repeated mistakes in this repo's past conversations.")
    ] = False,
    log: Annotated[bool, typer.Option("--log", help="The input is a failed job's log.")] = False,
    no_llm: options.NoLlm = False,
    yes: options.Yes = False,
    shared: options.Shared = False,
    as_json: options.AsJson = False,
) -> None:
    """Propose memories from a text, a log, a transcript, commits or past conversations.

    Example: `mem learn --history`
    """

    if [text, file, commits, history or None].count(None) != 3:
        raise BadInput(
            "give one thing to learn from: a text, - for standard input, --file, --commits or --history"
        )
    if history:
        _from_history(yes, shared, as_json)
        return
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


def _from_history(yes: bool, shared: bool, as_json: bool) -> None:
    from memcli.agents import history

    workspace = options.open_workspace()
    read = history.learn(workspace)
    found = history.waiting(workspace)
    say(f"{counted(len(found), 'repeated mistake')} with no lesson in {counted(read, 'past conversation')}.")
    if shared:
        found = _for_the_team(workspace, found)
    elif yes:  # nobody has read them, so they stay out of git
        found = [replace(one, private=bool(one.text)) for one in found]
    _decide(workspace, found, "accept" if yes else None, as_json)


def review_command(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these proposals.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Store them without asking.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Drop them.")] = False,
    cure: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Store one proposal with this text in place of its own."),
    ] = None,
    shared: options.Shared = False,
    as_json: options.AsJson = False,
) -> None:
    """Accept or reject the proposed memories that are waiting, the costliest first.

    Example: `mem review 3fa2c1d9 --yes`
    """

    if yes and reject:
        raise BadInput("give --yes or --reject, not both")
    if cure is not None and (reject or len(ids or []) != 1 or not cure.strip()):
        raise BadInput("--cure takes a text, and stores it for the one proposal whose id is given")
    workspace = options.open_workspace()
    waiting = {one.id: one for one in proposals.waiting(workspace)}
    if unknown := [id_ for id_ in ids or [] if id_ not in waiting]:
        raise NotFound(f"no proposal has the id {unknown[0]!r}", "`mem review` lists them.")
    chosen = [one for one in waiting.values() if not ids or one.id in ids]
    chosen = _for_the_team(workspace, chosen) if shared else chosen
    chosen = [one.with_cure(cure) for one in chosen] if cure else chosen
    if ids and yes:
        for one in chosen:
            proposals.require_a_cure(one)
    _decide(workspace, chosen, "accept" if yes or cure else "reject" if reject else None, as_json)
    if not chosen:
        say("No proposal is waiting.")


def _for_the_team(workspace: Workspace, found: list[Proposal]) -> list[Proposal]:
    require_may_share(workspace.agent)
    return [replace(one, private=False) for one in found]


def _decide(workspace: Workspace, found: list[Proposal], verdict: str | None, as_json: bool) -> None:
    asks = verdict is None and not as_json and sys.stdin.isatty()
    results = []
    for one in found:
        one, choice = _ask(workspace, one) if asks else (one, verdict)
        result = one.to_json() | {"outcome": "waiting"}
        if choice == "accept" and one.text:
            result |= accept_proposal(workspace, one).to_json()
        elif choice == "reject":
            proposals.settle(workspace, one)
            result["outcome"] = "rejected"
        results.append(result)
    if as_json:
        show_json(results)
    elif not asks:
        _list(found, results)
    if not asks and (own := sum(bool(one["private"]) and one["outcome"] != "rejected" for one in results)):
        say(f"{own:,} for you alone, since the source is personal; --shared stores for the team.")
    if left := [result for result in results if result["outcome"] == "waiting"]:
        say(f"{counted(len(left), 'proposal')} waiting for `mem review`.")
    if uncured := [result["body"] for result in left].count(""):
        say(f"{uncured:,} with no cure: give it with `mem review ID --cure TEXT`, or an agent will be asked.")


def _list(found: list[Proposal], results: list[dict[str, Any]]) -> None:
    rows = (
        [result["id"], result["outcome"], result["kind"], one.summary]
        for one, result in zip(found, results, strict=True)
    )
    show_table(("id", "outcome", "kind", "text"), rows)


def _ask(workspace: Workspace, proposal: Proposal) -> tuple[Proposal, str | None]:
    show(f"{proposal.kind}, from {proposal.origin}: {proposal.summary}")
    yes = "yes (for you alone), share (with the team), " if proposal.private else "yes, "
    choices = f"{yes if proposal.text else ''}{'cure (in your words), ' if proposal.symptoms else ''}"
    answer = typer.prompt(f"Store it? {choices}no or later", default="later", err=True).strip().lower()[:1]
    if answer == "c" and proposal.symptoms:
        cure = typer.prompt("The cause and its cure", default="", show_default=False, err=True).strip()
        return (proposal.with_cure(cure), "accept") if cure else (proposal, None)
    if answer == "s" and proposal.private:
        return _for_the_team(workspace, [proposal])[0], "accept"
    return proposal, {"y": "accept", "n": "reject"}.get(answer)
