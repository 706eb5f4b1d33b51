"""A pool's git checkout under the user's home."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memcli.disk import git
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.errors import Declined
from memcli.pools import urls

FETCHED, SYNCED = "refs/mem/fetched", "refs/mem/synced"
STORE_FILES = (STORE_NAME, f":(exclude){STORE_NAME}/local")
_WAIT_SECONDS = 300
# The content is untrusted: none of it may become a hook, a link or a filter's input.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.symlinks=false",
    "core.fsmonitor=false",
    "core.longpaths=true",
)
_ATTRIBUTES = b"* -text -filter -ident -working-tree-encoding\n"


class Checkout:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = Folder(path / STORE_NAME)

    @property
    def url(self) -> str:
        return git.ask(self.path, "config", "--local", "--get", "remote.origin.url") or ""

    def start(self, url: str) -> None:
        self.git("init", "-q")
        self.git("config", "remote.origin.url", url)
        (self.path / ".git/info").mkdir(exist_ok=True)
        (self.path / ".git/info/attributes").write_bytes(_ATTRIBUTES)

    def git(self, *arguments: str, feed: str = "", aside: bool = False) -> str:
        """With `aside` it works on a scratch index."""
        environment = git.environment() | {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "LC_ALL": "C"}
        environment.setdefault("GIT_TERMINAL_PROMPT", str(int(os.isatty(0))))
        if aside:
            environment["GIT_INDEX_FILE"] = str(self.path / ".git/mem-index")
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *settings, "--git-dir=.git", "--work-tree=.", *arguments],
                cwd=self.path,
                env=environment,
                input=feed.encode(errors="surrogateescape"),
                capture_output=True,
                check=False,
                timeout=_WAIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Declined(f"`git {arguments[0]}` gave no answer in five minutes") from None
        except OSError as error:
            raise Declined(f"git cannot be run: {error.strerror}") from None
        if done.returncode:
            url, cause = self.url, " ".join(done.stderr.decode(errors="replace").split())
            raise Declined(f"`git {arguments[0]}` failed: {cause.replace(url, urls.public(url))}")
        return done.stdout.decode(errors="surrogateescape").removesuffix("\n")

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Apart from the store's lock, so that no write waits for the network."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.path / ".git/mem-lock", timeout=_WAIT_SECONDS):
                yield
        except Timeout:
            raise Declined("another process has been syncing this pool for five minutes") from None

    def files(self, revision: str) -> dict[str, str]:
        """For each path, its mode, type and object."""
        lines = self.git("ls-tree", "-r", "-z", revision).split("\0")[:-1]
        return {path: entry for entry, _, path in (line.partition("\t") for line in lines)}

    def fetch(self) -> str:
        """The remote's latest commit, provided that it is a pool and safe to check out."""
        self.git("fetch", "-q", "--no-tags", "--no-recurse-submodules", "origin", f"+main:{FETCHED}")
        files = self.files(FETCHED)
        for path, entry in files.items():
            top, _, rest = path.lower().partition("/")
            if top == STORE_NAME and (not entry.startswith("100") or rest.split("/")[0] in ("", "local")):
                raise Declined(f"the pool holds {path}, which no store may", "An admin must remove it.")
        if not any(path.startswith(f"{STORE_NAME}/members/") for path in files):
            raise Declined("this repository is not a pool", "`mem pool create` makes one in an empty one.")
        return self.git("rev-parse", FETCHED)

    def snapshot(self) -> str:
        """The tree of the files as they are now. The caller holds the store's lock."""
        names = self.git("ls-files", "-z", "--cached", "--others", "--", *STORE_FILES)
        self.git("update-index", "--add", "--remove", "-z", "--stdin", feed=names)
        return self.git("write-tree")

    def unpushed(self) -> list[str]:
        changed = self.git("diff", "-z", "--name-only", "--no-renames", SYNCED, "--", *STORE_FILES)
        new = self.git("ls-files", "-z", "--others", "--", *STORE_FILES)
        return sorted({*changed.split("\0"), *new.split("\0")} - {""})

    def commit_on(
        self, parent: str, entries: dict[str, str | None], message: str, *, is_anonymous: bool = False
    ) -> str:
        """A commit with these entries of `files` set or removed. The working tree stays as it is."""
        lines = (f"{entry or '0 ' + '0' * len(parent)}\t{path}\0" for path, entry in sorted(entries.items()))
        self.git("read-tree", parent, aside=True)
        self.git("update-index", "-z", "--index-info", feed="".join(lines), aside=True)
        author = ("-c", "user.name=mem", "-c", "user.email=") if is_anonymous else ()
        return self.git(
            *author, "commit-tree", self.git("write-tree", aside=True), "-p", parent, feed=message + "\n"
        )

    def move_to(self, commit: str, synced: str) -> None:
        self.git("reset", "-q", "--hard", commit)
        self.git("update-ref", SYNCED, synced)

    def push(self, commit: str) -> None:
        self.git("push", "-q", "origin", f"{commit}:refs/heads/main")
        self.git("update-ref", SYNCED, commit)
