"""Writes docs/terminal.svg from real commands, on a copy of examples/shop. Run `make picture`."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

from memcli.disk.claude_memory import project_name

DOCS, WIDTH = Path(__file__).parent, 100
ERROR = "Error: connect ECONNREFUSED 127.0.0.1:5432"
COMMANDS = ["mem adopt --yes", "mem review --yes", f'echo "{ERROR}" | mem recall -']
# The example's past: what its agents ran, and what each command printed if it failed.
FAILS, START = ("pnpm test", ERROR), ("docker compose up -d db", "")
CONVERSATIONS = [[FAILS, START, ("pnpm test", "")], [FAILS], [FAILS, START, ("pnpm test", "")]]


def write_transcripts(repo: Path) -> None:
    folder = repo.parent / ".claude/projects" / project_name(repo)
    folder.mkdir(parents=True)
    for number, runs in enumerate(CONVERSATIONS):
        rows = []
        for command, error in runs:
            call = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
            result = {"tool_use_id": command, "content": error and f"Exit code 1\n{error}"}
            rows += [{"type": "assistant", "message": {"content": [call]}}]
            rows += [{"type": "user", "message": {"content": [result]}}]
        (folder / f"{number}.jsonl").write_text("\n".join(map(json.dumps, rows)))


def on_a_terminal(command: str, repo: Path) -> str:
    ours, theirs = pty.openpty()
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "HOME": str(repo.parent),
        "MEM_HOME": str(repo.parent / "home"),
        "MEM_MODEL": "off",
        "COLUMNS": str(WIDTH),
        "TERM": "xterm",
    }
    subprocess.run(command, shell=True, cwd=repo, env=environment, stdout=theirs, stderr=theirs, check=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # at the end of a terminal's output
        while more := os.read(ours, 10_000):
            shown += more
    return shown.decode().replace("\r\n", "\n").replace(str(repo.parent), "~").rstrip("\n")


if __name__ == "__main__":
    console = Console(record=True, width=WIDTH)
    with tempfile.TemporaryDirectory() as scratch:
        repo = shutil.copytree(DOCS.parent / "examples/shop", Path(scratch, "shop"))
        on_a_terminal("git init -q -b main", repo)
        write_transcripts(repo)
        for command in COMMANDS:
            console.print(Text.assemble(("$ ", "green"), (command, "bold")))
            console.print(Text.from_ansi(on_a_terminal(command, repo)), end="\n\n")
    without_web_fonts = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.DOTALL)
    console.save_svg(str(DOCS / "terminal.svg"), title="shop", code_format=without_web_fonts)
