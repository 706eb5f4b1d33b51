"""The tutorial's commands give the tutorial's output."""

import os
import re
import shlex
import shutil
import subprocess

from support import MEM, PROJECT


def test_the_tutorial_is_true(tmp_path):
    blocks = re.findall(r"```console\n(.*?)```\n", (PROJECT / "docs/tutorial.md").read_text(), re.DOTALL)
    commands = re.findall(r"^\$ (.*)", shown := "".join(blocks), re.MULTILINE)
    script = "".join(f"printf '$ %s\\n' {shlex.quote(command)}\n{command}\n" for command in commands)
    # Not the whole PATH, on which adopt might find a coding agent.
    path = [os.path.dirname(MEM), os.path.dirname(shutil.which("git")), os.defpath]
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": os.pathsep.join(path), "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.stdout.replace(str(tmp_path.resolve()), "~").splitlines() == shown.splitlines()
