"""What `mem learn --history` proposes for each team, and what it costs on many copies of their conversations.

Usage: python benchmarks/history.py DATA [MEGABYTES [KILOBYTES_READ]]

The data holds only commands and edits. KILOBYTES_READ adds the read of a source file of that size after each command.
"""

import argparse
import itertools
import json
import os
import re
import resource
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from common import mem
from failures import rows_of, store

from memcli.disk.claude_memory import project_name
from memcli.record.model import Json

SOURCE = Path(argparse.__file__).read_text()


def turns(event: Json, number: int, read: str) -> list[tuple[str, object]]:
    def use(tool: str, inputs: Json, said: str = "") -> list[tuple[str, object]]:
        call = {"type": "tool_use", "id": f"{tool}-{number}", "name": tool, "input": inputs}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": said}
        return [("assistant", [call]), ("user", [result | {"is_error": said.startswith("Exit code")}])]

    if event["kind"] == "prompt":
        return [("user", "continue")]
    if event["kind"] == "edit":
        return use("Edit", {"file_path": event["file"]})
    said = f"Exit code {event['exit']}\n" * bool(event["exit"]) + event["output"]
    return use("Bash", {"command": event["command"]}, said) + (use("Read", {}, read) if read else [])


def lay_out(data: Path, root: Path, copy: int = 0, read: str = "") -> int:
    """As Claude Code keeps them, and each copy a day later. Gives the number of bytes."""
    files: dict[int, list[str]] = defaultdict(list)
    for number, event in enumerate(rows_of(data)):
        when = (datetime.fromisoformat(event["time"]) + timedelta(days=copy)).isoformat()
        for role, content in turns(event, number, read):
            row = {"type": role, "cwd": event["cwd"], "timestamp": when, "message": {"content": content}}
            files[event["conversation"]].append(json.dumps(row) + "\n")
    folder = Path.home() / ".claude/projects" / project_name(root)
    folder.mkdir(parents=True, exist_ok=True)
    texts = {
        name: re.sub(r"/repo\b(?<![\w/.-]/repo)", str(root), "".join(rows)) for name, rows in files.items()
    }
    return sum((folder / f"{data.stem}-{copy}-{name}.jsonl").write_text(text) for name, text in texts.items())


def proposals(data: Path, labels: Json, root: Path) -> None:
    lay_out(data, root)
    named = set()
    for one in json.loads(mem(root, "learn", "--history", "--json").stdout)[:10]:
        lines = "\n".join(one["symptoms"])
        found = {pitfall["name"] for pitfall in labels["pitfalls"] if re.search(pitfall["output"], lines)}
        named |= found
        print(f"  {one['conversations']:3} {', '.join(found) or '-':24} {one['symptoms'][0][:90]}")
    print(f"{data.name}: the first ten name {len(named)} of {len(labels['pitfalls'])} pitfalls")


def cost(teams: list[Path], root: Path, megabytes: int, kilobytes_read: int = 0) -> None:
    size = 0
    for copy, data in enumerate(itertools.cycle(teams)):
        if (size := size + lay_out(data, root, copy, SOURCE[: 1000 * kilobytes_read])) >= megabytes * 1e6:
            break
    for run in ("first", "second"):
        start, before = time.perf_counter(), sum(os.times()[2:4])
        mem(root, "learn", "--history", "--json").check_returncode()
        took, used = time.perf_counter() - start, sum(os.times()[2:4]) - before
        print(f"{size / 1e6:.0f} MB, {run} run: {took:.1f} s, {used:.1f} s of processor time")
    print(f"The largest process took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000:.0f} MB")


def main(folder: Path, scratch: Path, sizes: list[int]) -> None:
    labels = tomllib.loads((folder / "pitfalls.toml").read_text())
    teams = {folder / f"{name}.jsonl.gz": own for name, own in labels.items()}
    if sizes:
        cost([*teams], store(scratch, []).root, *sizes)
    for data, own in () if sizes else teams.items():
        proposals(data, own, store(scratch, []).root)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.update(MEM_HOME=f"{temporary}/home", HOME=temporary, MEM_MODEL="off")
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        sizes = [*map(int, sys.argv[2:])]
        main(Path(sys.argv[1], "conversations").resolve(), Path(temporary).resolve(), sizes)
