"""Adding `mem check --staged` to a repo's pre-commit hook, and taking it out again.

A shell script gets a block after its first line, so that it keeps its name: hook managers dispatch on that.
Any other hook is set aside, and a new script runs the block and then that hook.
"""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from memcli.disk import git, git_history
from memcli.disk.files import read_bytes, write_file
from memcli.errors import BadInput, Declined

_SET_ASIDE = "pre-commit.before-mem"
# `pre-commit install` moves the hook that it finds to the second name, and runs it from there.
_HOOK_NAMES = ("pre-commit", "pre-commit.legacy")
_PROGRAM_SETTING = "mem.program"
_SHELL_SHEBANG = re.compile(rb"#![ \t]*\S*/(?:env[ \t]+)?(?:ba|da|k|z)?sh(?:[ \t][^\r\n]*)?\n")
_BLOCK = re.compile(rb"^# mem: begin\b(?:(?!^# mem: begin).)*?^# mem: end\r?\n", re.MULTILINE | re.DOTALL)
# The block may be tracked and shared, so it names no path. Other packages install a `mem`, hence `memcli`.
_BLOCK_TEXT = """\
# mem: begin (`mem hook uninstall` removes this block; without mem it does nothing)
for mem_program in "$(git config --get {setting} || :)" memcli; do
  case "$("$mem_program" --version 2>/dev/null </dev/null || :)" in "mem "[0-9]*)
    "$mem_program" check --staged{options} || case $? in
      1) exit 1 ;;
      *) echo "mem could not check this commit, and lets it through." >&2 ;;
    esac
    break ;;
  esac
done
# mem: end
"""
_OWN_SCRIPT = f"""\
#!/bin/sh
# Made by `mem hook install`. A hook that was here before is now {_SET_ASIDE}.
earlier="$(dirname "$0")/{_SET_ASIDE}"
if [ -x "$earlier" ]; then "$earlier" "$@" || exit; fi
""".encode()


class Installed(NamedTuple):
    path: Path
    changed: bool


def install(root: Path, *, strict: bool | None = False) -> Installed:
    """If `strict` is None, it stays as it is."""
    folder = _hooks_folder(root)
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"git looks for hooks in {folder}, which is not a folder", "See core.hooksPath.")
    hook = _holder(folder) or folder / _HOOK_NAMES[0]
    old = _script(hook)
    strict = b"--staged --strict" in old if strict is None else strict
    block = _BLOCK_TEXT.format(setting=_PROGRAM_SETTING, options=" --strict" * strict).encode()
    was_runnable = os.access(hook, os.X_OK)
    if _BLOCK.search(old):
        new = _BLOCK.sub(lambda _: block, old)
    elif was_runnable and _SHELL_SHEBANG.match(old):
        new = _with_block(old, block)
    else:
        _set_aside(hook)
        new = _with_block(_OWN_SCRIPT, block)
    if new != old:
        write_file(hook, new)
    if not os.access(hook, os.X_OK):
        hook.chmod(hook.stat().st_mode | 0o111)
    # An editor or a git GUI often commits without the virtualenv on its PATH.
    if program := shutil.which("memcli", path=Path(sys.executable).parent) or shutil.which("memcli"):
        git.ask(root, "config", "--local", _PROGRAM_SETTING, os.path.abspath(program))
    return Installed(hook, new != old or not was_runnable)


def is_shared(root: Path) -> bool:
    """Whether the hook is a file of the repo, which git tracks or would add."""
    top, hook = git_history.top_of(root), _hooks_folder(root).resolve() / _HOOK_NAMES[0]
    path = hook.relative_to(top).as_posix() if hook.is_relative_to(top) else ".git/"
    return not path.startswith(".git/") and not git.ignored(top, [path])


def is_installed(root: Path) -> bool:
    return git.work_tree(root) is not None and _holder(_hooks_folder(root)) is not None


def uninstall(root: Path) -> bool:
    """Put back the hook that was there before, keeping later edits. False if mem's was not installed."""
    if git.work_tree(root) is None:
        return False
    git.ask(root, "config", "--local", "--unset", _PROGRAM_SETTING)
    hook = _holder(_hooks_folder(root))
    if hook is None:
        return False
    rest, earlier = _BLOCK.sub(b"", _script(hook)), hook.with_name(_SET_ASIDE)
    if rest.replace(b"\r\n", b"\n") != _OWN_SCRIPT:
        write_file(hook, rest)
    elif os.path.lexists(earlier):
        earlier.replace(hook)
    else:
        hook.unlink()
    return True


def _hooks_folder(root: Path) -> Path:
    top = git_history.top_of(root)
    folder = git.ask(top, "rev-parse", "--git-path", "hooks")
    if folder is None:
        raise BadInput(f"git cannot open the repo in {top}", "`git status` there should say why.")
    return top / folder


def _holder(folder: Path) -> Path | None:
    return next((folder / name for name in _HOOK_NAMES if _BLOCK.search(_script(folder / name))), None)


def _script(hook: Path) -> bytes:
    """Nothing for a symlink: the file behind it belongs to someone else."""
    return read_bytes(hook) if hook.is_file() and not hook.is_symlink() else b""


def _with_block(script: bytes, block: bytes) -> bytes:
    shebang, _, rest = script.partition(b"\n")
    return shebang + b"\n" + block + rest


def _set_aside(hook: Path) -> None:
    if not os.path.lexists(hook):
        return
    earlier = hook.with_name(_SET_ASIDE)
    if os.path.lexists(earlier):
        raise Declined(f"{hook} cannot be set aside, since {earlier} exists", "Remove one of the two.")
    hook.rename(earlier)
