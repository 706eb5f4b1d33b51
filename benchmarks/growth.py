"""Time and peak memory of the commands that go through the whole store, at several sizes.

Usage: python benchmarks/growth.py [SIZE]...
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import tasks
from common import MEM, environment, git, mem
from speed import PEAK, sentences

from memcli.record.times import DAY, instant
from memcli.record.validate import from_json
from memcli.store.audit.event import Event, Touch, record_digest

SECTIONS_A_FILE = 50


class Scene:
    """A repo with two months of commits. Half of its memories are sections of agent files, and half lessons."""

    def __init__(self, scratch: Path, size: int) -> None:
        self.repo, self._size = scratch / "repo", size
        self._prose, self._chance, self._now = sentences(), random.Random(size), time.time()
        self.repo.mkdir()
        git(self.repo, "init")
        git(self.repo, "config", "gc.auto", "0")
        for day in range(60, 0, -1):
            os.environ["GIT_COMMITTER_DATE"] = instant(int(self._now - day * DAY))
            git(self.repo, "commit", "--allow-empty", "-m", "Work")
        mem(self.repo, "init", "--no-model").check_returncode()

    def _text(self) -> str:
        return " ".join(self._chance.sample(self._prose, self._chance.randint(1, 3)))

    def steps(self) -> Iterator[tuple[str, list[str]]]:
        """Each command, once the repo is ready for it."""
        files = self._agent_files()
        yield "`import` of agent files", ["import"]
        lessons = self._lessons(files)
        yield "`import` of records", ["import", "../lessons.jsonl", "--from", "json"]
        self._log_one_by_one(lessons)
        yield "`export`", ["export", "--to", "claude-md", "--out", "../out"]
        for file in files[::10]:
            file.write_text(file.read_text().replace("## Topic 7\n\n", "## Topic 7\n\nEdited by hand. "))
        yield "`sync`", ["sync"]
        git(self.repo, "add", "-A")
        git(self.repo, "commit", "-m", "Memories")
        yield "`check`", ["check"]
        yield "`audit verify`", ["audit", "verify"]
        yield "`dedup`", ["dedup"]
        yield "`consolidate`", ["consolidate", "--yes"]
        yield "`maintain`", ["maintain"]

    def _agent_files(self) -> list[Path]:
        folders = ["", *(f"packages/p{number}" for number in range(1, self._size // 2 // SECTIONS_A_FILE))]
        files = [self.repo / folder / "AGENTS.md" for folder in folders]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(f"## Topic {at}\n\n{self._text()}\n\n" for at in range(SECTIONS_A_FILE)))
        return files

    def _lessons(self, files: list[Path]) -> list[tasks.Json]:
        """One in five is about one package."""
        lessons = []
        for number in range(self._size // 2):
            attributes = {"mem.created_at": instant(self._now - self._chance.random() * 60 * DAY)}
            if number % 5 == 0:
                attributes["mem.paths"] = [
                    f"{self._chance.choice(files[1:]).parent.relative_to(self.repo)}/**"
                ]
            lessons.append(tasks.record(f"k{number}", "lesson", self._text(), attributes))
        (self.repo.parent / "lessons.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in lessons))
        return lessons

    def _log_one_by_one(self, lessons: list[tasks.Json]) -> None:
        """The events that `mem write` would have left. Running it so many times would take hours."""
        latest = json.loads(mem(self.repo, "audit", "log", "-n", "1", "--json").stdout)[0]
        parent = latest["hash"]
        for n, record in enumerate(map(from_json, lessons), latest["n"] + 1):
            touch = Touch(record.id, None, record_digest(record))
            event = Event(
                instant(record.created), {"person": "benchmark"}, "cli", "write", [touch], [parent], n
            )
            parent, data = event.file()
            (self.repo / f".mem/audit/{parent}.json").write_bytes(data)


def measure(size: int) -> dict[str, str]:
    cells = {}
    with tempfile.TemporaryDirectory() as name:
        scene = Scene(Path(name), size)
        for label, command in scene.steps():
            start = time.perf_counter()
            peak = subprocess.check_output(
                [sys.executable, "-c", PEAK, MEM, *command], cwd=scene.repo, env=environment(Path(name))
            )
            cells[label] = f"{time.perf_counter() - start:.1f} s, {int(peak) / 1e6:,.0f} MB"
            print(size, label, cells[label], file=sys.stderr)
    return cells


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [1_000, 10_000, 100_000]
    columns = [measure(size) for size in sizes]
    print("| Command | " + " | ".join(f"{size:,}" for size in sizes) + " |\n|---|" + "---|" * len(sizes))
    for label in columns[0]:
        print(f"| {label} | " + " | ".join(column[label] for column in columns) + " |")
