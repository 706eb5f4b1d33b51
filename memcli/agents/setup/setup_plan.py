"""`mem setup`: which entry belongs in which file. A file that cannot be used costs only itself."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from memcli.agents.known_clients import CLAUDE_CODE, OWN_HOOKS, SHARED_HOOKS, Client
from memcli.agents.setup import entries, git_exclude, receipts
from memcli.agents.setup.config_file import Config
from memcli.disk.files import inside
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
        self._add_server(client)
        if client.name == CLAUDE_CODE:
            self._add_hooks(client)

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
