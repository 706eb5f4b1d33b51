"""Whole-process times on generated records, beside `import typer` and qmd in the same run.

Usage: speed.py [--dense LESSONS.jsonl] [--size N] [--qmd PATH] [--model NAME] [--runs N]

A body is two to five sentences of the standard library's docstrings, or with --dense two rows of that file.
"""

import argparse
import json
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
import urllib.request
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from common import MEM, git

from memcli.disk import clone_folder
from memcli.record.model import Address, Lifecycle, Record, Writer
from memcli.record.names import key_from
from memcli.record.times import instant

SPARSE_QUERIES = ["socket timeout", "close the file", "thread lock", "encoding error", "parse header value"]
DENSE_QUERIES = [
    "why do the tests fail in CI",
    "how do I run a database migration",
    "the build fails with an error",
    "deploy the api service to staging",
    "never use the production database in a test",
]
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
    """An adopted repo, with its records committed."""

    def __init__(self, scratch: Path, size: int, rows: list[str] | None = None) -> None:
        self.repo = scratch / f"repo-{size}"
        self.repo.mkdir()
        homes = {"HOME": "user", "MEM_HOME": "home", "XDG_CACHE_HOME": "cache", "XDG_CONFIG_HOME": "config"}
        self.env = {"HF_HOME": str(Path.home() / ".cache/huggingface"), **os.environ}
        self.env |= {name: str(scratch / folder) for name, folder in homes.items()}
        self.env["PATH"] = f"{Path(MEM).parent}{os.pathsep}{os.environ['PATH']}"
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.prose, self.random = rows or sentences(), random.Random(size)
        self.queries, self._lengths = (DENSE_QUERIES, (2, 2)) if rows else (SPARSE_QUERIES, (2, 5))
        git(self.repo, "init", "--initial-branch=main")
        git(self.repo, "config", "gc.auto", "0")
        (self.repo / "AGENTS.md").write_text("# Rules\n\n- Run the tests before you push.\n")
        self.run(MEM, "adopt", "--yes", "--no-model")
        records = [self.record(number) for number in range(size)]
        (scratch / "records.jsonl").write_text("".join(f"{json.dumps(one.to_json())}\n" for one in records))
        self.run(MEM, "import", str(scratch / "records.jsonl"), "--from", "json")
        self.run(MEM, "sync")
        self.commit()
        self.key = records[-1].key

    def commit(self) -> None:
        git(self.repo, "add", "-A")
        git(self.repo, "commit", "--no-verify", "--allow-empty", "-m", "Work")

    def text(self) -> str:
        return " ".join(self.random.sample(self.prose, self.random.randint(*self._lengths)))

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
                "mem.created_at": instant(time.time() - pick.randrange(5_000_000)),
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

    def query(self, turn: int) -> str:
        return self.queries[turn % len(self.queries)]

    def search(self, turn: int, more: str = "", *, meaning: bool = False) -> float:
        return self.run(MEM, "search", self.query(turn) + more, "--json", meaning=meaning).seconds

    def check_staged(self, turn: int) -> float:
        self.commit()
        (self.repo / "app.py").write_text(f"turn = {turn}\n")
        git(self.repo, "add", "app.py")
        return self.run(MEM, "check", "--staged", meaning=True).seconds

    @contextmanager
    def dashboard(self) -> Iterator[Callable[[int], float]]:
        """Gives the time of asking for the Review page's data."""
        command = [MEM, "serve", "--port", "0", "--json"]
        with subprocess.Popen(command, cwd=self.repo, env=self.env, stdout=subprocess.PIPE) as server:
            served = json.loads(server.stdout.readline())
            headers = {"Authorization": f"Bearer {served['token']}"}
            request = urllib.request.Request(f"{served['url']}/dashboard/review", headers=headers)

            def review(_: int) -> float:
                start = time.perf_counter()
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()
                return time.perf_counter() - start

            try:
                yield review
            finally:
                server.terminate()

    def rebuild(self, *, meaning: bool = False) -> float:
        (clone_folder.for_checkout(self.repo) / "index.sqlite").unlink(missing_ok=True)
        return self.search(0, meaning=meaning)

    def qmd_index(self, qmd: str) -> float:
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
            shutil.rmtree(Path(self.env[name], "qmd"), ignore_errors=True)
        return self.run(qmd, "collection", "add", str(self.repo / ".mem/records"), "--name", "m").seconds


def medians(bench: Bench, jobs: dict[str, Callable[[int], float]], runs: int) -> dict[str, list[float]]:
    """Of each job's seconds, and of their ratio to an `import typer` just before, which meets the same load."""

    def measure(job: Callable[[int], float], turn: int) -> tuple[float, float]:
        unit = bench.run(sys.executable, "-c", "import typer").seconds
        return (seconds := job(turn)), seconds / unit

    _fills_caches, *rounds = [
        {name: measure(job, turn) for name, job in jobs.items()} for turn in range(runs + 1)
    ]
    return {name: [statistics.median(one[name][at] for one in rounds) for at in (0, 1)] for name in jobs}


def commands(bench: Bench, review: Callable[[int], float], qmd: str | None, runs: int) -> None:
    """Each round has one write, so the whole-store commands always find one change."""

    def mem(*arguments: str) -> Callable[[int], float]:
        return lambda _: bench.run(MEM, *arguments, "--json", meaning=True).seconds

    jobs: dict[str, tuple[float | None, Callable[[int], float]]] = {
        "read": (2.5, mem("read", bench.key)),
        "keyword search": (2.3, bench.search),
        "search with meaning": (4.5, lambda turn: bench.search(turn, meaning=True)),
        "the same, not ASCII": (4.5, lambda turn: bench.search(turn, " café größe", meaning=True)),
        "write": (4.5, lambda turn: mem("write", f"{bench.text()} {bench.query(turn)}")(turn)),
        **{name: (10, mem(name)) for name in ("sync", "check", "status", "dedup")},
        "the dashboard's Review": (10, review),
        "check --staged": (2.5, bench.check_staged),
    }
    if qmd:
        jobs["qmd search"] = (
            None,
            lambda turn: bench.run(qmd, "search", bench.query(turn), "--json").seconds,
        )
    took = medians(bench, {name: job for name, (_, job) in jobs.items()}, runs)
    print("\n| What | Time | Times `import typer` | Limit at 10,000 |\n|---|---|---|---|")
    for name, (limit, _) in jobs.items():
        print(f"| {name} | {took[name][0] * 1000:,.0f} ms | {took[name][1]:.2f} | {limit or ''} |")
    peak = bench.run(sys.executable, "-c", PEAK, MEM, "search", bench.query(0), meaning=True).out
    print(f"\nSearch with meaning takes {int(peak) / 1e6:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dense", type=Path, help="rows of JSON, each with a body")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--qmd", type=os.path.abspath, help="qmd's executable; Node 22 must be on PATH")
    parser.add_argument("--model", help="a model's name or folder, instead of the default")
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    rows = options.dense and [json.loads(line)["body"] for line in options.dense.read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.size, rows)
        bench.run(MEM, "model", "pull", *filter(None, [options.model]), meaning=True)
        model = bench.run(MEM, "model", "list").out.split("\t")[0]
        print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {model}")
        if options.qmd:
            print(
                f"{bench.run(options.qmd, '--version').out.strip()} indexes in {bench.qmd_index(options.qmd):.1f} s"
            )
        print(
            f"Rebuilding the index: {bench.rebuild():.1f} s, with vectors {bench.rebuild(meaning=True):.1f} s"
        )
        print(f"The first dedup: {bench.run(MEM, 'dedup', '--json').seconds:.1f} s", flush=True)
        with bench.dashboard() as review:
            commands(bench, review, options.qmd, options.runs)


if __name__ == "__main__":
    main()
