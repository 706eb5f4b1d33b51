"""The retrieval benchmarks as stores and questions. Labels stay here, and never reach a store."""

import gzip
import json
import re
import sqlite3
import tarfile
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class Question(NamedTuple):
    text: str
    is_hit: Callable[[list[Json]], bool]  # given the records found, best first
    limit: int = 5


class Task(NamedTuple):
    records: list[Json]
    questions: dict[str, list[Question]]  # by the name of the figure


def record(key: str, kind: str, body: str, attributes: Json | None = None) -> Json:
    return {
        "spec": "agent-memory/0.1",
        "id": f"id-{key}",
        "address": {"level": "repo", "value": "benchmark"},
        "key": key,
        "kind": kind,
        "written_by": {"type": "service", "name": "benchmark"},
        "attributes": attributes or {},
        "body": body,
    }


def json_lines(path: Path) -> list[Json]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines() if line.strip()]


def any_key(keys: set[str]) -> Callable[[list[Json]], bool]:
    return lambda found: any(one["key"] in keys for one in found)


def locomo(data: Path, conversations: range) -> Iterator[Task]:
    samples = json.loads(gzip.decompress((data / "locomo10.json.gz").read_bytes()))
    for sample in (samples[number] for number in conversations):
        asked = [qa for qa in sample["qa"] if qa["category"] <= 4]
        yield _turns(sample["conversation"], asked)
        summaries = [
            record(f"s{at}", "summary", text) for at, text in enumerate(sample["session_summary"].values())
        ]
        lenient = [
            Question(qa["question"], _holds(qa["answer"]))
            for qa in asked
            if isinstance(qa.get("answer"), str) and qa["answer"]
        ]
        yield Task(summaries, {"LoCoMo, YourMemory's rule": lenient})


def _turns(conversation: Json, asked: list[Json]) -> Task:
    records, known = [], {}
    for session in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        date = (
            datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").isoformat() + "Z"
        )
        for number, turn in enumerate(conversation[session], 1):
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            place = {"mem.thread": session, "mem.position": number, "mem.created_at": date}
            records.append(
                record(f"t{len(records)}", "event", f"{turn['speaker']}: {turn['text']}{photo}", place)
            )
            known[turn["dia_id"]] = records[-1]
    turns, sessions = [], []
    for qa in asked:
        named = [name for item in qa["evidence"] for name in re.findall(r"D\d+:\d+", item)]
        if evidence := [known[name] for name in named if name in known]:
            turns.append(Question(qa["question"], any_key({one["key"] for one in evidence})))
            sessions.append(
                Question(
                    qa["question"], _any_session({one["attributes"]["mem.thread"] for one in evidence}), 100
                )
            )
    return Task(records, {"LoCoMo, an evidence turn": turns, "LoCoMo, an evidence session": sessions})


def _any_session(sessions: set[str]) -> Callable[[list[Json]], bool]:
    return lambda found: (
        not sessions.isdisjoint([*dict.fromkeys(one["attributes"]["mem.thread"] for one in found)][:5])
    )


def _holds(answer: str) -> Callable[[list[Json]], bool]:
    def is_hit(found: list[Json]) -> bool:
        text = " ".join(one["body"] for one in found).lower()
        words = [word for word in answer.lower().split(" ") if len(word) > 3]
        return answer.lower() in text or (
            bool(words) and sum(word in text for word in words) * 2 >= len(words)
        )

    return is_hit


def hotpot(data: Path) -> Task:
    samples = json_lines(data / "hotpotqa-200.jsonl.gz")
    paragraphs = {doc["title"]: doc["text"] for sample in samples for doc in sample["docs"]}
    records = [
        record(f"p{at}", "fact", text, {"mem.title": title})
        for at, (title, text) in enumerate(paragraphs.items())
    ]

    def both(titles: set[str]) -> Callable[[list[Json]], bool]:
        return lambda found: titles <= {one["attributes"]["mem.title"] for one in found}

    questions = [Question(sample["question"], both(set(sample["support_titles"]))) for sample in samples]
    return Task(records, {"HotpotQA, both paragraphs": questions})


def lessons(data: Path) -> Task:
    records = [record(one["key"], one["kind"], one["body"]) for one in json_lines(data / "lessons.jsonl")]
    asked = [one for one in json_lines(data / "queries.jsonl") if one["expect"]]
    return Task(
        records, {"Coding lessons": [Question(one["query"], any_key(set(one["expect"]))) for one in asked]}
    )


def real_notes(data: Path) -> dict[str, list[Json]]:
    """By repo. Each note has a `body`, its `symptoms`, and a `key` that says nothing."""
    with tarfile.open(data / "solutions.tar.gz") as archive:
        [member] = [one for one in archive if one.name.endswith("scoring.jsonl")]
        rows = [json.loads(line) for line in archive.extractfile(member)]
    repos: dict[str, list[Json]] = {}
    for at, row in enumerate(rows):
        repos.setdefault(row["repo"], []).append(row | {"key": f"n{at}"})
    return repos


def real_lessons(notes: list[Json]) -> Task:
    asked = [(symptom, any_key({note["key"]})) for note in notes for symptom in note["symptoms"]]
    return Task(
        [record(note["key"], "lesson", note["body"]) for note in notes],
        {
            "Real lessons, first place": [Question(*one, limit=1) for one in asked],
            "Real lessons, top five": [Question(*one) for one in asked],
        },
    )


def part_of(repo: str) -> str:
    return "tuned on" if "plate" in repo else "held out"


def plain_bm25(task: Task) -> dict[str, list[bool]]:
    """The baseline: SQLite's own ranking of any of the query's stemmed words."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5(body, tokenize=porter)")
    texts = [(f"{one['attributes'].get('mem.title', '')} {one['body']}",) for one in task.records]
    database.executemany("INSERT INTO texts VALUES (?)", texts)

    def found(question: Question) -> list[Json]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", question.text))
        sql = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return [task.records[row - 1] for (row,) in database.execute(sql, [words or '""', question.limit])]

    return {name: [one.is_hit(found(one)) for one in asked] for name, asked in task.questions.items()}
