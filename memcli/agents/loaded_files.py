"""What Claude Code has read by itself before the first prompt."""

import os
import re
from pathlib import Path

from memcli.agents.known_clients import claude_folder
from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.formats.agents.claude_md import IMPORT_HOPS

_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT = re.compile(r"(?<!\S)@([^\s`]+)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_SCOPED = re.compile(r"---\r?\n(?:(?!---).*\n)*?paths:")


def _words(text: str) -> str:
    """Only the words, since an agent file may hold a memory as a list item or under a deeper heading."""
    return " " + " ".join(re.findall(r"\w+", text)) + " "


def _read(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig", errors="replace")
    except (BadInput, ValueError):
        return ""


class Loaded:
    def __init__(self, start: Path) -> None:
        folders = (start, *start.parents)
        files = [claude_folder() / "CLAUDE.md", *(folder / name for folder in folders for name in _NAMES)]
        if not any(file.exists() for file in files[1:]):
            files += [folder / "AGENTS.md" for folder in folders]
        for rules in (claude_folder() / "rules", *(folder / ".claude/rules" for folder in folders)):
            files += [rule for rule in rules.rglob("*.md") if not _SCOPED.match(_read(rule))]
        texts: dict[Path, str] = {}
        for _ in range(IMPORT_HOPS + 1):
            new = {file: _read(file) for file in files if file not in texts}
            texts |= new
            files = [
                file.parent / os.path.expanduser(name.rstrip(".,;:)"))
                for file, text in new.items()
                for name in _IMPORT.findall(_CODE.sub("", text))
            ]
        self._text = _words("\n".join(texts.values()))

    def holds(self, body: str) -> bool:
        return _words(body) in self._text
