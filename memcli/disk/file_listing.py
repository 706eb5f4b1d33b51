"""Listing a folder's files as git would."""

import os
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.disk.gitignore import IgnoreRule, parse_rules, verdict
from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.encoding import decode

_NEVER_LISTED = frozenset([".git", ".mem", "node_modules", ".venv", "__pycache__"])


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
