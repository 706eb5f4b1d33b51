"""What git holds besides the working tree: earlier commits, and what is staged.

Paths are from the top of the working tree. Listings are asked of git directly, so that GitPython is
imported only when there is content to read.
"""

from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git
from memcli.errors import BadInput
from memcli.record.names import digest

_SYMLINK, _SUBMODULE = "120000", "160000"
_PLAIN_DIFF = ("diff", "-z", "--no-renames", "--no-relative", "--no-ext-diff", "--ignore-submodules")
_RAW = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--no-color", "--format=%H")


class Blob(NamedTuple):
    name: str
    is_symlink: bool = False


class FileEvent(NamedTuple):
    commit: str
    path: str
    before: Blob | None
    after: Blob | None


class Staged(NamedTuple):
    """The next commit."""

    files: dict[str, Blob]
    touched: set[str]  # added, changed or deleted by it
    unlike_disk: set[str]  # the working tree may hold something else


def top_of(folder: Path) -> Path:
    top = git.work_tree(folder)
    if top is None:
        raise BadInput(f"{folder} is not in a git repo")
    return top


def read_blobs(top: Path, blobs: Iterable[Blob]) -> dict[Blob, bytes]:
    wanted = set(blobs)
    if not wanted:
        return {}
    from memcli.disk.git_objects import Objects

    with closing(Objects(top)) as objects:
        try:
            return {blob: objects.read(blob.name) for blob in wanted}
        except ValueError as error:
            raise BadInput(f"git cannot read a file: {error}", "`git fsck` looks for damage.") from None


def read_small(top: Path, names: Iterable[str]) -> dict[str, bytes]:
    """Blobs by hash or `COMMIT:PATH`. What the clone lacks is left out, and never fetched."""
    found: dict[str, bytes] = {}
    if wanted := set(names):
        from memcli.disk.git_objects import Objects

        with closing(Objects(top)) as objects:
            objects.set_persistent_git_options(c="protocol.allow=never")
            for name in wanted:
                with suppress(ValueError, OSError, BadInput):
                    found[name] = objects.read(name)
    return found


def commit_named(top: Path, reference: str) -> str | None:
    return git.ask(top, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{reference}^{{commit}}")


def fork_point(top: Path, commit: str) -> str:
    """Where HEAD left that commit's line. In a shallow clone that may be unknown: then the commit itself."""
    return git.ask(top, "merge-base", commit, "HEAD") or commit


def is_shallow(top: Path) -> bool:
    return git.ask(top, "rev-parse", "--is-shallow-repository") == "true"


def unread_commits(top: Path, read: list[str]) -> tuple[list[str], str]:
    """For what is kept about HEAD's history. `read` is the first value of an earlier call, or empty.

    Gives the new such value, and the commits to read: none, `OLD..HEAD`, or all if what is kept must go.
    """
    common = git.common_folder(top)
    cut = common / "shallow" if common else None
    now = [git.commit(top) or "", digest(cut.read_bytes()) if cut and cut.exists() else ""]
    if read == now or not now[0]:
        return now, ""
    goes_on = read[1:] == now[1:] and git.ask(top, "merge-base", "--is-ancestor", read[0], now[0]) is not None
    return now, f"{read[0]}..{now[0]}" if goes_on else now[0]


def changed_since(top: Path, commit: str, folders: list[str]) -> dict[str, Blob | None]:
    """Each file in these folders that may differ on disk from the commit, with what it was there."""
    changed: dict[str, Blob | None] = dict.fromkeys(
        _listing(top, "ls-files", "-z", "--others", "--", *folders)
    )
    fields = _listing(top, *_PLAIN_DIFF, "--raw", "--no-abbrev", commit, "--", *folders)
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        mode, _, name, *_ = details.removeprefix(":").split()
        changed[path] = Blob(name, mode == _SYMLINK) if name.strip("0") else None
    return changed


def staged_changes(top: Path) -> dict[str, str]:
    """What the next commit does to each file, as git's letter. What a merge brings is not this commit's work."""
    changes = _statuses(_listing(top, *_PLAIN_DIFF, "--name-status", "--cached"))
    if changes and (merged := commit_named(top, "MERGE_HEAD")):
        own = set(_listing(top, *_PLAIN_DIFF, "--name-only", "--cached", merged, "--"))
        return {path: status for path, status in changes.items() if path in own}
    return changes


def changes_between(top: Path, old: str, new: str) -> dict[str, str]:
    """Nothing if this clone lacks one of the commits."""
    return _statuses((git.ask(top, *_PLAIN_DIFF, "--name-status", old, new, "--") or "").split("\0")[:-1])


def _statuses(fields: list[str]) -> dict[str, str]:
    return dict(zip(fields[1::2], fields[::2], strict=True))


def staged(top: Path, touched: set[str]) -> Staged:
    on_disk = _statuses(_listing(top, *_PLAIN_DIFF, "--name-status"))
    files, unlike_disk = {}, set(on_disk)
    for line in _listing(top, "ls-files", "-z", "--stage", "-v"):
        details, _, path = line.partition("\t")
        flag, mode, name, stage = details.split()
        # `git add --intent-to-add` lists a file that the commit will not hold.
        if stage == "0" and mode != _SUBMODULE and on_disk.get(path) != "A":
            files[path] = Blob(name, mode == _SYMLINK)
            if flag != "H":  # assume-unchanged or skip-worktree: git has not looked
                unlike_disk.add(path)
    return Staged(files, touched, unlike_disk)


def never_staged(top: Path, folder: str) -> list[str]:
    """The new files in a folder that the next commit would leave out, and that git does not ignore."""
    untracked = ("ls-files", "-z", "--others", "--exclude-standard")
    # Against the index, since a comparison with the disk would look at every file.
    added = (*_PLAIN_DIFF, "--name-only", "--cached", "--diff-filter=A")

    def listed(*command: str) -> set[str]:  # git may be missing, or refuse the repo
        return set(
            (git.ask(top, "--literal-pathspecs", *command, "--", folder, hook_index=True) or "").split("\0")[
                :-1
            ]
        )

    intended = listed(*added, "--ita-visible-in-index")
    return sorted(listed(*untracked) | (intended and intended - listed(*added)))


def _listing(top: Path, *arguments: str) -> list[str]:
    answer = git.ask(top, "--literal-pathspecs", *arguments, hook_index=True)
    if answer is None:
        raise BadInput(f"`git {arguments[0]}` failed in {top}", "`git status` there should say why.")
    return answer.split("\0")[:-1]


def file_events(top: Path, revisions: list[str], paths: list[str]) -> list[FileEvent]:
    """All that these revisions' history did to the files below `paths`, the latest first."""
    # With -c a merge shows only what it did itself, and not what its sides had done.
    log = ("log", "--full-history", "--topo-order", "--root", "-c", "--no-show-signature")
    return _file_events(_listing(top, *log, *_RAW, *revisions, "--", *paths))


def mainline_events(top: Path, paths: list[str], most_commits: int) -> list[FileEvent]:
    """What happened to these files along HEAD's first parents, the latest first. A merge is one change."""
    log = ("log", "--first-parent", "-m", "--root", "--no-show-signature", "--no-follow", f"-{most_commits}")
    listing = git.ask(top, "--literal-pathspecs", *log, *_RAW, "HEAD", "--", *paths)
    return _file_events((listing or "").split("\0")[:-1])


def commit_changes(top: Path, commit: str, paths: list[str]) -> list[FileEvent]:
    """What one commit changed, against each of its parents."""
    return _file_events(
        _listing(
            top, "log", "-1", "--no-walk", "--root", "-m", "--no-show-signature", *_RAW, commit, "--", *paths
        )
    )


def _file_events(fields: list[str]) -> list[FileEvent]:
    found, commit, rest = [], "", iter(fields)
    for field in (field.strip("\n") for field in rest):
        if not field.startswith(":"):
            commit = field or commit
            continue
        parents = len(field) - len(field.lstrip(":"))
        *before, after = (Blob(name) if name.strip("0") else None for name in field.split()[parents + 1 : -1])
        found.append(FileEvent(commit, next(rest), next(filter(None, before), None), after))
    return found
