"""Where a text comes from decides who sees it. Import, adopt, bundles and learn all ask here."""

import os
from collections.abc import Collection
from pathlib import Path

from memcli.disk import git
from memcli.disk.clone_folder import user_home

PERSONAL_NAME = "CLAUDE.local.md"
_IN_THE_HOME = (
    ".agents",
    ".aim",
    ".claude",
    ".cline",
    ".codeium",
    ".codex",
    ".copilot",
    ".cursor",
    ".gemini",
    ".serena",
    ".windsurf",
    "Cline",
    "Documents/Cline",
)
_AMONG_SETTINGS = ("Claude", "Code", "Cursor", "Windsurf", "github-copilot", "opencode")
_BY_VARIABLE = {"CLAUDE_CONFIG_DIR": "", "CODEX_HOME": "", "COPILOT_HOME": "", "GEMINI_CLI_HOME": ".gemini"}


def why_private(
    files: Collection[Path], repo: Path | None, *, is_sensitive: bool = False, by_name_only: bool = False
) -> dict[Path, str]:
    """The files whose text stays private until a person shares it, each with the reason.

    `is_sensitive` is a bundle's own word for the text. `by_name_only` is for files that are read in place.
    """
    reasons = {file: "it is a personal file" for file in files if file.name == PERSONAL_NAME}
    if by_name_only:
        return reasons
    if is_sensitive:
        return dict.fromkeys(files, "the bundle marks it as sensitive")
    # Some clients keep their worktrees in their own folder, and a repo there is still the team's.
    own = _own_folders()
    above_the_repo = [folder for folder in own if repo and repo.is_relative_to(folder)]
    real = {file: Path(os.path.realpath(file)) for file in files}
    by_top: dict[Path | None, list[Path]] = {}
    tops = {folder: git.work_tree(folder) for folder in {path.parent for path in real.values()}}
    for file, path in real.items():
        by_top.setdefault(tops[path.parent], []).append(file)
        holding = own.intersection((path, *path.parents, *Path(os.path.abspath(file)).parents))
        if holding.difference(above_the_repo if repo and path.is_relative_to(repo) else ()):
            reasons.setdefault(file, "it is in an agent's own folder")
    for top, group in by_top.items():
        names = {real[file].relative_to(top).as_posix(): file for file in group} if top else {}
        for name in git.ignored(top, [f"./{name}" for name in names]) if top else ():
            reasons.setdefault(names[name.removeprefix("./")], "git ignores it")
    return reasons


def _own_folders() -> set[Path]:
    home = Path.home()
    settings = [home / ".config", home / "Library/Application Support"]
    settings += [Path(value) for name in ("XDG_CONFIG_HOME", "APPDATA") if (value := os.environ.get(name))]
    folders = [user_home(), *(home / name for name in _IN_THE_HOME)]
    folders += [folder / name for folder in settings for name in _AMONG_SETTINGS]
    folders += [Path(value, below) for name, below in _BY_VARIABLE.items() if (value := os.environ.get(name))]
    return {Path(spell(one.expanduser())) for one in folders for spell in (os.path.abspath, os.path.realpath)}
