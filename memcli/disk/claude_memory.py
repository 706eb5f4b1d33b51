"""Where Claude Code keeps the notes that it writes about a repo, and which of them it loads by itself.

Every command asks, so this imports next to nothing.
"""

import json
import os
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.errors import BadInput

INDEX_NAME = "MEMORY.md"
INDEX_LINES, INDEX_BYTES = 200, 25_000  # all that Claude Code loads of the index
LONGEST_NAME = 200  # of a project's folder; a digest stands for the rest
_MOST_FOLDERS = 50  # a setting may name a folder that holds much else
_POINTER = r"(?m)^[ \t]*[-*+] +\**\[[^\n]{0,300}?\]\((?:\./)?([^)\n]{1,300})\).*\n?"
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


def folder_of(root: Path) -> Path | None:
    """For the repo at `root`. None if that memory is turned off."""
    top = git.work_tree(root) or root
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    own, main = Path(os.path.expanduser(chosen or "~/.claude")), _main_checkout(top)
    users = _json_at(own / "settings.json")
    repos = _json_at(top / ".claude/settings.json") | _json_at(top / ".claude/settings.local.json")
    # Or any cloned repo could have a folder of the user's documents read out to their agents.
    if "autoMemoryDirectory" in repos and not _is_trusted(main, own if chosen else Path.home()):
        del repos["autoMemoryDirectory"]
    managed = _json_at(Path(_MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json"))
    settings = users | repos | managed
    is_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on")
    if is_off or settings.get("autoMemoryEnabled") is False:
        return None
    moved = settings.get("autoMemoryDirectory")
    if isinstance(moved, str) and "\0" not in moved and os.path.isabs(os.path.expanduser(moved)):
        return Path(os.path.expanduser(moved))
    name = (chosen and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")) or project_name(main)
    return (own / "projects" / name / "memory").absolute()


def notes_of(root: Path) -> tuple[Path, list[str]]:
    """The folder, and the paths of the notes in it."""
    folder, found = folder_of(root), list[str]()
    for count, (parent, below, names) in enumerate(os.walk(folder) if folder else (), 1):
        below[:] = sorted(name for name in below if name[0] != ".") if count < _MOST_FOLDERS else []
        notes = (Path(parent, name) for name in names if name.endswith(".md") and name[0] != ".")
        found += [note.relative_to(folder or root).as_posix() for note in notes]
    return folder or root, sorted(found)


def without_pointers(index: str, notes: Collection[str]) -> str:
    """An index's own text. A line that leads to a note only repeats that note."""
    return re.sub(_POINTER, lambda line: "" if line[1] in notes else line[0], index)


def loaded(root: Path) -> list[str]:
    """The start of the index, and the notes that it names, which Claude Code opens as it needs them."""
    folder, notes = notes_of(root)
    if INDEX_NAME not in notes:
        return []
    start = _text_at(folder / INDEX_NAME).encode()[:INDEX_BYTES].decode(errors="ignore")
    start = "\n".join(start.split("\n")[:INDEX_LINES])
    named = sorted(set(re.findall(_POINTER, start)).intersection(notes))
    return [without_pointers(start, notes), *(_text_at(folder / name) for name in named)]


def _main_checkout(top: Path) -> Path:
    """All worktrees share its folder."""
    common = git.common_folder(top)
    if common is None or not (common / "worktrees").is_dir() or (top / ".git").is_dir():
        return top
    return common.parent if common.name == ".git" else common


def project_name(checkout: Path) -> str:
    """As JavaScript makes it, which counts in UTF-16 units."""
    data = os.fspath(checkout).encode("utf-16-le", errors="surrogatepass")
    units = [int.from_bytes(data[at : at + 2], "little") for at in range(0, len(data), 2)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= LONGEST_NAME:
        return name
    total, digits = 0, ""
    for unit in units:
        total = (total * 31 + unit) % 2**32
    total = min(total, 2**32 - total)
    while total or not digits:
        total, digit = divmod(total, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:LONGEST_NAME]}-{digits}"


def _is_trusted(checkout: Path, home: Path) -> bool:
    """Whether the user has told Claude Code to trust this repo's settings."""
    projects = _json_at(home / ".claude.json").get("projects")
    with suppress(LookupError, TypeError):
        return projects is not None and projects[checkout.as_posix()]["hasTrustDialogAccepted"] is True
    return False


def _json_at(file: Path) -> dict[str, Any]:
    with suppress(BadInput, ValueError, RecursionError):
        if isinstance(value := json.loads(read_bytes(file)), dict):
            return value
    return {}


def _text_at(file: Path) -> str:
    from memcli.record.encoding import text_of

    try:
        return text_of(read_bytes(file))
    except (BadInput, ValueError):
        return ""
