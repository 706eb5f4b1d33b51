"""All the stores that a folder sees, and what state each record is in there."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from memcli.disk import claude_memory, repo_identity
from memcli.disk.config import FORMAT
from memcli.disk.locations import find_root, no_such_pool, pool_names, pools_home, user_home
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput, Declined, Problem
from memcli.record.carry_over import only_gains
from memcli.record.kinds import appends
from memcli.record.model import LEVELS, Address, Record, Writer
from memcli.record.names import canonical
from memcli.record.times import instant, seconds, timestamp
from memcli.report import Reporter
from memcli.store import agent_permissions, environment, pool_roles
from memcli.store.audit import reads
from memcli.store.audit.event import Event
from memcli.store.audit.usage import Usage
from memcli.store.change import Change
from memcli.store.index.database import Standing
from memcli.store.index.rows import IN_LIST, place_in_file
from memcli.store.memory_store import MemoryStore

if TYPE_CHECKING:
    from memcli.agent_files.sources import Sources

State = Literal["live", "expired", "elsewhere", "superseded", "archived", "erased"]
NO_STORE = BadInput("there is no memory store here", "Run `mem adopt` in the repo first.")


@dataclass(frozen=True, eq=False)
class Entry:
    """A record where it stands. `elsewhere` is the state of one that is meant for another branch."""

    record: Record
    store: MemoryStore
    row: int
    file: str
    state: State

    @property
    def path(self) -> str:
        return self.store.shown_path(self.file)

    @property
    def in_place(self) -> bool:
        """True for a lesson or a rule that is read from the team's own file, which `path` then names."""
        return self.file.startswith("/")

    @property
    def in_lesson_file(self) -> bool:
        return self.in_place and self.record.text("mem.origin") == "lessons"

    @property
    def in_agent_file(self) -> bool:
        return self.in_place and not self.in_lesson_file

    @property
    def in_claude_memory(self) -> bool:
        """True for a note that is read from Claude Code's own folder. That too is an agent file."""
        return self.in_agent_file and bool(self.record.text("mem.outside"))

    @property
    def line(self) -> int | None:
        """Where a lesson that is read in place starts."""
        place = place_in_file(self.file)
        return place[1] if place and self.in_lesson_file else None

    @property
    def narrowness(self) -> int:
        return -(len(LEVELS) * self.store.is_pool + LEVELS.index(self.record.address.level))

    @property
    def precedence(self) -> tuple[int, float, str]:
        """Of a key's records, the one with the highest precedence is read."""
        return self.narrowness, self.record.created, self.record.id


class Workspace:
    def __init__(
        self, start: Path, reporter: Reporter, writer: Writer | None = None, source: str = "cli"
    ) -> None:
        self.source = source
        self.is_limited = False  # for an agent on a connection: see `permissions`
        if not start.exists():
            raise BadInput(f"{start} does not exist")
        self.start = start.resolve() if start.is_dir() else start.resolve().parent
        self.reporter = reporter
        self.found_root = find_root(self.start)
        self.user = MemoryStore("private", Folder(user_home(), holds_its_state=True), reporter)
        self._repo = (
            MemoryStore("repo", Folder(self.found_root / STORE_NAME), reporter) if self.found_root else None
        )
        self.sees_pools = True
        self._pools: dict[str, MemoryStore] = {}
        self._writer = writer
        self._warned: set[Problem] = set()
        self._usage: dict[str, Usage] = {}
        self.stores: list[MemoryStore] = []
        self.now = time.time()
        self.as_of: Callable[[Entry], Entry | None] | None = None  # shows entries as they once were

    @property
    def repo(self) -> MemoryStore:
        if self._repo is None:
            raise NO_STORE
        return self._repo

    @property
    def root(self) -> Path:
        return self.repo.folder.path.parent

    @property
    def writer(self) -> Writer:
        self._writer = self._writer or environment.current_writer(self.start)
        return self._writer

    @property
    def agent(self) -> str | None:
        """The writer's name, unless that is a person. Unlike `writer`, it asks nothing of git."""
        if self._writer is None:
            return environment.agent_name()
        return None if self._writer.type == "human" else self._writer.name

    @cached_property
    def branch(self) -> str | None:
        return environment.current_branch(self.root)

    def address(self, level: str = "repo") -> Address:
        if level not in LEVELS:
            raise BadInput(f"{level!r} is not a level", f"Choose from {', '.join(LEVELS)}.")
        if level == "global":
            return Address(level, "*")
        repo = self.repo.config.address.value or ""
        if level == "branch":
            if self.branch is None:
                raise BadInput("no branch is checked out", "Check one out, or write at the repo level.")
            return Address(level, f"{repo}#{self.branch}")
        return Address(level, self.repo.config.get("address.project", repo) if level == "project" else repo)

    @cached_property
    def _private_repo(self) -> str:
        return repo_identity.private_address(self.repo.config).value or ""

    def as_private(self, address: Address) -> Address:
        """An address of this repo as the user's store has it, where a folder's name is not enough."""
        if address.level == "global":
            return address
        repo, value = self.address().value or "", address.value or ""
        if value == repo or (address.level == "branch" and value.startswith(f"{repo}#")):
            return replace(address, value=self._private_repo + value.removeprefix(repo))
        return address

    def refresh(self, *, warn: bool = True) -> None:
        """Catch up with the files, the branch and the clock. Every operation starts with this."""
        self.now = time.time()
        self.__dict__.pop("branch", None)
        self.__dict__.pop("_private_repo", None)
        self._usage.clear()
        self.stores = [self._repo] if self._repo and self._repo.folder.exists() else []
        for store in self.stores:
            store.refresh()
            has_personal = store.index.has_personal_files() or claude_memory.notes_of(self.root)[1]
            self.user.index.follow_personal_files_of(store.folder if has_personal else None)
        if self.user.index.repo:
            with suppress(OSError):
                self.user.ensure_exists()
        if self.user.folder.exists():
            self.user.refresh()
            self.stores.append(self.user)
        if not self.stores:
            raise NO_STORE
        if self.sees_pools:
            self._refresh_pools()
        for problem in self.problems() if warn else []:
            self.warn_once(problem)

    def _refresh_pools(self) -> None:
        for name in pool_names():
            try:
                if name not in self._pools:
                    self._pools[name] = MemoryStore(
                        name, Folder(pools_home() / name / STORE_NAME), self.reporter
                    )
                self._pools[name].refresh()
                self.stores.append(self._pools[name])
            except BadInput as error:  # what someone pushed must not stop work in every repo
                self.warn_once(Problem("", f"the pool {name} is left out: {error}", notice=True))

    def pool(self, name: str) -> MemoryStore:
        if name not in pool_names():
            raise no_such_pool(name)
        self.refresh()
        if self._pools.get(name) not in self.stores:
            raise Declined(f"the pool {name} cannot be read", "`mem pool sync` fetches any repair.")
        return self._pools[name]

    def warn_once(self, problem: Problem) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self.reporter.warn(problem)

    def problems(self) -> list[Problem]:
        return [problem for store in self.stores for problem in store.problems()]

    @contextmanager
    def changing(self, *stores: MemoryStore, warn: bool = True) -> Iterator[None]:
        """Lock these stores, always in the same order, and look again now that nobody else can write."""
        with ExitStack() as locks:
            for store in sorted(set(stores), key=lambda store: store.name):
                store.ensure_exists()
                locks.enter_context(store.folder.locked())
            self.refresh(warn=warn)
            for store in stores:
                store.recover()
                store.was_changed = False
            yield
            for store in stores:
                if (
                    store.was_changed
                    and store.config.format < FORMAT
                    and pool_roles.may_change_settings(store)
                ):
                    from memcli.store.upgrade import upgrade

                    self.refresh(warn=False)
                    upgrade(store, self.event("upgrade"), self.reporter)

    def commit(self, store: MemoryStore, change: Change) -> None:
        pool_roles.check(store, change)
        if self.is_limited:
            self._check_permitted(store, change)
        if change:
            if store.is_private and self._repo:
                with suppress(OSError):  # a sandbox may keep us out of the git folder
                    repo_identity.keep(self._repo.config)
            store.commit(change, self.event(change.operation))

    def may_replace(self, record: Record) -> bool:
        try:
            if self.is_limited:
                agent_permissions.check_replacement(self.writer, record)
        except Declined:
            return False
        return True

    def _check_permitted(self, store: MemoryStore, change: Change) -> None:
        if change.erase:
            raise Declined("only a person can erase")
        for verb, ids in (("edit", change.records), ("archive", change.archive), ("restore", change.restore)):
            for entry in self.having("id", ids, store):
                # Whoever may replace a lesson may also add a symptom to it.
                if verb == "edit" and only_gains(entry.record, change.records[entry.record.id]):
                    agent_permissions.check_replacement(self.writer, entry.record)
                else:
                    agent_permissions.check_change(self.writer, entry.record, verb)
        for new in change.records.values():
            # Under one key the newest is read, so only a decision or an event may join another's.
            rivals = [
                e
                for e in self.having("key", [new.key])
                if not (appends(new.kind) and e.record.kind == new.kind) and e.record.identity == new.identity
            ]
            for entry in [*self.having("id", new.retires, store), *rivals]:
                if entry.state == "live" and entry.record.id != new.id:
                    agent_permissions.check_replacement(self.writer, entry.record)
                    if store.is_private and entry.record.id in new.retires:
                        agent_permissions.check_stays_visible(entry.record, new)

    def event(self, operation: str) -> Event:
        writer = self.writer
        actor = (
            {"person": writer.name}
            if writer.type == "human"
            else {"person": environment.person(self.start), "agent": writer.name}
        )
        return Event(instant(self.now), actor, self.source, operation)

    def note(self, operation: str, entries: list[Entry]) -> None:
        """Log a read, a use or a search's hits. Each store's log gets only its own ids."""
        if self.as_of:  # looking at the past recalls nothing
            entries = []
        self._usage.clear()
        for store in {entry.store for entry in entries} or self.stores[:1]:
            ids = [entry.record.id for entry in entries if entry.store is store]
            entry = {"operation": operation, "ids": ids, "time": int(self.now), "source": self.source}
            reads.append(store.folder, entry | ({"agent": self.agent} if self.agent else {}))

    def sources(self, store: MemoryStore) -> "Sources":
        """The files that were imported into a store, for this repo."""
        from memcli.agent_files.sources import Sources

        return Sources(store.folder, self._private_repo if store.is_private else None)

    def usage(self, store: MemoryStore) -> Usage:
        if store.name not in self._usage:
            self._usage[store.name] = store.log.usage()
        return self._usage[store.name]

    def close(self) -> None:
        for store in self.stores:
            store.index.close()

    def entries(
        self,
        where: str = "1",
        parameters: Sequence[Any] = (),
        stores: Iterable[MemoryStore] | None = None,
        *,
        every_repo: bool = False,
    ) -> list[Entry]:
        """The records in any state, leaving out the user's private ones for other repos."""
        found = [
            Entry(record, store, row, file, self._state(store, record, standing))
            for store in (self.stores if stores is None else stores)
            if store in self.stores
            for row, file, record, standing in store.index.records(where, parameters, in_place=True)
            if every_repo or not store.is_private or self._is_for_me(record)
        ]
        return list(filter(None, map(self.as_of, found))) if self.as_of else found

    def having(self, column: str, values: Iterable[Any], store: MemoryStore | None = None) -> list[Entry]:
        """The entries whose id, key or row is one of `values`."""
        values = map(canonical, values) if column == "key" else values
        where = f"{column} {IN_LIST}"
        return self.entries(where, [json.dumps(list(values))], [store] if store else None)

    def stored(self, rows: Iterable[int], store: MemoryStore) -> list[Entry]:
        """The store's own files, also those that `entries` shows only through the rule that they annotate."""
        found = store.index.records(f"row {IN_LIST}", [json.dumps(list(rows))])
        return [
            Entry(one, store, row, file, self._state(store, one, standing))
            for row, file, one, standing in found
        ]

    def in_force(self, entries: list[Entry], *, complete: bool = False) -> list[Entry]:
        """The live entries that no narrower record overrides. A made-up key hides only a copy."""
        live = [entry for entry in entries if entry.state == "live"]
        rivals = live if complete else self.having("key", {entry.record.key for entry in live})
        holders: dict[str, list[Entry]] = {}
        for rival in sorted(rivals, key=lambda entry: entry.narrowness, reverse=True):
            if rival.state == "live":
                holders.setdefault(canonical(rival.record.key), []).append(rival)

        def is_hidden(entry: Entry) -> bool:
            record = entry.record
            narrower = takewhile(
                lambda rival: rival.narrowness > entry.narrowness, holders.get(canonical(record.key), [])
            )
            return any(
                rival.record.identity == record.identity or rival.record.body == record.body
                for rival in narrower
            )

        return [entry for entry in live if appends(entry.record.kind) or not is_hidden(entry)]

    def expiry(self, store: MemoryStore, record: Record) -> float | None:
        """The later of `expires_at` and the last extending action plus `mem.ttl`."""
        lifecycle, ttl = record.lifecycle, record.attributes.get("mem.ttl")
        ends = [timestamp(lifecycle.expires_at)] if lifecycle.expires_at else []
        if ttl is not None:
            last = record.written if lifecycle.extended_by == "write" else 0.0
            if lifecycle.extended_by in ("read", "use"):
                last = self.usage(store).last(record.id, lifecycle.extended_by)
            if start := last or (0.0 if ends else record.created):
                ends.append(start + seconds(ttl))
        return max(ends, default=None)

    def _state(self, store: MemoryStore, record: Record, standing: Standing) -> State:
        # What an agent file says is what agents read, whatever the store has on record.
        if standing != "in its file" and (
            retirement := store.retirement(record.id, standing == "superseded")
        ):
            return retirement
        if standing == "left its file":
            return "archived"
        if record.address.level == "branch":
            value = canonical(record.address.value or "")
            if self.branch is None or not f"#{value}".endswith(f"#{canonical(self.branch)}"):
                return "elsewhere"
        expiry = self.expiry(store, record)
        return "expired" if expiry is not None and expiry <= self.now else "live"

    def _is_for_me(self, record: Record) -> bool:
        return self.concerns_this_repo(record.address) and not agent_permissions.is_hidden_from(
            self.agent, record
        )

    def concerns_this_repo(self, address: Address) -> bool:
        if address.level == "global":
            return True
        if self._repo is None:
            return False
        if address.level == "branch":
            return (address.value or "").startswith((f"{self._private_repo}#", f"{self.address().value}#"))
        here = self.address(address.level)
        return address.value in (here.value, self.as_private(here).value)
