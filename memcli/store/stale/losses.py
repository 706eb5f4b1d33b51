"""Deciding which of a text's references name something that the repo once had and has lost."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from posixpath import dirname, join, normpath, relpath
from typing import TYPE_CHECKING, NamedTuple

from memcli.errors import BadInput
from memcli.record.times import DAY
from memcli.store.stale import manifests
from memcli.store.stale.references import (
    Reference,
    has_extension,
    is_said_to_be_gone,
    line_of,
    references,
    speaks_of_removal,
)
from memcli.store.stale.trees import WorkingTree

if TYPE_CHECKING:
    from memcli.store.stale.past import Life, Past

# What had gone this long before a text was begun is not what the text means: it is about another repo,
# or gives an example. A bare name such as `yarn.lock` could be anyone's, and has only a day.
_LONG_BEFORE = 90 * DAY


class Text(NamedTuple):
    """A file or a memory. Paths are from the top of the repo."""

    body: str
    references: list[Reference]
    folder: str  # where its relative paths start
    file: str = ""
    written: float = 0  # for a memory
    commit: str = ""


class Loss(NamedTuple):
    reference: Reference
    path: str  # the file or folder that is gone, or the manifest that had the name
    base: str = ""  # the folder from which the reference leads there


class Judge:
    def __init__(self, tree: WorkingTree, past: Callable[[], "Past"]) -> None:
        self.tree = tree
        self._past = past
        self._offered = cache(self._names_in)
        self.never_seen: set[str] = set()  # neither here, nor in the history that this clone has

    @cached_property
    def past(self) -> "Past":
        """Not read until some text names what is not there."""
        return self._past()

    def losses(self, texts: Sequence[Text]) -> list[list[Loss]]:
        doubtful = [
            [one for one in text.references if not self._is_there(one, text.folder)] for text in texts
        ]
        if not any(doubtful):
            return [[] for _ in texts]
        wanted: set[str] = set()
        for text, named in zip(texts, doubtful, strict=True):
            if named:
                self.past.catch_up(text.commit)
            wanted.update(path for one in named if one.is_command for path in self._had(one, text.folder))
        self.past.read_manifests(sorted(wanted))
        found = [list(self._lost(*pair)) for pair in zip(texts, doubtful, strict=True)]
        excused = self.tree.left_out(sorted({loss.path for losses in found for loss in losses}))
        return [[loss for loss in losses if loss.path not in excused] for losses in found]

    def moved_to(self, loss: Loss) -> str | None:
        if loss.reference.is_command:
            return None
        return next(filter(self.tree.has, self.past.successors(loss.path)), None)

    def _is_there(self, reference: Reference, folder: str) -> bool:
        if reference.is_command:
            return self._offers(_manifests(reference, folder), reference)
        return any(self.tree.has(path) for _, path in _readings(reference, folder))

    def _lost(self, text: Text, doubtful: list[Reference]) -> Iterator[Loss]:
        life = self.past.life_of(text.file) if doubtful and text.file else None
        begun = life.born if life and life.is_dated else text.written or time.time()
        for reference in doubtful:
            if reference.is_command:
                loss = self._lost_name(reference, text.folder, begun - _LONG_BEFORE)
            else:
                is_bare = reference.kind == "path" and "/" not in reference.name.rstrip("/")
                loss = self._lost_path(reference, text.folder, begun - (DAY if is_bare else _LONG_BEFORE))
            if loss and (reference.kind == "scope" or not self._is_known_to(text.body, begun, loss)):
                yield loss

    def _is_known_to(self, body: str, begun: float, loss: Loss) -> bool:
        """A text that tells of the removal is right as it is."""
        life = None if loss.reference.is_command else self.past.life_of(loss.path)
        could_know = life is not None and min(life.removed, time.time()) <= begun + DAY
        if is_said_to_be_gone(body, loss.reference) or (
            could_know and speaks_of_removal(body, loss.reference)
        ):
            return True
        # As in "old.sh is now new.sh". Git is asked only if the line also names something that is there.
        before, after = line_of(body, loss.reference)
        near = [one.name.removeprefix("./") for one in references(f"{before} {after}") if not one.is_command]
        near = [name for name in near if self.tree.has(name) or self.tree.has(join(loss.base, name))]
        moved_to = self.moved_to(loss) if near else None
        return any(f"/{moved_to}".endswith(f"/{name.rstrip('/')}") for name in near)

    def _lost_path(self, reference: Reference, folder: str, since: float) -> Loss | None:
        readings = _readings(reference, folder)
        name = reference.name.rstrip("/")
        is_loose = reference.kind == "path" and not name.startswith(("/", "./", "../"))
        for base, path in readings:
            if (life := self.past.life_of(path)) and life.removed >= since:
                return (
                    None if is_loose and self._may_mean_another(name, life) else Loss(reference, path, base)
                )
        endings = []
        if is_loose and has_extension(name):
            endings = [
                path for path in self.past.called(name.rpartition("/")[2]) if path.endswith(f"/{name}")
            ]
        if readings and not endings and has_extension(name) and ("/" in name or reference.kind == "link"):
            self.never_seen.add(name)
        # People leave out the start of a long path. That counts if only one file ever ended so.
        if len(endings) != 1 or self.tree.has(endings[0]):
            return None
        life = self.past.life_of(endings[0])
        is_lost = life and life.removed >= since and not self.tree.ending_in(name)
        return Loss(reference, endings[0], endings[0].removesuffix(f"/{name}")) if is_lost else None

    def _may_mean_another(self, name: str, life: "Life") -> bool:
        """`src/index.ts` may be any package's. One that came only when this one went is its new place."""
        others = [self.past.life_of(path) for path in self.tree.ending_in(name)]
        return any("/" not in name or (other and other.born < life.removed) for other in others)

    def _lost_name(self, reference: Reference, folder: str, since: float) -> Loss | None:
        had = self._had(reference, folder)
        owner = next(
            (path for path in had if self.past.names_of(path).get(reference.name, -1e18) >= since), None
        )
        if owner is None:
            self.never_seen.add(reference.text)
            return None
        # Unless the text says where the command runs, it may mean any manifest. Any may include a fragment.
        is_placed = bool(reference.folder or dirname(owner)) and owner in _manifests(reference, folder)
        others = [
            path
            for path in self.tree.files
            if manifests.kind_of(path) == reference.kind
            and not (is_placed and path.rpartition("/")[2] in manifests.FILE_NAMES[reference.kind])
        ]
        return None if self._offers(others, reference) else Loss(reference, owner)

    def _had(self, reference: Reference, folder: str) -> list[str]:
        """The manifests in which a command may have found its name."""
        near = [p for p in _manifests(reference, folder) if self.past.life_of(p) or self.past.names_of(p)]
        if near or reference.folder:
            return near
        return sorted(
            path for name in manifests.FILE_NAMES[reference.kind] for path in self.past.called(name)
        )

    def _offers(self, paths: list[str], reference: Reference) -> bool:
        only_scripts = reference.text.startswith("npm ")
        return any(
            manifests.offers(self._offered(path, only_scripts), reference.name)
            for path in paths
            if self.tree.has(path)
        )

    def _names_in(self, manifest: str, only_scripts: bool) -> set[str]:
        try:
            kind, data = manifests.kind_of(manifest) or "", self.tree.read(manifest)
        except BadInput:
            return set()
        programs = manifests.programs_in(data) if kind == "script" and not only_scripts else set()
        return manifests.names_in(kind, data) | programs


def respelled(loss: Loss, moved_to: str) -> str:
    """The new place, written in the manner of the old."""
    old = loss.reference.text
    new = relpath(f"/{moved_to}", f"/{loss.base}")
    if loss.reference.kind == "link":
        new = new.replace(" ", "%20") if " " not in old else new
    elif new.startswith("../") and not old.startswith(("./", "../")):
        new = moved_to
    lead = "/" if old.startswith("/") else "./" * (old.startswith("./") and not new.startswith("../"))
    return lead + new + "/" * old.endswith("/")


@lru_cache(maxsize=256)
def _upwards(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def _readings(reference: Reference, folder: str) -> list[tuple[str, str]]:
    """Each folder from which a path may be meant, the likeliest first, and where it leads from there."""
    name = reference.name
    if reference.kind == "scope":
        bases: Sequence[str] = (reference.folder,)
    elif name.startswith("/"):  # in prose, more often a route or a slash command
        bases = ("",) if reference.kind == "link" or has_extension(name) else ()
    else:
        bases = (folder,) if name.startswith("../") else _upwards(folder)
    path = normpath(name.lstrip("/"))
    if path == "." or "\0" in path:
        return []
    if not path.startswith(".."):
        return [(base, f"{base}/{path}" if base else path) for base in bases]
    paths = ((base, normpath(join(base, path))) for base in bases)
    return [(base, path) for base, path in paths if not f"{path}/".startswith("../")]


def _manifests(reference: Reference, folder: str) -> list[str]:
    folders = [normpath(join(base, reference.folder)) for base in _upwards(folder)]
    names = manifests.FILE_NAMES[reference.kind]
    return [normpath(join(one, name)) for one in folders if not one.startswith(("/", "..")) for name in names]
