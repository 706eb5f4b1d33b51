"""What a client has read by itself. `make clients` holds this to what the real ones do."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcli.agents import known_clients
from memcli.agents.client_names import CLAUDE_CODE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE
from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.record.encoding import text_of
from memcli.record.globs import covers

_CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT_HOPS = 4
_IMPORT = re.compile(r"(?<!\S)@([^\s`]+)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_HEADER = re.compile(r"---\r?\n(?:(?!---).*\n)*")
_CODEX_BYTES = 32_768  # for all of a project's files together


def _words(text: str) -> str:
    """Only the words, since an agent file may hold a memory as a list item or under a deeper heading."""
    return " " + " ".join(re.findall(r"\w+", text)) + " "


def _read(path: Path) -> str:
    try:
        return text_of(read_bytes(path))
    except (BadInput, ValueError):
        return ""


def _first(*files: Path) -> list[Path]:
    return [file for file in files if os.path.exists(file)][:1]


def gemini_file_names(root: Path) -> list[str]:
    from memcli.agents.setup import jsonc

    for settings in (root / ".gemini/settings.json", known_clients.folder_of(GEMINI) / "settings.json"):
        with suppress(BadInput):
            if names := jsonc.get(_read(settings), ("context", "fileName")):
                return list(map(str, names)) if isinstance(names, list) else [str(names)]
    return ["GEMINI.md"]


class Loaded:
    def __init__(self, client: str, root: Path, start: Path, opened: list[str]) -> None:
        """`opened` are the files that the agent has read with its file tools, from the root."""
        self._root, self._start, self._opened = root, start, opened
        self._home = known_clients.folder_of(client)
        self._top = next((one for one in (root, *root.parents) if (one / ".git").exists()), root)
        self._chain = [one for one in (start, *start.parents) if one.is_relative_to(self._top)][::-1]
        visited = {folder for file in opened for folder in (root / file).parents}
        self._folders = [*self._chain, *(one for one in visited if start in one.parents)]
        readers = {
            CLAUDE_CODE: self._claude_code,
            CODEX: self._codex,
            COPILOT: self._copilot,
            CURSOR: self._cursor,
            GEMINI: self._gemini,
            OPENCODE: self._opencode,
        }
        self._text = _words("\n".join(readers[client]()))

    def holds(self, text: str) -> bool:
        return _words(text) in self._text

    def _named(self, *names: str) -> list[Path]:
        return [folder / name for folder in self._folders for name in names]

    def _claude_code(self) -> Iterator[str]:
        above = [self._start, *self._start.parents]
        self._folders += self._top.parents
        own = self._home / "CLAUDE.md"
        has_its_own = _first(*{folder / name for folder in above for name in _CLAUDE_NAMES} - {own})
        yield from _with_imports([own])
        # An import from outside the folder that it was started in waits for the user's approval.
        yield from _with_imports(self._named(*_CLAUDE_NAMES if has_its_own else ["AGENTS.md"]), self._start)
        for rules in {self._home / "rules", *(folder / ".claude/rules" for folder in above)}:
            yield from self._rules(rules, "*.md", "paths", unscoped=True)

    def _codex(self) -> Iterator[str]:
        own, *project = (
            "".join(map(_read, _first(folder / "AGENTS.override.md", folder / "AGENTS.md")))
            for folder in (self._home, *self._chain)
        )
        yield own
        yield "\n".join(project).encode()[:_CODEX_BYTES].decode(errors="ignore")

    def _copilot(self) -> Iterator[str]:
        yield from _with_imports(self._named("AGENTS.md", "CLAUDE.md"))
        own = [self._home / "copilot-instructions.md", self._top / ".github/copilot-instructions.md"]
        yield from map(_read, [*own, *self._named("GEMINI.md")])
        yield from self._rules(self._top / ".claude/rules", "*.md", "paths", unscoped=True)
        yield from self._rules(self._top / ".github/instructions", "*.instructions.md", "applyTo")

    def _cursor(self) -> Iterator[str]:
        yield from map(_read, self._named("AGENTS.md"))
        for rules in self._named(".cursor/rules"):
            yield from self._rules(rules, "*.mdc", "globs")

    def _gemini(self) -> Iterator[str]:
        names = gemini_file_names(self._start)
        return _with_imports([*(self._home / name for name in names), *self._named(*names)])

    def _opencode(self) -> Iterator[str]:
        files = _first(self._home / "AGENTS.md", Path.home() / ".claude/CLAUDE.md")
        name = "AGENTS.md" if _first(*(folder / "AGENTS.md" for folder in self._chain)) else "CLAUDE.md"
        files += [folder / name for folder in self._chain]
        for folder in self._folders[len(self._chain) :]:
            files += _first(folder / "AGENTS.md", folder / "CLAUDE.md")
        return map(_read, files)

    def _rules(self, folder: Path, pattern: str, field: str, *, unscoped: bool = False) -> Iterator[str]:
        """`field` holds a rule's globs. `unscoped` says whether one without any is loaded."""
        for text in map(_read, folder.rglob(pattern)):
            header = found[0] if (found := _HEADER.match(text)) else ""
            if field == "globs" and re.search(r"(?m)^alwaysApply: *true", header):
                yield text
            elif field not in header:
                yield text * unscoped
            elif self._opened or "**" in header:
                from memcli.formats import front_matter

                globs = front_matter.as_globs(front_matter.fields(header).get(field))
                if "**" in globs or any(covers(globs, file) for file in self._opened):
                    yield text


def _with_imports(files: list[Path], within: Path | None = None) -> Iterator[str]:
    texts: dict[Path, str] = {}
    for _ in range(_IMPORT_HOPS + 1):
        new = {file: _read(file) for file in files if file not in texts}
        texts |= new
        imported = (
            Path(os.path.normpath(file.parent / os.path.expanduser(name.rstrip(".,;:)"))))
            for file, text in new.items()
            for name in _IMPORT.findall(_CODE.sub("", text))
        )
        files = [file for file in imported if within is None or file.is_relative_to(within)]
    return iter(texts.values())
