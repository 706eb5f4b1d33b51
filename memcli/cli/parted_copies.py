"""Settling parted copies in `mem sync`: as the options say, or as the user answers."""

import sys

import typer

from memcli.cli.diffs import file_difference, show_difference
from memcli.cli.output import say
from memcli.errors import BadInput, NotFound
from memcli.operations.parted_copies import Parted, carry_over, find_parted, keep_apart
from memcli.store.workspace import Workspace


def settle_named(workspace: Workspace, carried: list[str], kept: list[str], *, dry_run: bool) -> None:
    found = find_parted(workspace) if carried or kept else []
    to_carry, to_keep = _named(found, carried), _named(found, kept)
    if both := [one.place for one in to_carry if one in to_keep]:
        raise BadInput(f"{both[0]} cannot be both carried over and kept apart", "Choose one.")
    for one in to_keep:
        if dry_run:
            say(f"{one.place} would be kept apart from {one.edited.path}.")
        else:
            _keep(workspace, one)
    for one in to_carry:
        _show(one)
        if not dry_run:
            _carry(workspace, one)


def offer(workspace: Workspace, *, may_ask: bool) -> list[Parted]:
    """Gives those that remain."""
    found, asked = find_parted(workspace), set[str]()
    may_ask = may_ask and sys.stdin.isatty() and sys.stderr.isatty()
    while may_ask and (one := next((one for one in found if one.id not in asked), None)):
        asked.add(one.id)
        say(f"A rule was edited in {one.edited.path}, and its copy in {one.place} differs:")
        _show(one)
        if typer.confirm("Carry the edit over?", err=True):
            _carry(workspace, one)
        elif typer.confirm("Do they differ on purpose?", err=True):
            _keep(workspace, one)
        found = find_parted(workspace)
    return found


def _named(found: list[Parted], places: list[str]) -> list[Parted]:
    for place in places:
        if not any(place in (one.place, one.behind.path) for one in found):
            raise NotFound(f"no parted copy is at {place}", "Give the file or place that `mem sync` names.")
    return [one for one in found if one.place in places or one.behind.path in places]


def _show(one: Parted) -> None:
    show_difference(file_difference(*one.change), as_message=True)


def _carry(workspace: Workspace, one: Parted) -> None:
    carry_over(workspace, one)
    say(f"{one.place} now agrees with {one.edited.path}.")


def _keep(workspace: Workspace, one: Parted) -> None:
    keep_apart(workspace, one)
    say(f"{one.place} stays apart from {one.edited.path}. Commit .mem/ to tell the team.")
