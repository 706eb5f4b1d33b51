"""Putting the block into a hook's file, and taking it out again.

A shell script gets it after its first line. Any other hook is set aside, and a new script runs both.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from memcli.checks.git_hook import block
from memcli.disk.files import read_bytes, write_file
from memcli.errors import Declined

SET_ASIDE = "pre-commit.before-mem"
_SHELL_SHEBANG = re.compile(r"#![ \t]*\S*/(?:env[ \t]+)?(?:ba|da|k|z)?sh(?:[ \t][^\r\n]*)?\n")
_SHEBANG = "#!/bin/sh\n"
_RUNNER = f"""\
# Made by `mem hook install`. A hook that was here before is now {SET_ASIDE}.
# It may go by its name and its neighbours, so it runs from a likeness of this folder as that was.
if [ -x "$(dirname "$0")/{SET_ASIDE}" ]; then
  hooks=$(CDPATH= cd "$(dirname "$0")" && pwd -P) && likeness=$(mktemp -d "$hooks.XXXXXX") || exit
  echo '*' > "$likeness/.gitignore"
  for file in "$hooks"/* "$hooks"/.[!.]*; do
    case ${{file##*/}} in
      pre-commit | pre-commit.legacy | .gitignore) ;;
      {SET_ASIDE}) cp -Pp "$file" "$likeness/pre-commit" ;;
      *) [ ! -e "$file" ] || ln -s "$file" "$likeness/" ;;
    esac
  done
  trap 'rm -rf "$likeness"; exit 130' HUP INT TERM
  "$likeness/pre-commit" "$@"
  status=$?
  rm -rf "$likeness"
  [ $status = 0 ] || exit $status
fi
"""
_ANY_RUNNER = re.compile(r"^# Made by `mem hook install`.*?\bfi\r?\n", re.MULTILINE | re.DOTALL)


class Edit(NamedTuple):
    path: Path
    text: str
    must_run: bool = False  # git ignores a hook that is not executable
    sets_aside: bool = False

    @property
    def files(self) -> list[Path]:
        """Those that it changes."""
        if self.sets_aside:
            return [self.path, self.path.with_name(SET_ASIDE)]
        is_done = self.text == text_of(self.path) and (not self.must_run or os.access(self.path, os.X_OK))
        return [] if is_done else [self.path]

    def apply(self) -> None:
        if not self.files:
            return
        if self.sets_aside:
            self.path.rename(self.path.with_name(SET_ASIDE))
        write(self.path, self.text)
        if self.must_run:
            self.path.chmod(self.path.stat().st_mode | 0o111)


def text_of(path: Path) -> str:
    """Nothing for a symlink: the file behind it belongs to someone else."""
    is_plain = path.is_file() and not path.is_symlink()
    return read_bytes(path).decode(errors="surrogateescape") if is_plain else ""


def write(path: Path, text: str) -> None:
    write_file(path, text.encode(errors="surrogateescape"))


def adding(hook: Path, clone: str, *, strict: bool) -> Edit:
    old, lines = text_of(hook), block.for_script(clone, strict=strict)
    if present := block.find(old, clone):
        return Edit(hook, _ANY_RUNNER.sub(lambda _: _RUNNER, old.replace(present, lines)), must_run=True)
    if os.access(hook, os.X_OK) and _SHELL_SHEBANG.match(old):
        return Edit(hook, _at_the_top(old, lines), must_run=True)
    is_taken, earlier = os.path.lexists(hook), hook.with_name(SET_ASIDE)
    if is_taken and os.path.lexists(earlier):
        raise Declined(f"{hook} cannot be set aside, since {earlier} exists", "Remove one of the two.")
    return Edit(hook, _SHEBANG + lines + _RUNNER, must_run=True, sets_aside=is_taken)


def adding_for_husky(file: Path, *, strict: bool) -> Edit:
    """Husky gives its file to `sh`, whatever its first line and its mode."""
    file = file.resolve() if file.is_symlink() else file
    old, lines = text_of(file), block.for_script("", strict=strict)
    present = block.find(old)
    return Edit(file, old.replace(present, lines) if present else _at_the_top(old, lines), must_run=not old)


def remove(hook: Path, clone: str) -> None:
    old, earlier = text_of(hook), hook.with_name(SET_ASIDE)
    rest = old.replace(block.find(old, clone), "")
    beside_runner, runners = _ANY_RUNNER.subn("", rest)
    if rest and not (runners and beside_runner.strip() == _SHEBANG.strip()):
        write(hook, rest)
    elif os.path.lexists(earlier):
        earlier.replace(hook)
    else:
        hook.unlink()


def _at_the_top(script: str, lines: str) -> str:
    start = script.find("\n") + 1 if script.startswith("#!") else 0
    return script[:start] + lines + script[start:]
