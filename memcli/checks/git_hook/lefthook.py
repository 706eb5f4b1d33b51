"""The check as a command in lefthook's config, from which lefthook makes its hooks again and again."""

import re
import tomllib
from pathlib import Path
from textwrap import indent

from memcli.checks.git_hook import block, script
from memcli.errors import BadInput, Declined

COMMAND = "mem"
_ADDED = " # for mem"  # on a YAML key that was not there


def config_in(top: Path) -> Path | None:
    names = (
        f"{stem}{local}.{suffix}"
        for local in ("", "-local")
        for suffix in ("yml", "yaml", "json", "jsonc", "toml")
        for stem in ("lefthook", ".lefthook", ".config/lefthook")
    )
    return next((top / name for name in names if (top / name).is_file()), None)


def adding(config: Path, *, strict: bool) -> script.Edit:
    old = script.text_of(config)
    present = block.find(old)
    if "check --staged" in old and (not present or block.is_strict(present) == strict):
        return script.Edit(config, old)
    commands, newline = block.commands(strict=strict), "\r\n" if "\r\n" in old else "\n"
    rest = without(old)
    rest += newline if rest and not rest.endswith("\n") else ""
    if config.suffix == ".toml":
        place = len(rest)
        lines = f"{block.BEGIN}[pre-commit.commands.{COMMAND}]\nrun = '''\n{commands}'''\n{block.END}"
    else:
        place, lines = _yaml_lines(rest, commands)
    new = rest[:place] + lines.replace("\n", newline) + rest[place:]
    if config.is_symlink() or _command(config, new) != commands:
        raise Declined(
            f"mem cannot edit {config}",
            f"Give it a pre-commit command `{COMMAND}` that runs `memcli check --staged`.",
        )
    return script.Edit(config, new)


def without(text: str) -> str:
    text = text.replace(block.find(text), "")
    for key in ("commands", "pre-commit"):  # a key stays if the team has put something under it since
        childless = rf"^( *){key}:{_ADDED}\r?\n(?!(?:\s*#.*\n|\s*\n)*\1 +[^\s#])"
        text = re.sub(childless, "", text, flags=re.MULTILINE).replace(f"{key}:{_ADDED}", f"{key}:")
    return text


def _yaml_lines(text: str, commands: str) -> tuple[int, str]:
    """Where the command goes, and its lines. Nothing else is rewritten, so the file keeps its style."""
    place, margin, lines = len(text), "", ""
    start, end = 0, len(text)
    for key in ("pre-commit", "commands"):
        header = re.compile(rf"""^{margin}["']?{key}["']?:[ \t]*(?:[#&].*)?\r?\n""", re.MULTILINE)
        found = None if lines else header.search(text, start, end)
        if found is None:
            lines += f"{margin}{key}:{_ADDED}\n"
            margin += "  "
            continue
        place = start = found.end()
        after = re.compile(rf"^ {{0,{len(margin)}}}[^\s#]", re.MULTILINE).search(text, start)
        end = after.start() if after else len(text)
        child = re.compile(r"^( +)[^\s#]", re.MULTILINE).search(text, start, end)
        margin = child[1] if child else margin + "  "
    entry = f"{block.BEGIN}{COMMAND}:\n  run: |\n{indent(commands, '    ')}{block.END}"
    return place, lines + indent(entry, margin)


def _command(config: Path, text: str) -> object:
    """What lefthook will read as mem's command."""
    from memcli.record.yaml_read import load_yaml

    try:
        parsed = tomllib.loads(text) if config.suffix == ".toml" else load_yaml(text)
        return parsed["pre-commit"]["commands"][COMMAND]["run"]
    except (BadInput, LookupError, TypeError, ValueError):
        return None
