"""The repo's formatters and linters, and keeping them away from the store."""

import re
from pathlib import Path

from memcli.disk.config import Config
from memcli.disk.files import existing
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput

# Both tools take the config that is nearest to a file, so the repo's own need not change.
_IGNORES = {
    ".prettierrc": b'{ "parser": "markdown", "requirePragma": true }\n',
    "biome.json": b'{ "root": false, "files": { "includes": ["!**"] } }\n',
}
_PRE_COMMIT, _MARKDOWNLINT = ".pre-commit-config.yaml", ".markdownlintignore"
_CONFIGS = re.compile(
    r"prettier|biome|markdownlint|mdformat|pre-commit|^(package\.json|pyproject\.toml|tox\.ini|[Mm]akefile|justfile)$"
)
_PATTERN, _LINE = "^[.]mem/", ".mem/\n"
_EXCLUDE = re.compile(r"""^exclude:\s*(?:[|>][-+]?\s*)?["']?(?:\(\?\w+\))?""", re.MULTILINE)


def in_use(root: Path) -> str:
    """The names and texts of the files at the root that would mention such a tool."""
    names = sorted(path.name for path in root.iterdir() if _CONFIGS.search(path.name))
    return "\n".join(f"{name}\n{_text(root, name)}" for name in names if name != _MARKDOWNLINT)


def store_files(store: Folder) -> dict[str, bytes | None]:
    """Those that keep formatters out.

    Editors run Prettier in any repo, and Biome only in one that is set up for it.
    """
    used = in_use(store.path.parent)
    files = {name: data for name, data in _IGNORES.items() if name != "biome.json" or "biome" in used}
    if "mdformat" in used:  # it rewrites every .md file, front matter and all, and cannot be told not to
        files["config.toml"] = Config(store).edited({"records.avoid_md_suffix": True})
    return {**files}


def ignores(root: Path, *, wanted: bool) -> dict[str, bytes | None]:
    """The repo's own files that must change to ignore the store, or to stop doing so."""
    changed = {_PRE_COMMIT: _excluding(_text(root, _PRE_COMMIT), wanted)}
    lines = _text(root, _MARKDOWNLINT)
    if not wanted:
        changed[_MARKDOWNLINT] = lines.removeprefix(_LINE)
    elif "markdownlint" in in_use(root) and ".mem" not in lines:
        changed[_MARKDOWNLINT] = _LINE + lines
    return {
        name: text.encode(errors="surrogateescape") or None
        for name, text in changed.items()
        if text != _text(root, name)
    }


def _excluding(config: str, wanted: bool) -> str:
    from memcli.record.yaml_read import load_yaml

    if not wanted:
        return config.replace(f"exclude: {_PATTERN}\n", "", 1).replace(f"{_PATTERN}|", "", 1)
    if _PATTERN in config:
        return config
    if found := _EXCLUDE.search(config):
        edited = f"{found.string[: found.end()]}{_PATTERN}|{found.string[found.end() :]}"
    else:
        edited = re.sub(r"(?m)^repos:", f"exclude: {_PATTERN}\nrepos:", config, count=1)
    try:
        pattern = load_yaml(edited)["exclude"]
        return edited if re.search(pattern, ".mem/a") and not re.search(pattern, "\0") else config
    except (BadInput, LookupError, TypeError, re.error):
        return config


def _text(root: Path, name: str) -> str:
    return (existing(root, name) or b"").decode(errors="surrogateescape")
