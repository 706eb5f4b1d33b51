"""What the repo once had: every path of HEAD's history, and every name in its Makefiles and the like.

The history is read once, and then only its new commits. A search reads none: it has what was kept, and
what a comparison of two commits adds to that.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from memcli.disk import git, git_history
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import BadInput
from memcli.store.stale import manifests

_HISTORY, _RECENT, _RENAMES = "past-paths", "past-recent", "past-renames"
_LOG = ("log", "-z", "--root", "--no-renames", "--no-relative", "--no-show-signature", "--no-color")
_DIFF = ("diff", "-z", "--no-relative", "--no-ext-diff", "--no-color")
_NOT_YET = 1 << 62


class Life(NamedTuple):
    """A file's or a folder's. The times are those of commits."""

    born: int = _NOT_YET
    removed: int = _NOT_YET
    removed_by: str = ""  # empty if no commit has removed it yet

    @property
    def is_dated(self) -> bool:
        return self.born != _NOT_YET


class Past:
    def __init__(self, top: Path, folder: Folder | None = None) -> None:
        self._top, self._folder = top, folder
        self._walked: list[str] = []  # the commit up to which the history was read, and how it was cut
        # By a path's last part, and still as JSON, since a search asks for few.
        self._paths: dict[str, str] = {}
        self._names: dict[str, dict[str, int]] = {}  # by manifest: when each name was last in it
        self._recent_paths: dict[str, list[str]] = {}
        self._recent_names: dict[str, list[str]] = {}
        self._compared: list[str] = []
        self._may_walk = False
        self._renames = cache(self._renamed_by)
        self._uncommitted: tuple[str, ...] = ("HEAD",)
        self.called = cache(self._called)

    @classmethod
    def kept(cls, top: Path, folder: Folder | None) -> "Past":
        past = cls(top, folder)
        past._walked, past._paths, past._names = past._cached(_HISTORY) or ([], {}, {})
        return past

    @classmethod
    def whole(cls, top: Path, folder: Folder | None) -> "Past":
        past = cls.kept(top, folder)
        past._may_walk = True
        past._walked, commits = git_history.unread_commits(top, past._walked)
        if commits == past._walked[0]:  # all of them, or there is none yet
            past._paths, past._names = {}, {}
        if commits:
            past._walk(commits)
            past._save()
        return past

    @classmethod
    def of_next_commit(cls, top: Path, changes: dict[str, str]) -> "Past":
        """Only what these staged changes take away."""
        past = cls(top)
        past._uncommitted = ("--cached",)
        past._note("HEAD", changes)
        return past

    @cached_property
    def _head(self) -> str:
        return git.commit(self._top) or ""

    def _called(self, name: str) -> dict[str, Life]:
        """The paths whose last part this is."""
        recent = dict.fromkeys(self._recent_paths.get(name, []), Life())
        return recent | {path: Life(*life) for path, life in json.loads(self._paths.get(name, "{}")).items()}

    def life_of(self, path: str) -> Life | None:
        return self.called(path.rpartition("/")[2]).get(path)

    def names_of(self, manifest: str) -> dict[str, int]:
        return dict.fromkeys(self._recent_names.get(manifest, []), _NOT_YET) | self._names.get(manifest, {})

    def read_manifests(self, paths: Iterable[str]) -> None:
        """Only those that a text needs, since a monorepo's have many thousands of versions."""
        wanted = [path for path in paths if path not in self._names and self.life_of(path)]
        if wanted and self._may_walk:
            self._read_versions(self._head, wanted)
            self._save()

    def catch_up(self, written_at: str) -> None:
        """Add what has gone since the history was read, and since the commit that a memory was written at."""
        if self._may_walk or not self._head:
            return
        if not self._compared:
            state = [self._head, *self._walked]
            kept = self._cached(_RECENT)
            self._compared = [self._head]
            if kept and kept[0] == state:
                _, self._compared, self._recent_paths, self._recent_names = kept
        base = self._walked[0] if self._walked else written_at
        if base not in self._compared and re.fullmatch(r"[0-9a-f]{7,64}", base):
            self._compared.append(base)
            self._note(base, git_history.changes_between(self._top, base, self._head))
            self.called.cache_clear()
            recent = [self._compared, self._recent_paths, self._recent_names]
            self._cache(_RECENT, [[self._head, *self._walked], *recent])

    def successors(self, path: str) -> Iterator[str]:
        """Each name that git says a file or a folder went on to have."""
        seen = {path}
        while (life := self.life_of(path)) and (path := self._moved(path, life)) and path not in seen:
            seen.add(path)
            yield path

    def _moved(self, path: str, life: Life) -> str:
        renames = self._renames(life.removed_by) if life.removed_by else {}
        for known in (renames, self._renames("")):
            if path in known:
                return known[path]
            # A folder has moved if most of its files went the same way.
            inside = {old[len(path) :]: new for old, new in known.items() if old.startswith(f"{path}/")}
            ways = Counter(new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest))
            for way, count in ways.most_common(1):
                if 2 * count > len(inside):
                    return way
        return ""

    @cached_property
    def _kept_renames(self) -> dict[str, dict[str, str]]:
        return self._cached(_RENAMES) or {}

    def _renamed_by(self, commit: str) -> dict[str, str]:
        """What became of each file that a commit, or else the uncommitted work, took away. Empty if deleted."""
        if commit in self._kept_renames:
            return self._kept_renames[commit]
        change = (f"{commit}^", commit) if commit else self._uncommitted
        # A partial clone may lack the contents. It must not fetch them, and still knows identical files.
        listings = (
            git.ask(
                self._top,
                *(
                    "-c",
                    "protocol.allow=never",
                    *_DIFF,
                    likeness,
                    "--diff-filter=DR",
                    "--name-status",
                    *change,
                    "--",
                ),
                hook_index=True,
            )
            for likeness in ("-M", "-M100%")
        )
        fields = iter(next((one for one in listings if one is not None), "").split("\0")[:-1])
        found = {next(fields): next(fields) if status[0] == "R" else "" for status in fields}
        if commit:
            self._kept_renames[commit] = found
            self._cache(_RENAMES, self._kept_renames)
        return found

    def _walk(self, commits: str) -> None:
        listing = git.ask(
            self._top,
            *_LOG,
            "--date-order",
            "--diff-filter=AD",
            "--name-status",
            "--format=%ct %H",
            commits,
            "--",
        )
        if listing is None:
            raise BadInput(f"`git log` failed in {self._top}", "`git fsck` looks for damage.")
        born: dict[str, int] = {}
        removed: dict[str, tuple[int, str]] = {}
        fields, when, commit, seen = iter(listing.split("\0")[:-1]), 0, "", set[str]()
        for field in fields:
            status = field.strip()
            if len(status) > 1:
                when, commit, seen = int(status.split()[0]), status.split()[1][:16], set()
                continue
            path = next(fields)
            if f"{STORE_NAME}/" in path:
                continue
            while path and status + path not in seen:  # the file, and each folder above it
                seen.add(status + path)
                if status == "A":
                    born[path] = when
                else:
                    removed.setdefault(path, (when, commit))
                path = path.rpartition("/")[0]
        changed: dict[str, dict[str, Life]] = defaultdict(dict)
        for path in born.keys() | removed.keys():
            old = self.life_of(path) or Life()
            life = Life(min(old.born, born.get(path, _NOT_YET)), *removed.get(path, old[1:]))
            changed[path.rpartition("/")[2]][path] = life
        self._paths |= {name: json.dumps(self.called(name) | lives) for name, lives in changed.items()}
        self.called.cache_clear()
        if self._names:
            self._read_versions(commits, list(self._names))

    def _read_versions(self, commits: str, paths: list[str]) -> None:
        log = ("--literal-pathspecs", *_LOG, "--full-history", "--raw", "--no-abbrev", "--format=%ct")
        fields = iter((git.ask(self._top, *log, commits, "--", *paths) or "").split("\0")[:-1])
        when, until = 0, dict[tuple[str, str], int]()
        for field in fields:
            if field.strip().startswith(":"):
                path = next(fields)
                for blob in field.split()[2:4]:
                    until.setdefault((path, blob), when)
            else:
                when = int(field)
        contents = git_history.read_small(self._top, {blob for _, blob in until if blob.strip("0")})
        self._names = {path: {} for path in paths} | self._names
        for (path, blob), when in until.items():
            if blob in contents and path in self._names:
                for name in manifests.names_in(manifests.kind_of(path) or "", contents[blob]):
                    self._names[path][name] = max(when, self._names[path].get(name, 0))

    def _note(self, commit: str, changes: dict[str, str]) -> None:
        for path in (path for path, status in changes.items() if status == "D"):
            while path and path not in (paths := self._recent_paths.setdefault(path.rpartition("/")[2], [])):
                paths.append(path)
                path = path.rpartition("/")[0]
        changed = {f"{commit}:{path}": path for path in changes if manifests.kind_of(path)}
        for version, data in git_history.read_small(self._top, changed).items():
            path = changed[version]
            names = manifests.names_in(manifests.kind_of(path) or "", data)
            self._recent_names[path] = sorted({*names, *self._recent_names.get(path, [])})

    def _save(self) -> None:
        self._cache(_HISTORY, [self._walked, self._paths, self._names])

    def _cached(self, name: str) -> Any:
        return self._folder and self._folder.cached(name)

    def _cache(self, name: str, value: Any) -> None:
        if self._folder:
            self._folder.cache(name, value)
