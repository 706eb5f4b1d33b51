"""How often `mem recall` gives the right lesson, and how often it speaks when it should not.

Usage: python benchmarks/recall.py DATA [LOGS]

LOGS is a folder of the logs of runs that passed, one to a file.
"""

import os
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import tasks
from retrieval import load, report

from memcli.record.model import Writer
from memcli.report import Reporter
from memcli.search.recall import recall
from memcli.store.workspace import Workspace

PROMPTS = Path(__file__).with_name("plain_prompts.txt").read_text(encoding="utf-8").splitlines()
ENDING = "make: *** [Makefile:12: test] Error 1\n##[error]Process completed with exit code 2."


def as_a_job(log: str) -> str:
    return "".join(f"2026-03-02T09:14:07.1234567Z \x1b[32m{line}\x1b[0m\n" for line in log.splitlines())


def score(notes: list[tasks.Json], logs: list[str], folder: Path) -> dict[str, list[bool]]:
    left_out = [note for note in notes if note["symptoms"]][4::5]
    load(tasks.real_lessons([note for note in notes if note not in left_out]), folder)
    workspace = Workspace(folder, Reporter(), Writer("service", "benchmark"), "cli")
    pick, figures = random.Random(0), defaultdict(list)
    for note, symptom in [(one, symptom) for one in notes for symptom in one["symptoms"]]:
        asked = {"a symptom": symptom}
        if logs:
            around = [pick.choice(logs), f"Error: {symptom}", pick.choice(logs), ENDING]
            asked["a symptom in a log"] = as_a_job("\n".join(around))
        for name, text in asked.items():
            keys = [lesson.key for lesson in recall(workspace, text)]
            if note in left_out:
                figures[f"{name}: false alarms"].append(bool(keys))
            else:
                figures[f"{name}: hits"].append(note["key"] in keys)
    figures["speaks on a plain prompt"] = [bool(recall(workspace, prompt)) for prompt in PROMPTS]
    if logs:
        figures["speaks on a passing log"] = [bool(recall(workspace, as_a_job(log))) for log in logs]
    workspace.close()
    return figures


def main(data: Path, logs: Path | None = None) -> None:
    texts = [file.read_text(errors="replace") for file in sorted(logs.iterdir())] if logs else []
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        os.environ["MEM_HOME"] = str(Path(name, "home"))
        for at, (repo, notes) in enumerate(tasks.real_notes(data).items()):
            for figure, hits in score(notes, texts, Path(name, str(at))).items():
                figures[f"{repo if 'speaks' in figure else tasks.part_of(repo)}, {figure}"] += hits
    report(figures)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) in (2, 3) else __doc__)
