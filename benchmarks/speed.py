"""Whole-process times on generated records, beside `import typer` and qmd in the same run.

Usage: speed.py [--qmd PATH] [--model NAME] [--runs N] [--large]
"""

import argparse
import os
import platform
import random
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from common import MEM, git

from memcli.disk.store_folder import record_file_name
from memcli.record.file import dump
from memcli.record.model import Address, Lifecycle, Record, Writer
from memcli.record.names import key_from
from memcli.record.times import instant

QUERIES = ["socket timeout", "close the file", "thread lock", "encoding error", "parse header value"]
BARE_STAT = """import os, time
start = time.perf_counter()
for entry in os.scandir('.mem/records'): entry.stat()
print(time.perf_counter() - start)"""
# Linux counts a parent's memory in its child's peak, so a small process stands between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024))"""


class Run(NamedTuple):
    seconds: float
    out: str


def sentences() -> list[str]:
    """Technical prose that every machine has: the standard library's docstrings."""
    library, found = Path(sysconfig.get_path("stdlib")), set()
    for file in [*library.glob("*.py"), *library.glob("*/*.py")]:
        if file.parent.name not in ("test", "site-packages"):
            for text in file.read_text(errors="replace").split('"""')[1::2]:
                found.update(re.findall(r"[A-Z][a-z]+ [\w ,'()`-]{30,200}\.", " ".join(text.split())))
    return sorted(found)


class Bench:
    def __init__(self, scratch: Path, size: int) -> None:
        self.repo = scratch / f"repo-{size}"
        self.repo.mkdir()
        homes = {"MEM_HOME": "home", "XDG_CACHE_HOME": "cache", "XDG_CONFIG_HOME": "config"}
        self.env = {"HF_HOME": str(Path.home() / ".cache/huggingface"), **os.environ}
        self.env |= {name: str(scratch / folder) for name, folder in homes.items()}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.prose, self.random = sentences(), random.Random(size)
        git(self.repo, "init")
        self.run(MEM, "init", "--no-model")
        for number in range(size):
            record = self.record(number)
            (self.repo / ".mem/records" / record_file_name(record)).write_bytes(dump(record))
        self.key = record.key

    def text(self) -> str:
        return " ".join(self.random.sample(self.prose, self.random.randint(2, 5)))

    def record(self, number: int) -> Record:
        body, pick = self.text(), self.random
        return Record(
            id=str(uuid.UUID(int=pick.getrandbits(128), version=4)),
            address=Address("repo", self.repo.name),
            key=f"{key_from(body)}-{number}",
            kind=pick.choice(["lesson", "fact", "decision"]),
            written_by=Writer("agent", pick.choice(["claude-code", "cursor", "codex"])),
            lifecycle=Lifecycle(None, "write"),
            attributes={
                "mem.created_at": instant(1.7e9 + pick.randrange(50_000_000)),
                "mem.tags": pick.sample(["api", "ci", "db", "web", "auth", "build"], 2),
                "vcs.commit": f"{pick.getrandbits(160):040x}",
            },
            body=body + "\n",
        )

    def run(self, *command: str, meaning: bool = False) -> Run:
        env, start = self.env | {"MEM_MODEL": "" if meaning else "off"}, time.perf_counter()
        done = subprocess.run(command, cwd=self.repo, env=env, capture_output=True, text=True)
        if done.returncode or "keywords only" in done.stderr:
            sys.exit(f"{' '.join(command)} failed: {done.stderr}")
        return Run(time.perf_counter() - start, done.stdout)

    def search(self, turn: int, *, meaning: bool = False) -> float:
        return self.run(MEM, "search", QUERIES[turn % len(QUERIES)], "--json", meaning=meaning).seconds

    def rebuild(self, *, meaning: bool = False) -> float:
        (self.repo / ".mem/local/index.sqlite").unlink(missing_ok=True)
        return self.search(0, meaning=meaning)

    def qmd_index(self, qmd: str) -> float:
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
            shutil.rmtree(Path(self.env[name], "qmd"), ignore_errors=True)
        return self.run(qmd, "collection", "add", str(self.repo / ".mem/records"), "--name", "m").seconds


def medians(jobs: dict[str, Callable[[int], float]], runs: int) -> dict[str, float]:
    """The jobs take turns, so that a change in the machine's load falls on all alike."""
    rounds = [{name: job(turn) for name, job in jobs.items()} for turn in range(runs)]
    return {name: statistics.median(one[name] for one in rounds) for name in jobs}


def row(name: str, seconds: float, unit: float, of: str, most: float | None = None) -> None:
    verdict = "" if most is None else f"{most:g}×: {'holds' if seconds <= most * unit else 'falls short'}"
    print(f"| {name} | {seconds * 1000:,.0f} ms | {seconds / unit:.2f}× {of} | {verdict} |", flush=True)


def rebuilds(bench: Bench, qmd: str | None) -> None:
    jobs = {
        "rebuild": lambda _: bench.rebuild(),
        "rebuild with vectors": lambda _: bench.rebuild(meaning=True),
    }
    took = medians(jobs | ({"qmd": lambda _: bench.qmd_index(qmd)} if qmd else {}), 2)
    for name in jobs:
        if qmd:
            row(name, took[name], took["qmd"], "qmd's indexing", 0.5)
        else:
            print(f"| {name} | {took[name] * 1000:,.0f} ms | | |")


def commands(bench: Bench, qmd: str | None, runs: int) -> None:
    jobs = {
        "import typer": lambda _: bench.run(sys.executable, "-c", "import typer").seconds,
        "read": lambda _: bench.run(MEM, "read", bench.key, "--json").seconds,
        "keyword search": bench.search,
        "search with meaning": lambda turn: bench.search(turn, meaning=True),
        "write": lambda _: bench.run(MEM, "write", bench.text(), "--json", meaning=True).seconds,
        "search with meaning, after a write": lambda turn: bench.search(turn, meaning=True),
    }
    if qmd:
        jobs["qmd search"] = lambda turn: (
            bench.run(qmd, "search", QUERIES[turn % len(QUERIES)], "--json").seconds
        )
    took = medians(jobs, runs)
    most = {"read": 2.5, "keyword search": 2.8, "search with meaning": 5.5, "write": 6}
    for name, seconds in took.items():
        row(name, seconds, took["import typer"], "typer", most.get(name))
    if qmd:
        row("keyword search", took["keyword search"], took["qmd search"], "qmd", 1)
    peak = int(bench.run(sys.executable, "-c", PEAK, MEM, "search", QUERIES[0], meaning=True).out) / 1e6
    print(f"| memory, with meaning | {peak:.0f} MB | | 200 MB: {'holds' if peak <= 200 else 'falls short'} |")


def growth(small: Bench, large: Bench) -> None:
    before, rebuild, after = small.rebuild(), large.rebuild(), small.rebuild()
    row("rebuild at 100,000", rebuild, (before + after) / 2, "that at 10,000", 12)
    for bench in (small, large):
        bench.search(0, meaning=True)
    for name, meaning in (("keyword search", False), ("search with meaning", True)):
        jobs = {
            "small": lambda turn, meaning=meaning: small.search(turn, meaning=meaning),
            "large": lambda turn, meaning=meaning: large.search(turn, meaning=meaning),
            "stat": lambda _: float(large.run(sys.executable, "-c", BARE_STAT).out),
        }
        took = medians(jobs, len(QUERIES))
        row(f"{name} at 100,000", took["large"], took["small"] + 2 * took["stat"], "(10,000 + 2 stats)", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qmd", type=os.path.abspath, help="qmd's executable; Node 22 must be on PATH")
    parser.add_argument("--model", help="a model's name or folder, instead of the default")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--large", action="store_true", help="also measure 100,000 records")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), 10_000)
        bench.run(MEM, "model", "pull", *filter(None, [options.model]), meaning=True)
        model = bench.run(MEM, "model", "list").out.split("\t")[0]
        print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {model}")
        print(bench.run(options.qmd, "--version").out if options.qmd else "No --qmd: its rows are skipped.\n")
        print("| What | Time | Ratio | At most |\n|---|---|---|---|")
        rebuilds(bench, options.qmd)
        commands(bench, options.qmd, options.runs)
        if options.large:
            growth(bench, Bench(Path(scratch), 100_000))


if __name__ == "__main__":
    main()
