"""Quick questions to git. They run it directly, since importing GitPython costs more than a whole write."""

import os
import re
from pathlib import Path

# Set by git while it runs a hook. They would point every call at that hook's repo and index.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_LONGEST_URL = 2000


def environment(*, hook_index: bool = False) -> dict[str, str]:
    dropped = set(_HOOK_VARIABLES) - ({"GIT_INDEX_FILE"} if hook_index else set())
    return {name: value for name, value in os.environ.items() if name not in dropped}


def ask(folder: Path, *arguments: str, feed: str = "", hook_index: bool = False) -> str | None:
    """What git prints, or None if it fails, is not installed, or `folder` is in no repo.

    With `hook_index` it reads the temporary index that `git commit -a` or `git commit PATH` made for a hook.
    """
    import subprocess

    try:
        done = subprocess.run(
            ["git", "-c", "safe.bareRepository=explicit", "--no-optional-locks", *arguments],
            cwd=folder,
            env=environment(hook_index=hook_index) | {"GIT_FLUSH": "0"},  # or a log comes a commit at a time
            input=feed.encode(errors="surrogateescape"),
            capture_output=True,
            check=False,
        )
    except OSError:
        return None
    return done.stdout.decode(errors="surrogateescape").removesuffix("\n") if done.returncode == 0 else None


def work_tree(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def index_file(folder: Path) -> Path:
    """Git's index. Outside git, a path where there is none."""
    return folder / (ask(folder, "rev-parse", "--git-path", "index") or ".git/index")


def prefix_of(folder: Path, top: Path) -> str:
    """What git puts before the paths in a folder: nothing at the top, else `a/b/`."""
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)


def branch(folder: Path) -> str | None:
    reference = ask(folder, "symbolic-ref", "--quiet", "HEAD")
    return reference.removeprefix("refs/heads/") if reference else None


def commit(folder: Path) -> str | None:
    return ask(folder, "rev-parse", "--quiet", "--verify", "HEAD")


def visible_files(folder: Path) -> list[str] | None:
    """The files below `folder` that git tracks or would add. None outside git, or in an ignored folder."""
    if work_tree(folder) is None or (work_tree(folder) != folder and ignored(folder, ["."])):
        return None
    listing = ask(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if listing is None else sorted(set(listing.split("\0")) - {""})


def ignored(folder: Path, paths: list[str], *, tracked_too: bool = False) -> set[str]:
    command = ("check-ignore", "-z", "--stdin", *["--no-index"] * tracked_too)
    found = ask(folder, *command, feed="\0".join(paths)) if paths else None
    return set((found or "").split("\0")) - {""}


def repo_address(folder: Path) -> str:
    """The origin's URL without scheme, user, credentials or `.git`; with no remote, the folder's name."""
    url = ask(folder, "config", "--get", "remote.origin.url") if work_tree(folder) else None
    return address_of(url or "") or folder.name or "root"


def address_of(url: str) -> str:
    if len(url) > _LONGEST_URL:
        return ""
    remote = re.fullmatch(r"(?!file:)[\w+.-]+://(?:.*@)?([^/:]+)(?::\d*)?/([^?#]*).*", url)
    remote = remote or re.fullmatch(r"(?:[^/]*@)?([^/:\\]{2,}):(?!//)(.*)", url)
    path = (remote[2] if remote else url.replace("\\", "/")).strip("/").removesuffix(".git").strip("/")
    if remote:
        return f"{remote[1].lower()}/{path}"
    # A clone of a checkout agrees with that checkout, which goes by its folder's name.
    is_bare = re.search(r"[^/\\]\.git/?$", url)
    return path.removeprefix("file:").lstrip("./") if is_bare else path.rpartition("/")[2]


def common_folder(top: Path) -> Path | None:
    """The git folder that all of a clone's worktrees share. Read from disk, since every write asks."""
    folder = top / ".git"
    try:
        if folder.is_file():
            folder = top / folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        if (folder / "commondir").is_file():
            folder /= (folder / "commondir").read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return None
    return folder.resolve() if (folder / "objects").is_dir() and (folder / "HEAD").exists() else None


def checkouts(top: Path) -> list[Path]:
    """The clone's main checkout and its linked worktrees."""
    lines = (ask(top, "worktree", "list", "--porcelain") or "").split("\n")
    return list(
        {top, *(Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree "))}
    )
