"""What an agent's hooks cost at 1,000 records: whole processes, each beside an `import typer` just before it.

Usage: hooks.py LESSONS.jsonl [--runs N] [--commands N]

Each record's body is two random rows of the file, every second has a symptom and every fifth is about
a folder. The model in use is your own.
"""

import argparse
import json
import os
import random
import resource
import statistics
import string
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from common import MEM, git

from memcli.agents.hooks.answer import answer
from memcli.disk.store_folder import record_file_name
from memcli.record.file import dump
from memcli.record.model import Address, Lifecycle, Record, Writer
from memcli.search.meaning import models

RECORDS = 1000
IDLE, LOOK_UP = 0.7, 2.5  # the limits


def fill(repo: Path, texts: list[str]) -> None:
    pick = random.Random(0)
    for number in range(RECORDS):
        record = Record(
            id=str(uuid.UUID(int=pick.getrandbits(128), version=4)),
            address=Address("repo", repo.name),
            key=f"lesson-{number}",
            kind="lesson",
            written_by=Writer("agent", "codex"),
            lifecycle=Lifecycle(None, None),
            attributes=({} if number % 5 else {"mem.paths": [f"src/part{number}/**"]})
            | ({} if number % 2 else {"mem.symptoms": [f"Error: shard{number} is unreachable"]}),
            body=" ".join(pick.sample(texts, 2)) + "\n",
        )
        (repo / ".mem/records" / record_file_name(record)).write_bytes(dump(record))


def grow_old(repo: Path, commands: int) -> None:
    """As if agents had run so many commands here. One in ten fails, and one in ten passes with errors in its log."""
    pick = random.Random(0)
    for number in range(commands):
        name = "".join(pick.choices(string.ascii_lowercase, k=3))
        output = {0: f"Error: the {name} service is unreachable", 1: f"error: {name} is retried\n3 passed"}
        said = output.get(number % 10, "done")
        result = {"tool_response": {"stdout": said}} if number % 10 else {"error": f"Exit code 1\n{said}"}
        given = {"session_id": f"old-{number // 50}", "cwd": str(repo), "tool_name": "Bash"}
        answer("claude-code", "tool", given | {"tool_input": {"command": f"make {name}"}} | result)


def cases(texts: list[str]) -> dict[str, tuple[float, str, dict[str, object]]]:
    shell = {"tool_name": "Bash", "tool_input": {"command": "pytest -q 2>&1 | tail -20"}}
    log = "".join(f"tests/test_part{number}.py ....... [ok]\n" for number in range(200))
    noisy = f"error: the cache is retried\n{log}200 passed\n"

    def reading(path: str) -> dict[str, object]:
        return {"tool_name": "Read", "tool_input": {"file_path": path}}

    return {
        "a command passes": (IDLE, "tool", shell | {"tool_response": {"stdout": log}}),
        "a command passes, with errors in its log": (
            IDLE,
            "tool",
            shell | {"tool_response": {"stdout": noisy}},
        ),
        "a file that no memory is about": (IDLE, "tool", reading("lib/a.py")),
        'the prompt "continue"': (IDLE, "prompt", {"prompt": "continue"}),
        "the start": (LOOK_UP, "start", {"source": "startup"}),
        "a prompt": (LOOK_UP, "prompt", {"prompt": f"Why does this happen? {texts[0][:100]}"}),
        "a command fails": (LOOK_UP, "tool", shell | {"error": f"Exit code 1\n{log}Error: {texts[1][:100]}"}),
        "a failure with a symptom": (
            LOOK_UP,
            "tool",
            shell | {"error": f"{log}Error: shard2 is unreachable"},
        ),
        "a file that a memory is about": (LOOK_UP, "tool", reading("src/part5/a.py")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", type=Path)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--commands", type=int, default=0, help="that the hooks have seen before")
    options = parser.parse_args()
    texts = [json.loads(line)["body"] for line in options.lessons.read_text(encoding="utf-8").splitlines()]
    name = models.wanted_name()
    print(f"model: {name if name and name != models.OFF and models.installed(name) else 'none'}")
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch)
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

        def seconds(*command: str, given: object = None) -> tuple[float, int]:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            feed = json.dumps(given).encode()
            done = subprocess.run(
                command, cwd=repo, env=environment, input=feed, capture_output=True, check=True
            )
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            if command[1] == "hook" and done.stderr:
                sys.exit(done.stderr.decode())
            return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, len(done.stdout)

        git(repo, "init")
        seconds(MEM, "init", "--no-model")
        fill(repo, texts)
        seconds(MEM, "search", "builds the index")
        grow_old(repo, options.commands)
        taken = {label: list[tuple[float, int]]() for label in cases(texts)}
        for run in range(options.runs):
            conversation = {"session_id": str(run), "cwd": scratch}
            seconds(MEM, "hook", "start", given=conversation)
            for label, (_, event, given) in cases(texts).items():
                unit, _ = seconds(sys.executable, "-c", "import typer")
                took, said = seconds(MEM, "hook", event, given=conversation | given)
                taken[label].append((took / unit, said))
    print("| Hook | Times `import typer` | Limit | Bytes said |\n|---|---|---|---|")
    for label, (limit, _, _) in cases(texts).items():
        ratio, said = statistics.median_high(taken[label])
        print(f"| {label} | {ratio:.2f} | {limit} | {said} |")


if __name__ == "__main__":
    main()
