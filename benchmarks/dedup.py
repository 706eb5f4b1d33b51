"""What a write points out, and what that costs.

Usage: dedup.py pairs PAIRS.jsonl [LESSONS.jsonl]
           rows of {a, b, label}; each pair goes into an empty store, or into one of 30 of the lessons
       dedup.py journals JOURNAL.jsonl... rows of {text, repeats}, written in order; `repeats` are earlier rows' numbers
"""

import json
import math
import os
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common import git, mem

from memcli import Store
from memcli.store.results import Written

STORE_SIZE = 30
BASELINE_BAR = (
    0.32  # gives as many needless notices as mem does, on the journals that mem's bar was fitted on
)


def rows(file: str) -> list[Any]:
    return [json.loads(line) for line in Path(file).read_bytes().splitlines()]


@contextmanager
def empty_repo() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch) / "repo").mkdir()
        git(folder, "init", "-q")
        mem(folder, "init", "--no-model").check_returncode()
        os.environ["MEM_HOME"] = f"{scratch}/home"
        yield folder


def second_writes(labelled: list[Any], lessons: list[Any]) -> Iterator[tuple[Any, Written]]:
    """Each pair is written into a fresh copy of one store."""
    with empty_repo() as start:
        with Store.open(start) as store:
            for lesson in lessons:
                store.write(lesson["body"], key=lesson["key"], force=True)
        for number, pair in enumerate(labelled):
            with Store.open(shutil.copytree(start, start.parent / str(number) / start.name)) as store:
                store.write(pair["a"])
                yield pair, store.write(pair["b"])


def pairs(file: str, lessons: str | None = None) -> None:
    stored = rows(lessons) if lessons else []
    stored = stored[:: max(len(stored) // STORE_SIZE, 1)][:STORE_SIZE]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair, written in second_writes(rows(file), stored):
        merged = written.outcome == "duplicate"
        counts[pair["label"]].update(
            pairs=1, merged=merged, conflict=bool(written.conflicts), pointed=merged or bool(written.related)
        )
    print("| Label | Pairs | Merged | Reported as a conflict | Pointed out |\n|---|---|---|---|---|")
    for label, count in counts.items():
        print(
            f"| `{label}` |", *(f"{count[name]:d} |" for name in ("pairs", "merged", "conflict", "pointed"))
        )


def nearest_neighbour(texts: list[str]) -> set[int]:
    """The baseline: the earlier text nearest to the last by plain TF-IDF, if it is near enough."""
    bags = [Counter(re.findall(r"\w\w+", text.lower())) for text in texts]
    holders = Counter(word for bag in bags for word in bag)
    *earlier, last = [
        {word: n * (1 + math.log((len(bags) + 1) / (holders[word] + 1))) for word, n in bag.items()}
        for bag in bags
    ]
    cosines = [
        sum(weight * one.get(word, 0) for word, weight in last.items())
        / (math.hypot(*one.values()) * math.hypot(*last.values()))
        for one in earlier
    ]
    return {cosines.index(max(cosines))} if cosines and max(cosines) >= BASELINE_BAR else set()


def journal(file: str) -> Counter[str]:
    """A repeat counts as pointed out only if a memory that it repeats is named."""
    entries, count = rows(file), Counter[str]()
    numbers: dict[str, int] = {}
    with empty_repo() as folder, Store.open(folder) as store:
        for number, entry in enumerate(entries):
            written, repeats = store.write(entry["text"]), set(entry["repeats"])
            numbers.setdefault(written.record.id, number)
            named = {numbers[id_] for id_ in (*written.similar, *written.conflicts, written.record.id)} - {
                number
            }
            count["repeats" if repeats else "others"] += 1
            count["wrong merges"] += numbers[written.record.id] not in (number, *repeats)
            plain = nearest_neighbour([one["text"] for one in entries[: number + 1]])
            for who, found in (("", named), ("baseline: ", plain)):
                count[f"{who}pointed out"] += bool(found & repeats)
                count[f"{who}other notices"] += bool(found and not repeats)
    return count


def journals(*files: str) -> None:
    counts = {Path(file).stem: journal(file) for file in files}
    counts["All"] = sum(counts.values(), Counter[str]())
    columns = ["repeats", "pointed out", "others", "other notices", "wrong merges"]
    columns += ["baseline: pointed out", "baseline: other notices"]
    print("| Journal |", *(f"{name} |" for name in columns), "\n" + "|---" * (len(columns) + 1) + "|")
    for name, count in counts.items():
        print(f"| {name} |", *(f"{count[column]} |" for column in columns))


if __name__ == "__main__":
    benchmarks: dict[str, Callable[..., None]] = {"pairs": pairs, "journals": journals}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    benchmarks[sys.argv[1]](*sys.argv[2:])
