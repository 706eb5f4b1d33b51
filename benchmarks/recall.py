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
SMALL_STORES = 6  # for each repo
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
            keys = [lesson.key for lesson in recall(workspace, text).lessons]
            if note in left_out:
                figures[f"{name}: false alarms"].append(bool(keys))
            else:
                figures[f"{name}: hits"].append(note["key"] in keys)
    figures["speaks on a plain prompt"] = [bool(recall(workspace, prompt).lessons) for prompt in PROMPTS]
    if logs:
        figures["speaks on a passing log"] = [bool(recall(workspace, as_a_job(log)).lessons) for log in logs]
    workspace.close()
    return figures


def score_small(notes: list[tasks.Json], folder: Path) -> dict[str, list[bool]]:
    """Stores of three notes. Each is asked for its own symptoms, for those of ten others, and plain prompts."""
    pick, figures = random.Random(0), defaultdict(list)
    notes = [note for note in notes if note["symptoms"]]
    folder.mkdir()
    for at in range(SMALL_STORES):
        chosen = pick.sample(notes, min(13, len(notes)))
        load(tasks.real_lessons(chosen[:3]), folder / str(at))
        workspace = Workspace(folder / str(at), Reporter(), Writer("service", "benchmark"), "cli")
        for note, symptom in [(one, symptom) for one in chosen for symptom in one["symptoms"]]:
            keys = [lesson.key for lesson in recall(workspace, symptom).lessons]
            is_stored = note in chosen[:3]
            name = f"three notes: {'hits' if is_stored else 'false alarms'}"
            figures[name].append(note["key"] in keys if is_stored else bool(keys))
        figures["three notes: plain prompts answered"] += [
            bool(recall(workspace, p).lessons) for p in PROMPTS
        ]
        workspace.close()
    return figures


def main(data: Path, logs: Path | None = None) -> None:
    texts = [file.read_text(errors="replace") for file in sorted(logs.iterdir())] if logs else []
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        os.environ["MEM_HOME"] = str(Path(name, "home"))
        for at, (repo, notes) in enumerate(tasks.real_notes(data).items()):
            scores = score(notes, texts, Path(name, str(at))) | score_small(notes, Path(name, f"small-{at}"))
            for figure, hits in scores.items():
                figures[f"{repo if 'speaks' in figure else tasks.part_of(repo)}, {figure}"] += hits
    report(figures)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) in (2, 3) else __doc__)
