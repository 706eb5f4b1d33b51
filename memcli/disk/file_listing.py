"""Listing a folder's files as git would, also outside git. Libraries for .gitignore backtrack, and can hang."""

import os
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.encoding import decode
from memcli.record.globs import reached_by

_NEVER_LISTED = frozenset([".git", ".mem", "node_modules", ".venv", "__pycache__"])


class IgnoreRule(NamedTuple):
    steps: list[str]
    ignores: bool
    folders_only: bool


def list_files(folder: Path) -> list[str]:
    """Relative paths of the files and symlinks below `folder` that no .gitignore hides."""
    paths = git.visible_files(folder)
    if paths is None:
        paths = sorted(_walk(folder, "", []))
    return [path for path in paths if _NEVER_LISTED.isdisjoint(path.split("/"))]


def _walk(folder: Path, prefix: str, rules: list[tuple[str, list[IgnoreRule]]]) -> list[str]:
    if prefix.count("/") > limits.FOLDER_DEPTH:
        raise BadInput(f"{folder}: folders are nested more than {limits.FOLDER_DEPTH} deep")
    ignore_file = folder / ".gitignore"
    if ignore_file.is_file() and not ignore_file.is_symlink():
        rules = [(prefix, parse_rules(decode(read_bytes(ignore_file, limits.CONFIG_BYTES))[0])), *rules]
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = prefix + entry.name + ("/" if is_folder else "")
            verdicts = (verdict(own, path.removeprefix(base)) for base, own in rules)
            if entry.name in _NEVER_LISTED or next((v for v in verdicts if v is not None), False):
                continue
            found += _walk(folder / entry.name, path, rules) if is_folder else [path]
    return found


def parse_rules(text: str) -> list[IgnoreRule]:
    rules = []
    for raw in text.splitlines():
        line = raw.rstrip(" ")
        line += " " * (line.endswith("\\") and line != raw)
        pattern = line.removeprefix("!").rstrip("/")
        if not pattern or line.startswith("#"):
            continue
        steps = [_as_fnmatch(step) for step in pattern.removeprefix("/").split("/")]
        steps = steps if "/" in pattern else ["**", *steps]
        steps += ["*"] * (steps[-1] == "**")  # all that is in a folder, but not the folder
        rules.append(IgnoreRule(steps, not line.startswith("!"), line.endswith("/")))
    return rules


def verdict(rules: list[IgnoreRule], path: str) -> bool | None:
    """Whether the last rule that is about `path` ignores it. A folder's path ends in a slash."""
    parts = path.removesuffix("/").split("/")
    for rule in reversed(rules):
        if (path.endswith("/") or not rule.folders_only) and len(parts) in reached_by(rule.steps, parts):
            return rule.ignores
    return None


def _as_fnmatch(step: str) -> str:
    first, *escaped = step.replace("[^", "[!").split("\\")
    return first + "".join(
        f"[{rest[0]}]{rest[1:]}" if rest[:1] in ("*", "?", "[") else rest for rest in escaped
    )
