"""Anthropic's memory tool: its six commands and their replies."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from memcli.adapters import common
from memcli.adapters.files import Files
from memcli.errors import MemError
from memcli.formats.memory_tool_files import ROOT, is_inside

try:
    from anthropic.lib.tools import ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool
    from anthropic.types import beta
except ImportError as error:
    raise common.missing_extra("anthropic", error) from error

__all__ = ["MemoryTool"]

_MOST_LINES = 999_999
_AROUND = 2  # lines on each side of a change


class MemoryTool(BetaAbstractMemoryTool):
    """The store of `repo` as the /memories of `agent`. Pass it to a tool runner."""

    def __init__(
        self,
        repo: str | Path = ".",
        *,
        agent: str = "claude",
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._connection = common.connect(repo, agent, "memory-tool")

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = _path(command, "path")
        with self._files() as files:
            if path not in files.at:
                if path != ROOT and not files.under(path):
                    raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
                return _listing(files, path)
            lines = files.read(path).split("\n")
        if len(lines) > _MOST_LINES:
            raise ToolError(f"File {path} exceeds maximum line limit of {_MOST_LINES:,} lines.")
        first, last = _range(command.view_range, len(lines))
        return f"Here's the content of {path} with line numbers:\n{_numbered(lines, first, last)}"

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path = _path(command, "path")
        with self._files() as files:
            _, masked = files.save(path, _text(command, "file_text"))
        return f"File created successfully at: {path}{_masking(masked)}"

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        path, old, new = _path(command, "path"), _text(command, "old_str"), _text(command, "new_str", "")
        if not old:
            raise ToolError("Error: `old_str` must not be empty")
        with self._files() as files:
            if path not in files.at:
                raise ToolError(f"Error: The path {path} does not exist. Please provide a valid path.")
            text = files.at[path].text
            line = _only_line(text, old, path)
            stored, masked = files.save(path, text.replace(old, new, 1))
        snippet = _numbered(stored.split("\n"), max(line - _AROUND, 1), line + new.count("\n") + _AROUND)
        return f"The memory file has been edited.\n{snippet}{_masking(masked)}"

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        path, new, after = _path(command, "path"), _text(command, "insert_text"), command.insert_line
        with self._files() as files:
            if path not in files.at:
                raise ToolError(f"Error: The path {path} does not exist")
            text = files.at[path].text
            lines = re.findall(r"[^\n]*\n|[^\n]+", text)
            if type(after) is not int or not 0 <= after <= len(lines):
                raise ToolError(
                    f"Error: Invalid `insert_line` parameter: {after}. "
                    f"It should be within the range of lines of the file: [0, {len(lines)}]"
                )
            end = "\r\n" if "\r\n" in text else "\n"
            head = "".join(line if line.endswith("\n") else line + end for line in [*lines[:after], new])
            _, masked = files.save(path, head + "".join(lines[after:]))
        return f"The file {path} has been edited.{_masking(masked)}"

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        path = _path(command, "path")
        with self._files() as files:
            _require_removable(files, path, "delete")
            files.delete(path)
        return f"Successfully deleted {path}"

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = _path(command, "old_path"), _path(command, "new_path")
        with self._files() as files:
            _require_removable(files, old, "rename")
            if files.under(new):
                raise ToolError(f"Error: The destination {new} already exists")
            if new.startswith(f"{old}/"):
                raise ToolError(f"Error: Cannot move {old} into itself")
            files.move(old, new)
        return f"Successfully renamed {old} to {new}"

    @contextmanager
    def _files(self) -> Iterator[Files]:
        try:
            with self._connection.workspace() as workspace:
                yield Files(workspace)
        except MemError as error:
            raise ToolError(f"Error: {error}") from error


def _text(command: object, field: str, default: str | None = None) -> str:
    """The SDK builds a command without validating it."""
    value = getattr(command, field, None)
    value = default if value is None else value
    if not isinstance(value, str):
        raise ToolError(f"Error: `{field}` must be a string")
    return value


def _path(command: object, field: str) -> str:
    given = _text(command, field)
    path = "/" + "/".join(name for name in given.split("/") if name not in ("", "."))
    if not given.startswith("/") or not (path == ROOT or is_inside(path)):
        raise ToolError(f"Error: The path {given!r} is not a valid path inside {ROOT}")
    return path


def _require_removable(files: Files, path: str, verb: str) -> None:
    if path == ROOT:
        raise ToolError(f"Error: Cannot {verb} the {ROOT} directory itself")
    if not files.under(path):
        raise ToolError(f"Error: The path {path} does not exist")


def _only_line(text: str, old: str, path: str) -> int:
    starts = [match.start() for match in re.finditer(f"(?={re.escape(old)})", text)]
    if not starts:
        raise ToolError(f"No replacement was performed, old_str `{old}` did not appear verbatim in {path}.")
    numbers = [text.count("\n", 0, starts[0]) + 1]
    for previous, start in pairwise(starts):
        numbers.append(numbers[-1] + text.count("\n", previous, start))
    if len(starts) > 1:
        raise ToolError(
            f"No replacement was performed. Multiple occurrences of old_str `{old}` in lines: "
            f"{', '.join(map(str, dict.fromkeys(numbers)))}. Please ensure it is unique"
        )
    return numbers[0]


def _range(asked: object, count: int) -> tuple[int, int]:
    match asked:
        case None:
            return 1, count
        case [int(first), int(last)] if 1 <= first <= count and (last == -1 or last >= first):
            return first, count if last == -1 else last
    raise ToolError(
        f"Error: Invalid `view_range` parameter: {asked}. "
        f"It should be within the range of lines of the file: [1, {count}]"
    )


def _numbered(lines: list[str], first: int, last: int) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))


def _listing(files: Files, folder: str) -> str:
    sizes = Counter({folder: 0})
    for path in files.under(folder):
        names = path.removeprefix(f"{folder}/").split("/")
        size = len(files.at[path].text.encode())
        sizes[folder] += size
        for depth, name in enumerate(names[:2], 1):
            if name.startswith(".") or name == "node_modules":
                break
            sizes["/".join([folder, *names[:depth]]) + "/" * (depth < len(names))] += size
    rows = "\n".join(f"{_size(size)}\t{path}" for path, size in sizes.items())
    return (
        f"Here're the files and directories up to 2 levels deep in {folder}, "
        f"excluding hidden items and node_modules:\n{rows}"
    )


def _size(size: int) -> str:
    unit, scale = ("B", 1) if size < 2**10 else ("K", 2**10) if size < 2**20 else ("M", 2**20)
    return f"{size / scale:.1f}".removesuffix(".0") + unit


def _masking(kinds: list[str]) -> str:
    return f"\nNote: secrets are not stored. Masked in this file: {', '.join(kinds)}." if kinds else ""
