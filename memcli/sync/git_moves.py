"""Whether a person deleted something from a file, or git took the file back to a state without it.

A checkout, stash, reset, revert or one side of a merge all leave a file that lacks an entry. When in doubt,
it was git.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from memcli.disk import git, git_history
from memcli.disk.git_history import Blob, FileEvent
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import BadInput, Problem, notice
from memcli.formats import line_endings
from memcli.formats.documents import read_text
from memcli.formats.model import Source, home_of
from memcli.record.model import Address, Record
from memcli.store import uncommitted
from memcli.sync.destination import existing

Holds = Callable[[str], bool]  # given a version of the file
_UNFINISHED = ("MERGE_HEAD", "REVERT_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "SQUASH_MSG")
_MOST_COMMITS = 200


class GitMoves:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._kept: dict[str, list[str]] = {}
        self._text, self._commits = cache(self._read), cache(self._log)
        self._version, self._titles = cache(self._text_at), cache(self._titles_in)

    def notices(self) -> list[Problem]:
        return [
            notice(
                path,
                f"git took this file back to a state without {', '.join(keys[:5])}; nothing was archived",
            )
            for path, keys in self._kept.items()
        ]

    def took_out(self, record: Record, beside: list[Record], *, several: bool) -> bool:
        """For a record of a file's owner. Those `beside` it are still in the file."""
        outside, path = home_of(record) or ("", "")
        source = (record.text("mem.origin"), path)

        def holds(one: Record) -> Holds:
            is_part = "mem.position" in one.attributes
            return lambda text: one.title in self._titles(*source, text) if is_part else bool(text.strip())

        others = list(map(holds, beside))
        return not outside and self.took(path, record.key, holds(record), others, several=several)

    def took(self, path: str, key: str, holds: Holds, others: list[Holds], *, several: bool) -> bool:
        """One thing alone that a commit deleted is a deletion, even if that leaves an earlier state."""
        if not (self._top and self._went_back(path, holds, others, several)):
            return False
        self._kept.setdefault(path, []).append(key)
        return True

    def known_record_ids(self) -> set[str]:
        """As they stand in the names of the record files that any commit or this clone has had."""
        names = (
            git.ask(self._root, "log", "--all", "--format=", "--name-only", "--", f"{STORE_NAME}/records")
            or ""
        )
        names += "\n".join(["", *uncommitted.names(self._root)])
        return set(re.findall(r"\.([0-9a-f]+)\.\w+\"?$", names, re.MULTILINE))

    def is_an_earlier_state(self, path: str) -> bool:
        now = self._on_disk(path)
        return bool(self._top and now) and now in (self._text(one.before) for one in self._commits(path))

    def _went_back(self, path: str, holds: Holds, others: list[Holds], several: bool) -> bool:
        staged, commits = self._version(":0", path), self._commits(path)
        if staged is not None and holds(staged):
            return False  # git's moves change the index too
        if self._is_unfinished:
            return True
        if staged is None and not commits:
            return False
        if holds(self._version("HEAD", path) or ""):
            return staged is not None and staged in (self._text(one.before) for one in commits)
        for at, commit in enumerate(commits):
            held, holds_after = holds(self._text(commit.before)), holds(self._text(commit.after))
            if holds_after and not held:
                return True  # no commit deleted it, so a merge dropped it
            if held and not holds_after:
                is_earlier = commit.after is not None and commit.after in (
                    one.before for one in commits[at + 1 :]
                )
                message = git.ask(self._root, "log", "-1", "--format=%B", commit.commit) or ""
                return "This reverts commit" in message or (several and is_earlier)
        # It was never committed. If the file still has something else of that age, git has not touched it.
        return all(other(staged or "") for other in others)

    @cached_property
    def _top(self) -> Path | None:
        return git.work_tree(self._root) if git.ask(self._root, "rev-parse", "--git-dir") else None

    @cached_property
    def _is_unfinished(self) -> bool:
        folder = self._root / (git.ask(self._root, "rev-parse", "--git-dir") or "")
        return any((folder / name).exists() for name in _UNFINISHED) or bool(
            git.ask(self._root, "ls-files", "-u")
        )

    def _log(self, path: str) -> list[FileEvent]:
        if not (self._top and git.commit(self._top)):
            return []
        from_top = (self._root / path).relative_to(self._top).as_posix()
        return git_history.file_events(self._top, ["--no-merges", f"-{_MOST_COMMITS}", "HEAD"], [from_top])

    def _text_at(self, revision: str, path: str) -> str | None:
        name = git.ask(self._root, "rev-parse", "--quiet", "--verify", f"{revision}:./{path}")
        return self._text(Blob(name)) if name else None

    def _read(self, blob: Blob | None) -> str:
        return _text_of(git_history.read_blobs(self._top, [blob])[blob]) if blob and self._top else ""

    def _on_disk(self, path: str) -> str:
        return _text_of(existing(self._root, path) or b"")

    def _titles_in(self, format_name: str, path: str, text: str) -> set[str]:
        with suppress(BadInput):
            document, _ = read_text(Source(format_name, path), text, {}, Address("repo", ""))
            return {record.title for record in document.records}
        return set()


def _text_of(data: bytes) -> str:
    try:
        return line_endings.to_text(data)[0]
    except BadInput:
        return ""
