"""`mem doctor`: whether each part of the set-up works, and how to mend it."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from memcli.agents.clients import Client, every
from memcli.agents.hooks import conversation
from memcli.agents.setup import entries, git_exclude, setup_plan
from memcli.agents.setup.setup_plan import open_config
from memcli.checks.check import find_problems
from memcli.checks.git_hook import block, proof
from memcli.disk import clone_folder, git
from memcli.disk.locations import find_root
from memcli.errors import BadInput, MemError
from memcli.report import Reporter
from memcli.search.meaning import models


class Finding(NamedTuple):
    part: str
    state: Literal["ok", "notice", "error"]
    message: str
    mend: str = ""


def examine(start: Path) -> list[Finding]:
    root = find_root(start.resolve())
    if root is None:
        return [Finding("store", "error", "there is no memory store here", "Run `mem adopt`.")]
    findings = [_store(root), _model()]
    if not shutil.which("git"):
        findings.append(Finding("git", "error", "git is not on the PATH", "Install git."))
    elif git.work_tree(root):
        findings.append(_git_hook(root))
    for client in every():
        if client.is_installed():
            findings += [] if client.starts_in_project else _server(root, client)
            if client.hooks_file_name:
                findings += _repo_hooks(root, client) if client.own_hooks_file else _user_wiring(root, client)
        findings += _team_hooks(root, client)
    return findings


def _store(root: Path) -> Finding:
    try:
        found = find_problems(root, Reporter(), staged=False)
    except MemError as error:
        return Finding("store", "error", error.message, error.hint)
    if problems := [problem for problem in found if not problem.notice]:
        return Finding("store", "error", str(problems[0]), "`mem check` lists every problem.")
    if unsynced := [problem for problem in found if problem.code == "out-of-step"]:
        return Finding("store", "notice", str(unsynced[0]), "`mem check` lists every problem.")
    return Finding("store", "ok", "the records and agent files pass `mem check`")


def _git_hook(root: Path) -> Finding:
    try:
        obstacle = proof.obstacle(root)
    except MemError as error:
        return Finding("git hook", "error", error.message, error.hint)
    if obstacle is None:
        return Finding("git hook", "ok", "a trial run reached `mem check --staged`")
    was_installed = git.ask(root, "config", "--local", block.PROGRAM_SETTING)
    mend = "Run `mem hook install`, and your hook manager's install if you have one."
    return Finding("git hook", "error" if was_installed else "notice", obstacle, mend)


def _model() -> Finding:
    name = models.wanted_name()
    try:
        if name == models.OFF or (name and models.installed(name)):
            return Finding("model", "ok", "turned off" if name == models.OFF else str(name))
    except (MemError, OSError, ValueError):
        return Finding("model", "error", f"{name} cannot be loaded", "Run `mem model pull`.")
    return Finding("model", "notice", "search is by keywords only", "Run `mem model pull`.")


def _broken(part: str, path: Path, error: BadInput) -> Finding:
    return Finding(part, "error", str(error.at(path)), "Mend the file, then run `mem setup`.")


def _setup_again(root: Path, client: Client, *, shared: bool = False) -> str:
    """With the options in use, since a run without them turns them off."""
    chosen = setup_plan.present_choices(root, [client], shared=shared)
    options = (" --learn" if chosen.learn else "") + (" --pool-sync" if chosen.pool_sync else "")
    return f"Run `mem setup {client.name}{' --shared' * shared}{options}`."


def _runs(part: str, path: Path, program: str, again: str) -> Finding:
    if shutil.which(program):
        return Finding(part, "ok", f"in {path}")
    mend = "Put it on the PATH, as `pipx install` does." if program == entries.PROGRAM else again
    return Finding(part, "error", f"{path} runs {program}, which is not found", mend)


def _server(root: Path, client: Client) -> Iterator[Finding]:
    places: dict[str | Path, tuple[str, ...]] = {client.user_file: client.user_keys(root)}
    if client.project_file:
        places[client.project_file] = (client.group, "mem")
    again, is_set_up = _setup_again(root, client), False
    for place, keys in places.items():
        try:
            entry = open_config(root, place).server(keys)
        except BadInput as error:
            yield _broken(client.name, root / place, error)
            continue
        if entry is None:
            continue
        is_set_up, arguments = True, entry["args"]
        if "--repo" in arguments and not any(
            one and one in arguments for one in (str(root), client.workspace)
        ):
            yield Finding(client.name, "error", f"{root / place} serves another folder", again)
        else:
            yield _runs(client.name, root / place, str(entry.get("command")), again)
    if not is_set_up:
        yield Finding(client.name, "notice", "installed, but not connected to this repo", again)


def _user_wiring(root: Path, client: Client) -> Iterator[Finding]:
    """It is right if setting it up again would change nothing."""
    part, again = client.name + " hooks" * (not client.starts_in_project), f"Run `mem setup {client.name}`."
    plan = setup_plan.plan(root, [client], setup_plan.Choices())
    for problem in plan.problems:
        if not problem.notice:
            yield Finding(part, "error", str(problem), "Mend the file, then run `mem setup`.")
    if not clone_folder.mark(root, client.name).exists():
        state = (
            "connected only by the team's files"
            if _has_team_hooks(root, client)
            else "not connected to this repo"
        )
        yield Finding(part, "notice", f"installed, but {state}", again)
        return
    if behind := [edit.path for edit in plan.edits if edit.path in (client.hooks_file, client.user_file)]:
        yield Finding(part, "error", f"{behind[0]} lacks mem's entries, or runs another mem", again)
        return
    yield Finding(part, "ok", f"in {client.hooks_file}")
    conversations = clone_folder.for_agents(root) / conversation.FOLDER
    for message, mend in client.advice(root, has_run=any(conversations.glob(f"{client.name}-*"))):
        yield Finding(part, "notice", message, mend)


def _repo_hooks(root: Path, client: Client) -> Iterator[Finding]:
    part, again, events = f"{client.name} hooks", _setup_again(root, client), set[str]()
    places: list[str | Path] = [client.hooks_file, client.team_hooks_file, client.own_hooks_file]
    for place in places:
        try:
            config = open_config(root, place)
            commands = config.hooks()
        except BadInput as error:
            yield _broken(part, root / place, error)
            continue
        if config.is_on(client.hooks_switch):
            yield Finding(part, "notice", f"{config.path} turns hooks off", f"Remove {client.hooks_switch}.")
        if place == client.team_hooks_file:
            continue
        events |= set(commands)
        for program in sorted(set(map(entries.hook_program, commands.values()))):
            yield _runs(part, config.path, program, again)
    if missing := [event for event in entries.hooks(client) if event not in events]:
        where = " when it starts in a subfolder" if _has_team_hooks(root, client) else ""
        yield Finding(part, "notice", f"there is no {' or '.join(missing)} hook{where}", again)


def _has_team_hooks(root: Path, client: Client) -> bool:
    """It has if taking them out would change something."""
    return bool(setup_plan.plan(root, [], setup_plan.Choices(shared=True, remove=True), [client]).edits)


def _team_hooks(root: Path, client: Client) -> Iterator[Finding]:
    """Also of a client that is not installed, since it may run in the cloud."""
    part, path = f"{client.name} team hooks", root / client.team_hooks_file
    removal = setup_plan.plan(root, [], setup_plan.Choices(shared=True, remove=True), [client])
    for problem in removal.problems:
        if not problem.notice:
            yield Finding(part, "error", str(problem), "Mend the file, then run `mem setup --shared`.")
    if not removal.edits:
        return
    again = _setup_again(root, client, shared=True)
    if setup_plan.plan(root, [], setup_plan.present_choices(root, [client], shared=True), [client]).edits:
        yield Finding(part, "notice", f"{path} is not as this mem writes it", again)
    elif git.work_tree(root) and not git_exclude.is_tracked(root, path):
        yield Finding(part, "notice", f"{path} is not in git, so no other clone has it", "Commit it.")
    if client.is_installed():
        yield _runs(part, path, entries.PROGRAM, again)
    else:
        yield Finding(part, "ok", f"in {path}")
