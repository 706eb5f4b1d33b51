"""`mem setup`: which entry belongs in which file. A file that cannot be used costs only itself."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from memcli.agents.client_names import CLAUDE_CODE, CODEX, GEMINI, OPENCODE
from memcli.agents.known_clients import OWN_HOOKS, SHARED_HOOKS, Client
from memcli.agents.setup import entries, git_exclude, receipts, user_wiring
from memcli.agents.setup.config_file import Config
from memcli.disk import clone_folder
from memcli.disk.files import inside, read_bytes
from memcli.errors import BadInput, Problem, notice
from memcli.record.model import Json

Value = TypeVar("Value")


class Choices(NamedTuple):
    shared: bool = False
    remove: bool = False
    learn: bool = False
    pool_sync: bool = False


class Edit(NamedTuple):
    client: str
    path: Path
    before: bytes | None
    after: bytes | None
    receipt: Json
    hidden: bool | None  # from git; None for a file outside the repo

    @property
    def verb(self) -> str:
        return "created" if self.before is None else "deleted" if self.after is None else "updated"


@dataclass
class Plan:
    root: Path
    choices: Choices
    edits: list[Edit] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def add(self, client: Client) -> None:
        if not client.starts_in_project:
            self._add_server(client)
        if client.name == CLAUDE_CODE:
            self._add_hooks(client)
        if client.hooks_file:
            self._add_user_wiring(client, client.hooks_file)

    def _add_user_wiring(self, client: Client, hooks_file: Path) -> None:
        """It stays for as long as some clone uses it."""
        is_on, mark = not self.choices.remove, clone_folder.mark(self.root, client.name)
        # A mark holds its own path, so that one which has moved with its clone is noted again.
        is_new = self._put(client, mark, os.fsencode(mark) if is_on else None, {"mark": client.name})
        wanted = is_on or user_wiring.is_used_elsewhere(client, self.root)
        needs_agents_md = client.name == GEMINI and not (self.root / "GEMINI.md").exists()

        def change(config: Config) -> None:
            if config.path == client.user_file:
                config.set_server(client.user_keys(self.root), None)  # one for each repo is no longer needed
                if is_on or not wanted:
                    config.set_server_for_all(client, wanted=wanted)
            if config.path == hooks_file and (is_on or not wanted):
                user_wiring.set_hooks(client, config, wanted=wanted)
            if client.name == GEMINI and (not wanted or (is_on and needs_agents_md)):
                config.set_default(("context", "fileName"), user_wiring.GEMINI_FILES, wanted=wanted)

        files = [client.user_file] if client.starts_in_project and client.name != OPENCODE else []
        if not client.has_own_hooks_file:
            files.append(hooks_file)
        elif is_on or not wanted:
            self._put(client, hooks_file, user_wiring.own_file(client) if wanted else None, {})
        for file in dict.fromkeys(files):
            self._edit(client, file, change, adds=is_on)
        if client.name == CODEX:
            self._add_project_server(client)
            if is_on and (is_new or any(edit.path == hooks_file for edit in self.edits)):
                self.problems.append(notice(hooks_file, user_wiring.TRUST))

    def _add_project_server(self, client: Client) -> None:
        """Only the team's. One's own would name this checkout, and be missing from its worktrees."""
        keys, project = (client.group, "mem"), str(client.project_file)
        if self.choices.shared and not self.choices.remove:
            entry = entries.server(client, self.root, shared=True)
            self._edit(client, project, lambda config: config.set_server(keys, entry), adds=True)
        elif self.choices.remove or "--repo" in (self._look(project, lambda c: c.server(keys)) or {}).get(
            "args", []
        ):
            self._edit(client, project, lambda config: config.set_server(keys, None))

    def _put(self, client: Client, path: Path, data: bytes | None, receipt: Json) -> bool:
        """A whole file of mem's own. Says whether it changes."""
        try:
            before = read_bytes(path) if os.path.exists(path) else None
            if before and not receipt and entries.PROGRAM.encode() not in before:
                raise BadInput("mem did not write this", "Rename or remove it.")
        except BadInput as error:
            self._name(path, error, counts=data is not None)
            return False
        if before != data:
            kept = receipts.load().get(os.fspath(path), {})
            self.edits.append(Edit(client.name, path, before, data, kept | receipt, None))
        return before != data

    def _add_server(self, client: Client) -> None:
        project, keys = client.project_file, (client.group, "mem")
        own = None if self.choices.remove else entries.server(client, self.root, shared=False)
        if project and self.choices.remove:
            self._edit(client, project, lambda config: config.set_server(keys, None))
        elif project and self.choices.shared:
            entry = entries.server(client, self.root, shared=True)
            if not self._edit(client, project, lambda config: config.set_server(keys, entry), adds=True):
                return
            own = None
        elif project:
            present = self._look(project, lambda config: config.server(keys)) or {}
            if present.get("command") == entries.PROGRAM:  # the team's entry serves
                own = None
            # Claude Code asks before it starts a project's server, and has a place of its own for each repo.
            elif client.name != CLAUDE_CODE and git_exclude.is_personal(self.root, project):
                if not self._edit(client, project, lambda c: c.set_server(keys, own), adds=True, own=True):
                    return
                own = None
        user_keys = client.user_keys(self.root)
        self._edit(client, client.user_file, lambda config: config.set_server(user_keys, own), adds=bool(own))

    def _add_hooks(self, client: Client) -> None:
        shared, remove, learn, pool_sync = self.choices
        team = {} if remove else entries.hooks(shared=True, learn=learn, pool_sync=pool_sync)
        own = {}
        if remove or shared:
            if not self._edit(client, SHARED_HOOKS, lambda c: c.set_hooks(team), adds=not remove) and team:
                return
        else:
            # Claude Code runs the hooks of both files, so what the team's do is not done again.
            present = self._look(SHARED_HOOKS, Config.hooks) or {}
            fuller = entries.hooks(shared=True, learn=learn, pool_sync=True)
            own = {
                event: command
                for event, command in entries.hooks(shared=False, learn=learn, pool_sync=pool_sync).items()
                if present.get(event) not in (team[event], fuller[event])
            }
        self._edit(client, OWN_HOOKS, lambda config: config.set_hooks(own), adds=bool(own), own=bool(own))

    def _look(self, place: str, question: Callable[[Config], Value]) -> Value | None:
        try:
            return question(open_config(self.root, place))
        except BadInput as error:
            self._name(place, error, counts=False)
            return None

    def _name(self, place: str | Path, error: BadInput, *, counts: bool) -> None:
        path = str(self.root / place)
        message = f"{error.message}, so the file is left as it is. {error.hint}".rstrip(". ")
        self.problems = [one for one in self.problems if one.path != path]
        self.problems.append(Problem(path, message, error.line, notice=not counts))

    def _edit(
        self,
        client: Client,
        place: str | Path,
        change: Callable[[Config], None],
        *,
        adds: bool = False,
        own: bool = False,
    ) -> bool:
        path, config = self.root / place, None
        try:
            config = open_config(self.root, place)
            change(config)
        except BadInput as error:
            is_in_it = config is not None and entries.PROGRAM.encode() in (config.before or b"")
            self._name(place, error, counts=adds or is_in_it)
            return False
        after = config.result()
        if after == config.before:
            return True
        if (own or not self.choices.shared) and git_exclude.is_tracked(self.root, path):
            message = "git tracks this file, so only `mem setup --shared` changes it"
            self.problems.append(Problem(str(path), message) if adds else notice(path, message))
            return False
        hidden = own if isinstance(place, str) else None
        self.edits.append(Edit(client.name, path, config.before, after, config.receipt, hidden))
        return True


def open_config(root: Path, place: str | Path) -> Config:
    """A string is a path in the repo, where a clone could have put a symlink to anywhere."""
    path = inside(root, place) if isinstance(place, str) else place
    return Config(path, receipts.load().get(os.fspath(path), {}))


def plan(root: Path, clients: list[Client], choices: Choices) -> Plan:
    made = Plan(root, choices)
    for client in clients:
        made.add(client)
    return made
