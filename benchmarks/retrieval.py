"""How often the shipped `Store.search` finds what was asked for, and how `mem ask` does.

Usage: python benchmarks/retrieval.py DATA [MODEL]

MODEL is a hub name, a folder, `off`, or `bm25` for the baseline. Without it, it is whatever `mem model pull` gets.
"""

import json
import os
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import tasks
from common import mem

import memcli


def load(task: tasks.Task, folder: Path) -> None:
    folder.mkdir()
    file = folder.with_suffix(".jsonl")
    file.write_text("".join(json.dumps(record) + "\n" for record in task.records))
    for arguments in (["init", "--no-model"], ["import", str(file), "--from", "json"]):
        mem(folder, *arguments).check_returncode()


def score(task: tasks.Task, folder: Path, suffix: str = "") -> dict[str, list[bool]]:
    if os.environ["MEM_MODEL"] == "bm25":
        return {name + suffix: hits for name, hits in tasks.plain_bm25(task).items()}
    load(task, folder)
    with memcli.Store.open(folder) as store:
        return {
            name + suffix: [
                question.is_hit(
                    [hit.record.to_json() for hit in store.search(question.text, limit=question.limit)]
                )
                for question in questions
            ]
            for name, questions in task.questions.items()
        }


def run(job: int, data: Path, scratch: Path) -> list[dict[str, list[bool]]]:
    if job < 10:
        half = ", first five (tuned on)" if job < 5 else ", last five"
        both = tasks.locomo(data, range(job, job + 1))
        return [score(task, scratch / f"locomo-{job}-{at}", half) for at, task in enumerate(both)]
    if job == 10:
        return [score(tasks.hotpot(data), scratch / "hotpot")]
    if job == 11:
        return [score(tasks.lessons(data), scratch / "lessons"), ask(data, scratch / "lessons")]
    return [
        score(tasks.real_lessons(notes), scratch / f"real-{at}", f", {tasks.part_of(repo)}")
        for at, (repo, notes) in enumerate(tasks.real_notes(data).items())
    ]


def ask(data: Path, folder: Path) -> dict[str, list[bool]]:
    figures = defaultdict(list)
    for query in tasks.json_lines(data / "queries.jsonl") if folder.exists() else ():
        cited = [
            answer["key"] for answer in json.loads(mem(folder, "ask", "--json", "--", query["query"]).stdout)
        ]
        if not query["expect"]:
            figures["ask: unanswerable, declined"].append(not cited)
        else:
            figures["ask: answerable, right"].append(bool(cited) and cited[0] in query["expect"])
            figures["ask: answerable, wrong"].append(bool(cited) and cited[0] not in query["expect"])
    return figures


def main(data: Path, model: str | None = None) -> None:
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "pull").mkdir()
        os.environ |= {"MEM_HOME": str(scratch / "home"), "MEM_MODEL": model or ""}
        if model not in ("off", "bm25"):
            pulled = mem(scratch / "pull", "model", "pull", *filter(None, [model]))
            print(pulled.stderr, end="")
            pulled.check_returncode()
        with ProcessPoolExecutor(2) as pool:
            for results in pool.map(run, range(12, -1, -1), repeat(data.resolve()), repeat(scratch)):
                for figure, hits in (item for result in results for item in result.items()):
                    figures[figure] += hits
                    if figure.startswith("LoCoMo"):
                        figures[figure.rpartition(", ")[0] + ", all ten"] += hits
    report(figures)


def report(figures: dict[str, list[bool]]) -> None:
    for figure, hits in sorted(figures.items()):
        print(f"{figure:55} {100 * sum(hits) / len(hits):5.1f}%  ({sum(hits)} of {len(hits)})")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]) if len(sys.argv) in (2, 3) else __doc__)
