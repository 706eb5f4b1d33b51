"""`mem setup`: which entry belongs in which file. A file that cannot be used costs only itself."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from memcli.agents.clients import Client
from memcli.agents.setup import entries, git_exclude, receipts
from memcli.agents.setup.config_file import Config
from memcli.disk import clone_folder, git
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
        self._add_server(client)
        if self.choices.shared or self.choices.remove:
            self.add_team_hooks(client)
        # One's own hooks stay beside the team's, which a client may skip: in a subfolder, or until it trusts them.
        if client.own_hooks_file:
            own = self._commands(client, shared=False)
            self._edit(
                client,
                client.own_hooks_file,
                lambda c: c.set_hooks(client, own),
                adds=bool(own),
                own=bool(own),
            )
        elif client.hooks_file_name:
            self._add_user_wiring(client)

    def add_team_hooks(self, client: Client) -> None:
        if not (place := client.team_hooks_file):
            return
        is_on, commands = not self.choices.remove, self._commands(client, shared=True)

        def change(config: Config) -> None:
            config.set_hooks(client, commands)
            for keys, value in client.hooks_header.items():
                config.set_default(keys, value, wanted=is_on)

        if whole := client.whole_hooks_file([entries.PROGRAM], commands, shared=True):
            self._put(client, place, whole.encode() if is_on else None, {})
        else:
            self._edit(client, place, change, adds=is_on)
        path = self.root / place
        if is_on and any(edit.path == path for edit in self.edits):
            if git.work_tree(self.root) and git.ignored(self.root, [place]):
                self.problems.append(
                    notice(path, "git ignores this file, so commit it with `git add --force`")
                )
            if client.next_step:
                self.problems.append(notice(path, client.next_step))

    def _commands(self, client: Client, *, shared: bool) -> dict[str, str]:
        _, remove, learn, pool_sync = self.choices
        return {} if remove else entries.hooks(client, shared=shared, learn=learn, pool_sync=pool_sync)

    def _add_user_wiring(self, client: Client) -> None:
        """Entries in the user's files serve every clone with the client's mark, and go with the last one."""
        is_on, mark = not self.choices.remove, clone_folder.mark(self.root, client.name)
        # A mark holds its own path, so that one which has moved with its clone is noted again.
        is_new = self._put(client, mark, os.fsencode(mark) if is_on else None, {"mark": client.name})
        changes_all = is_on or not receipts.is_marked_elsewhere(client.name, mark)
        commands = entries.hooks(client) if is_on else {}

        def change(config: Config) -> None:
            if config.path == client.user_file and not is_on:
                config.set_server(client.user_keys(self.root), None)
            if config.path == client.user_file and changes_all:
                entry = entries.server(client, self.root, shared=False)
                config.set_server_for_all((client.group, "mem"), entry if is_on else None)
            if config.path == client.hooks_file and changes_all:
                config.set_hooks(client, commands)
                for keys, value in client.defaults(self.root if is_on else None).items():
                    config.set_default(keys, value, wanted=is_on)

        files = {client.hooks_file, client.user_file} if client.starts_in_project else {client.hooks_file}
        if whole := client.whole_hooks_file(entries.own_program(), commands, shared=False):
            files.remove(client.hooks_file)
            if changes_all:
                self._put(client, client.hooks_file, whole.encode() if is_on else None, {})
        for file in sorted(files):
            self._edit(client, file, change, adds=is_on)
        if (
            is_on
            and client.next_step
            and (is_new or any(one.path == client.hooks_file for one in self.edits))
        ):
            self.problems.append(notice(client.hooks_file, client.next_step))

    def _put(self, client: Client, place: str | Path, data: bytes | None, receipt: Json) -> bool:
        """A whole file of mem's own. Says whether it changes."""
        try:
            path = inside(self.root, place) if isinstance(place, str) else place
            before = read_bytes(path) if os.path.exists(path) else None
            if before and not receipt and entries.PROGRAM.encode() not in before:
                raise BadInput("mem did not write this", "Rename or remove it.")
        except BadInput as error:
            self._name(place, error, counts=data is not None)
            return False
        if data and before and before.replace(b"\r\n", b"\n") == data:  # as git checks it out on Windows
            return False
        if before == data or (isinstance(place, str) and not self._may_change(path, adds=bool(data))):
            return False
        kept = receipts.load().get(os.fspath(path), {})
        self.edits.append(Edit(client.name, path, before, data, kept | receipt, None))
        return True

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
            if client.starts_in_project or present.get("command") == entries.PROGRAM:  # that entry serves
                own = None
            elif not client.asks_about_project_servers and git_exclude.is_personal(self.root, project):
                if not self._edit(client, project, lambda c: c.set_server(keys, own), adds=True, own=True):
                    return
                own = None
        if not client.starts_in_project:
            user_keys = client.user_keys(self.root)
            self._edit(client, client.user_file, lambda c: c.set_server(user_keys, own), adds=bool(own))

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
        if not self._may_change(path, adds=adds, own=own):
            return False
        hidden = own if isinstance(place, str) else None
        self.edits.append(Edit(client.name, path, config.before, after, config.receipt, hidden))
        return True

    def _may_change(self, path: Path, *, adds: bool, own: bool = False) -> bool:
        if (own or not self.choices.shared) and git_exclude.is_tracked(self.root, path):
            message = "git tracks this file, so only `mem setup --shared` changes it"
            self.problems.append(Problem(str(path), message) if adds else notice(path, message))
            return False
        return True


def open_config(root: Path, place: str | Path) -> Config:
    """A string is a path in the repo, where a clone could have put a symlink to anywhere."""
    path = inside(root, place) if isinstance(place, str) else place
    return Config(path, receipts.load().get(os.fspath(path), {}))


def present_choices(root: Path, clients: list[Client], *, shared: bool = False) -> Choices:
    """The options that this clone's own hooks were set up with, or the team's."""
    commands = ""
    for client in clients:
        if client.own_hooks_file:
            place = client.team_hooks_file if shared else client.own_hooks_file
            with suppress(BadInput):  # the plan names such a file
                commands += "\n".join(open_config(root, place).hooks().values())
    return Choices(shared, learn=" hook end " in commands, pool_sync=" --pool-sync " in commands)


def plan(root: Path, clients: list[Client], choices: Choices, absent: Iterable[Client] = ()) -> Plan:
    """`absent` clients run only elsewhere, as in the cloud, so they get the team's hooks and nothing else."""
    made = Plan(root, choices)
    for client in clients:
        made.add(client)
    for client in absent:
        made.add_team_hooks(client)
    return made
