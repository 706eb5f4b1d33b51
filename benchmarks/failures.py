"""Whether a failure brings its own lesson, and whether one that no lesson covers brings none.

Usage: python benchmarks/failures.py DATA

Each store is adopted and synced, and is asked through the hook and through `mem recall`.
"""

import gzip
import json
import os
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from common import git, mem
from retrieval import report

from memcli.agents.hooks.answer import answer
from memcli.operations.write import write
from memcli.operations.write_request import WriteRequest
from memcli.record.model import Json, Writer
from memcli.report import Reporter
from memcli.search.recall import recall
from memcli.store.workspace import Workspace

NUMBERS = count()
REAL_FAILURES = 150  # of the conversations, for each store of unrelated lessons


def rows_of(file: Path) -> list[Json]:
    with gzip.open(file, "rt") if file.suffix == ".gz" else file.open() as lines:
        return [json.loads(line) for line in lines]


def store(scratch: Path, lessons: list[WriteRequest], *, synced: bool = True) -> Workspace:
    (repo := scratch / str(next(NUMBERS))).mkdir()
    git(repo, "init")
    (repo / "AGENTS.md").write_text("# Project\n")
    mem(repo, "adopt", "--yes", "--no-model")
    workspace = Workspace(repo, Reporter(), Writer("service", "benchmark"))
    for lesson in lessons:
        write(workspace, lesson)
    if synced:
        mem(repo, "sync")
    return workspace


def answers(workspace: Workspace, command: str, output: str) -> Iterator[tuple[str, str]]:
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
    yield "hook", answer("claude-code", "tool", call | {"cwd": str(workspace.root)})
    yield "mem recall", "".join(lesson.note for lesson in recall(workspace, output).lessons)


def main(data: Path, scratch: Path) -> None:
    rows, figures = rows_of(data / "failures.jsonl"), defaultdict(list)
    taught = [row for row in rows if "lesson" in row]
    threes = [(taught * 2)[at : at + 3] for at in range(0, len(taught), 3)]
    for name, groups, has_symptoms in [
        ("full store", [taught], True),
        ("stores of three", threes, True),
        ("full store, no symptoms", [taught], False),
        ("stores of three, no symptoms", threes, False),
    ]:
        unasked = {row["name"] for row in taught}
        for group in groups:
            lessons = [
                WriteRequest(row["lesson"], key=row["name"], symptom=row["symptom"] if has_symptoms else None)
                for row in group
            ]
            workspace = store(scratch, lessons, synced=has_symptoms)
            for row in rows:
                if row not in taught or (row in group and row["name"] in unasked):
                    unasked.discard(row["name"])
                    for way, said in answers(
                        workspace, row.get("command", "make"), row.get("again") or row["first"]
                    ):
                        figure = "right" if row in taught else "false alarms"
                        figures[f"{name}, {way}: {figure}"].append(
                            f"[{row['name']}]" in said if row in taught else bool(said)
                        )
    pick, unrelated = random.Random(0), rows_of(data / "lessons.jsonl")
    real = [
        one for file in sorted(data.glob("conversations/*.gz")) for one in rows_of(file) if one.get("exit")
    ]
    for size in (3, 3, 3, 33, 33, 200):
        lessons = [WriteRequest(row["body"], force=True) for row in pick.sample(unrelated, size)]
        workspace = store(scratch, lessons, synced=False)
        for one in pick.sample(real, REAL_FAILURES):
            _, said = next(answers(workspace, one["command"], one["output"]))
            figures[f"another project's {size} lessons, hook: speaks"].append("may apply" in said)
    report(figures)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MEM_HOME=f"{folder}/home", HOME=folder, MEM_MODEL="off")
        main(Path(sys.argv[1]).resolve(), Path(folder).resolve())
