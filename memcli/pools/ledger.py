"""A pool's history, replayed under its roles: what each file should hold, and whose each record is.

A record's own header could name anyone, so it belongs to the author of the commit that added it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput
from memcli.pools.commits import Commit, contents, history
from memcli.record.file import parse
from memcli.record.model import Record
from memcli.record.names import canonical, id_as_name
from memcli.record.portable_paths import folded
from memcli.store import pool_roles
from memcli.store.upgrade import gives_records_owners

MEMBERS, RECORDS, ARCHIVED = (f"{STORE_NAME}/{part}/" for part in ("members", "records", "archived"))
CONFIG = f"{STORE_NAME}/config.toml"


class Breach(NamedTuple):
    author: str
    commit: str
    reason: str

    def __str__(self) -> str:
        return f"{self.author} changed this in {self.commit[:12]}, but {self.reason}"


class Ledger:
    def __init__(self, top: Path, revision: str) -> None:
        self.files: dict[str, str] = {}  # each path's blob, had nobody gone beyond their role
        self.breaches: dict[str, Breach] = {}  # those that still stand, by path
        self._has_owners = False
        self._top = top
        self._grants: dict[str, pool_roles.Grant | None] = {}
        self._owners: dict[str, str] = {}
        self._records: dict[str, Record] = {}
        self._spellings: dict[str, str] = {}
        self._by_id: dict[str, set[str]] = defaultdict(set)  # by the id as a marker spells it
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._superseded = Counter[str]()
        self._data: dict[str, bytes] = {}
        commits = history(top, revision)
        self.load(change for commit in commits for change in commit.changes)
        pushed: dict[str, str | None] = {}
        for commit in commits:
            # A merge answers only for what it did itself, which includes dropping a side's work.
            changes = {
                path: blob for path, blob in commit.changes if not commit.is_merge or pushed.get(path) != blob
            }
            pushed |= changes
            self._replay(commit, changes)

    def load(self, changes: Iterable[tuple[str, str | None]]) -> None:
        """Read the blobs that `objection` will be asked about."""
        wanted = {blob for path, blob in changes if blob and path.startswith((MEMBERS, RECORDS, CONFIG))}
        self._data |= contents(self._top, wanted - self._data.keys())

    def role(self, email: str) -> str:
        given = pool_roles.members(filter(None, self._grants.values()))
        return given.get(email, "reader") if self._grants else "admin"

    def is_anothers(self, email: str, record_id: str) -> bool:
        return any(self._owners[path] != email for path in self._by_id[id_as_name(record_id)])

    def objection(self, email: str, path: str, blob: str | None) -> str | None:
        """Why a contributor may not make this change: it would touch a record of another member."""
        touched: set[str] = set()
        if path.startswith(ARCHIVED):
            touched |= self._by_id[path.removeprefix(ARCHIVED).partition("/")[0].lower()]
            for restored in [] if blob else list(touched):
                touched |= self._rivals(self._records[restored])
        elif path.startswith(RECORDS):
            touched.add(self._spellings.get(folded(path), path))  # on some disks it replaces that file
            old = self._records.get(path)
            if new := self._parsed(blob):
                for record_id in {new.id, *new.retires} - {*([old.id, *old.retires] if old else [])}:
                    touched |= self._by_id[id_as_name(record_id)]
                if not old or (old.identity, old.kind, old.address) != (new.identity, new.kind, new.address):
                    touched |= self._rivals(new)
        owner = min({self._owners.get(one, email) for one in touched} - {email}, default=None)
        return None if owner is None else f"only an admin may change or replace a record of {owner}"

    def _rivals(self, record: Record) -> set[str]:
        return {
            path
            for path in self._by_key[canonical(record.key)]
            if pool_roles.takes_key_of(record, other := self._records[path])
            and not self._superseded[other.id]
            and ARCHIVED + id_as_name(other.id) not in self.files
        }

    def _replay(self, commit: Commit, changes: dict[str, str | None]) -> None:
        role = self.role(commit.author)
        for path, blob in changes.items():
            if blob == self.files.get(path):  # anyone may put a file back
                self.breaches.pop(path, None)
                continue
            needed = pool_roles.role_needed(path, existed=path in self.files, exists=bool(blob))
            reason = None
            if not pool_roles.allows(role, needed):
                reason = f"has the role {role}, and it takes {needed}"
            elif role != "admin" and self._has_owners:
                reason = self.objection(commit.author, path, blob)
            if reason:
                self.breaches[path] = Breach(commit.author, commit.name, reason)
                continue
            self.breaches.pop(path, None)
            self._put(commit.author, path, blob)
            data = self._data.get(blob or "", b"")
            if path.startswith(MEMBERS):
                self._grants[path] = pool_roles.parse(data)
            self._has_owners = self._has_owners or gives_records_owners(path, data)

    def _put(self, author: str, path: str, blob: str | None) -> None:
        if old := self._records.pop(path, None):
            self._by_id[id_as_name(old.id)].discard(path)
            self._by_key[canonical(old.key)].discard(path)
            self._superseded.subtract(old.retires)
        if blob is None:
            self.files.pop(path, None)
            return
        self.files[path] = blob
        if path.startswith(RECORDS):
            self._owners.setdefault(path, author)
            self._spellings.setdefault(folded(path), path)
            if new := self._parsed(blob):
                self._records[path] = new
                self._by_id[id_as_name(new.id)].add(path)
                self._by_key[canonical(new.key)].add(path)
                self._superseded.update(new.retires)

    def _parsed(self, blob: str | None) -> Record | None:
        with suppress(BadInput):
            return parse(self._data[blob]) if blob in self._data else None
        return None
