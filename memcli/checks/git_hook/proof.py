"""Whether a commit would reach the check.

The hook is run with a stand-in for mem that leaves a trace and refuses, so the team's own checks do not start.
"""

import os
import shlex
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from memcli.checks.git_hook import block, lefthook, places, script
from memcli.disk import git

_SECONDS = 20
_STAND_IN = '#!/bin/sh\n[ "$1" != --version ] || exec echo mem 0\n: > {trace}\nexit 1\n'


def obstacle(root: Path) -> str | None:
    """Why the check would not run. None if it would."""
    at = places.find(root)
    holder = at.script or (at.husky if at.manager == "Husky" else at.lefthook) or at.hook
    if at.manager and at.hook in at.blocks() and holder.resolve() not in at.blocks():
        return f"the check is in {at.hook}, which {at.manager} will overwrite"
    text = script.text_of(holder.resolve())
    if not (block.find(text, at.clone) or (holder == at.lefthook and "check --staged" in text)):
        return f"{holder} does not run the check"
    for file in (at.hook, at.script or at.hook):
        if not os.access(file, os.X_OK):
            return f"{file} is missing or not executable"
    programs = (git.ask(at.top, "config", "--get", block.PROGRAM_SETTING), "memcli")
    if not any(
        _run([program, "--version"], at.top, {}).startswith(b"mem ") for program in programs if program
    ):
        return f"the hook finds no mem, neither through git's {block.PROGRAM_SETTING} nor on the PATH"
    if not _is_reached(at):
        return f"{at.hook} ends before it reaches the check in {holder}"
    return None


def _is_reached(at: places.Places) -> bool:
    calls: list[list[str]] = [[]]
    if at.manager == "lefthook":  # only mem's command, as lefthook 2 and 1 spell that
        calls = [
            [one, lefthook.COMMAND, "--force", "--no-auto-install"] for one in ("--command", "--commands")
        ]
    with tempfile.TemporaryDirectory() as folder:
        stand_in, trace = Path(folder, "memcli"), Path(folder, "trace")
        stand_in.write_bytes(os.fsencode(_STAND_IN.format(trace=shlex.quote(trace.as_posix()))))
        stand_in.chmod(0o700)
        count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {
            "GIT_CONFIG_COUNT": str(count + 1),
            f"GIT_CONFIG_KEY_{count}": block.PROGRAM_SETTING,
            f"GIT_CONFIG_VALUE_{count}": stand_in.as_posix(),
            "GIT_INDEX_FILE": os.path.join(folder, "index"),  # so no manager stashes half-staged work
            "PATH": os.pathsep.join([folder, *os.get_exec_path()]),
        }
        for arguments in calls:
            _run(["sh", "-c", '"$0" "$@"', str(at.script or at.hook), *arguments], at.top, variables)
            if trace.exists():
                return True
    return False


def _run(command: list[str], top: Path, variables: dict[str, str]) -> bytes:
    with suppress(OSError, subprocess.TimeoutExpired):
        environment = git.environment() | variables
        return subprocess.run(
            command, cwd=top, env=environment, input=b"", capture_output=True, timeout=_SECONDS, check=False
        ).stdout
    return b""
