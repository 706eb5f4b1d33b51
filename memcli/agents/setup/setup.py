"""Carrying out a plan, file by file."""

import os
from contextlib import suppress
from pathlib import Path

from memcli.agents import clients
from memcli.agents.setup import git_exclude, receipts, setup_plan
from memcli.agents.setup.setup_plan import Choices, Edit, Plan
from memcli.disk import clone_folder, git
from memcli.disk.files import write_file
from memcli.errors import BadInput, Problem


def apply(plan: Plan) -> None:
    """An edit that fails moves from the plan's edits to its problems."""
    for edit in list(plan.edits):
        try:
            _apply(plan.root, edit)
        except (OSError, BadInput) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            plan.edits.remove(edit)
            plan.problems.append(Problem(str(edit.path), f"cannot be written: {cause}"))


def files(plan: Plan) -> list[Path]:
    """Each file that `apply` changes."""
    changed = [edit.path for edit in plan.edits]
    top = git.work_tree(plan.root)
    if any(edit.hidden for edit in plan.edits) and top and (common := git.common_folder(top)):
        changed.append(common / "info/exclude")
    return [*changed, receipts.file()] if changed else []


def undo(root: Path, *, dry_run: bool) -> Plan:
    """For `mem eject`: this repo's entries go from every client, shared ones too."""
    plan = setup_plan.plan(root, clients.every(), Choices(shared=True, remove=True))
    if not dry_run:
        apply(plan)
        clone_folder.remove(root)
    return plan


def _apply(root: Path, edit: Edit) -> None:
    real = Path(os.path.realpath(edit.path))  # a link into someone's dotfiles stays a link
    if edit.before is not None and not os.access(real, os.W_OK):
        raise BadInput("it is read-only")
    if edit.hidden:
        git_exclude.set_hidden(root, edit.path, True)
    if edit.after is None:
        real.unlink()
        with suppress(OSError):
            for folder in real.parents[: edit.receipt.get("folders", 0)]:
                folder.rmdir()
    else:
        if edit.before is None:
            edit.receipt["folders"] = sum(not folder.exists() for folder in real.parents)
        write_file(real, edit.after)
    receipts.keep(edit.path, {} if edit.after is None else edit.receipt)
    if edit.hidden is False:
        git_exclude.set_hidden(root, edit.path, False)
