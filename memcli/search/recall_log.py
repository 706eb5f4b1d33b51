"""Which lessons were recalled and for what, and which failures keep coming back. It never leaves the clone."""

import json
import shutil
import uuid
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

from memcli.disk import clone_state
from memcli.failures import past, symptoms
from memcli.record.model import Json, Record
from memcli.record.secrets.scan import masked
from memcli.record.times import DAY
from memcli.report import excerpt
from memcli.search import by_symptom, recall
from memcli.search.notes import Lesson
from memcli.store.index import analysis
from memcli.store.workspace import Entry, Workspace

Occasion = Literal["prompt", "failure", "file", "command"]  # the last is `mem recall`
_MOST_ROWS = 5000
_LONGEST_ABOUT = 240
_MOST_LESSONS, _MOST_FAILURES, _MOST_EXAMPLES = 50, 5, 3
_RECENT_DAYS = 30
_MOST_REPEATS_TRIED = 50


class _Recall(NamedTuple):
    time: int
    occasion: str
    about: str
    id: str


def note(workspace: Workspace, occasion: Occasion, about: str, lessons: Sequence[Lesson]) -> None:
    if not (workspace.found_root and lessons):
        return
    about = excerpt(masked(about[: 50 * _LONGEST_ABOUT]), _LONGEST_ABOUT)
    rows = {one.record.id: one.why["line"] if one.is_by_symptom else about for one in lessons}
    with clone_state.opened(workspace.repo.folder.state) as db:
        values = [_Recall(int(workspace.now), occasion, text, id_) for id_, text in rows.items()]
        db.executemany("INSERT INTO recalls VALUES (?, ?, ?, ?)", values)
        clone_state.keep_the_last(db, "recalls", _MOST_ROWS)


def note_command(workspace: Workspace, text: str, recalled: recall.Recalled) -> None:
    """For `mem recall`. Each call counts as a conversation of its own."""
    causes = symptoms.safe_to_keep(recalled.causes, masked)
    note(workspace, "failure" if causes else "command", causes[0].line if causes else text, recalled.lessons)
    if causes and workspace.found_root:
        with clone_state.opened(workspace.repo.folder.state) as db:
            past.Past(db).add_failure(causes, uuid.uuid4().hex)


def coming_back(workspace: Workspace, most: int) -> list[Entry]:
    """The lessons whose failure several conversations have met lately, the most frequent first."""
    found: dict[Entry, None] = {}
    for repeat in _repeats(workspace, workspace.now - _RECENT_DAYS * DAY)[:_MOST_REPEATS_TRIED]:
        ids = {entry.record.id for entry in found}
        best = by_symptom.matches(workspace, repeat.symptom)[:1]
        found |= {match.entry: None for match in best if match.entry.record.id not in ids}
        if len(found) == most:
            break
    return list(found)


def summary(workspace: Workspace) -> Json:
    """The most recalled lessons first, and the failures of several conversations that still have none."""
    failures = [
        {"symptom": one.symptom, "count": one.conversations, "last": one.last}
        for one in without_a_lesson(workspace, _MOST_FAILURES)
    ]
    return {"lessons": _lessons(workspace), "failures": failures}


def of_memory(workspace: Workspace, ids: set[str]) -> Json:
    """How often these versions of one memory were recalled, and the latest times."""
    found = [one for one in _recalls(workspace) if one.id in ids]
    return {"count": len(found), "latest": [one._asdict() for one in found[:_MOST_EXAMPLES]]}


def without_a_lesson(workspace: Workspace, most: int) -> list[past.Repeat]:
    unexplained = (one for one in _repeats(workspace) if not recall.has_a_lesson(workspace, one.symptom))
    return list(islice(unexplained, most))


def _repeats(workspace: Workspace, since: float = 0) -> list[past.Repeat]:
    if workspace.found_root and clone_state.exists(workspace.repo.folder.state):
        with clone_state.opened(workspace.repo.folder.state) as db:
            return past.Past(db).repeats(since)
    return []


def _recalls(workspace: Workspace) -> list[_Recall]:
    """The latest first."""
    sql = "SELECT * FROM recalls ORDER BY rowid DESC"
    rows = clone_state.query(workspace.repo.folder.state, sql) if workspace.found_root else []
    return [_Recall(*row) for row in rows]


def _lessons(workspace: Workspace) -> list[Json]:
    recalls = _recalls(workspace)
    entries = workspace.having("id", {one.id for one in recalls})
    keys = {entry.record.id: entry.record.key for entry in entries if entry.state != "erased"}
    # By key, so that a lesson keeps its count when it is rewritten.
    by_key: dict[str, list[_Recall]] = {}
    for one in recalls:
        if one.id in keys:
            by_key.setdefault(keys[one.id], []).append(one)
    return [
        {
            "id": found[0].id,
            "key": key,
            "count": len(found),
            "last": found[0].time,
            "occasions": dict(Counter(one.occasion for one in found).most_common()),
            "about": [about for about, _ in Counter(one.about for one in found).most_common(_MOST_EXAMPLES)],
        }
        for key, found in sorted(by_key.items(), key=lambda item: -len(item[1]))[:_MOST_LESSONS]
    ]


def purge(workspace: Workspace, erased: Sequence[Record]) -> None:
    """Drop what recalled an erased memory or quotes it, and what running conversations remember."""
    if not workspace.found_root:
        return
    shutil.rmtree(workspace.repo.folder.state / "conversations", ignore_errors=True)
    texts = [
        analysis.flat(text)
        for record in erased
        for text in (record.body, *record.body.splitlines(), *record.symptoms)
        if len(text.split()) >= 3 or text == record.body
    ]

    def quotes_one(line: str) -> bool:
        said = analysis.flat(line.rpartition(" ")[0] if line.endswith("…") else line)
        return any(text in said or said in text for text in texts)

    ids, abouts = [record.id for record in erased], {one.about for one in _recalls(workspace)}
    if clone_state.exists(workspace.repo.folder.state):
        with clone_state.opened(workspace.repo.folder.state, must_keep=True) as db:
            among = "IN (SELECT value FROM json_each(?))"
            quoting = json.dumps([*filter(quotes_one, abouts)])
            db.execute(f"DELETE FROM recalls WHERE id {among} OR about {among}", [json.dumps(ids), quoting])
            past.Past(db).forget(quotes_one)
