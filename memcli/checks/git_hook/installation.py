"""Adding the check to a clone's commits, and taking it out again."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from memcli.checks.git_hook import block, lefthook, places, script
from memcli.disk import git
from memcli.errors import BadInput


class Plan(NamedTuple):
    places: places.Places
    edits: list[script.Edit]

    @property
    def files(self) -> list[Path]:
        """Those that it changes, beside the clone's git config."""
        return [file for edit in self.edits for file in edit.files]

    def without_shared_files(self) -> "Plan":
        edits = [edit for edit in self.edits if not (edit.files and self.places.is_shared(edit.path))]
        return Plan(self.places, edits)


def plan(root: Path, *, strict: bool | None) -> Plan:
    """If `strict` is None, it stays as it is."""
    at = places.find(root)
    folder = at.hook.parent
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"git looks for hooks in {folder}, which is not a folder", "See core.hooksPath.")
    if strict is None:
        strict = any(map(block.is_strict, at.blocks().values()))
    edits = []
    if at.husky:
        edits.append(script.adding_for_husky(at.husky, strict=strict))
    if at.lefthook:
        edits.append(lefthook.adding(at.lefthook, strict=strict))
    if at.script:
        edits.append(script.adding(at.script, at.clone, strict=strict))
    if not edits:
        raise BadInput(f"Husky's hooks in {folder.parent} lie outside the repo", "See core.hooksPath.")
    if at.manager and (misplaced := at.blocks().get(at.hook)):
        edits.append(script.Edit(at.hook, script.text_of(at.hook).replace(misplaced, "")))
    return Plan(at, edits)


def apply(planned: Plan) -> None:
    top = planned.places.top
    for edit in planned.edits:
        edit.apply()
    if planned.places.clone:
        git.ask(top, "config", "--local", block.CLONE_SETTING, planned.places.clone)
    # An editor or a git GUI often commits without the virtualenv on its PATH.
    if program := shutil.which("memcli", path=Path(sys.executable).parent) or shutil.which("memcli"):
        git.ask(top, "config", "--local", block.PROGRAM_SETTING, os.path.abspath(program))


def is_installed(root: Path) -> bool:
    return git.work_tree(root) is not None and bool(places.find(root).blocks())


def uninstall(root: Path) -> bool:
    """Put back what was there before, keeping later edits. False if the check was not installed."""
    if git.work_tree(root) is None:
        return False
    at = places.find(root)
    holders = at.blocks()
    for file in holders:
        if file == at.lefthook:
            script.write(file, lefthook.without(script.text_of(file)))
        else:
            script.remove(file, at.clone)
    for setting in (block.PROGRAM_SETTING, block.CLONE_SETTING):
        git.ask(root, "config", "--local", "--unset", setting)
    return bool(holders)
