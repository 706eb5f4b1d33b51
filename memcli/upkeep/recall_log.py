"""Which lessons were recalled and for what, and which failures met none. It never leaves the clone."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memcli.disk import clone_folder
from memcli.disk.files import read_bytes, write_cache
from memcli.errors import BadInput
from memcli.record.model import Json, Record
from memcli.record.secrets.scan import masked
from memcli.report import excerpt
from memcli.search import error_lines, recall
from memcli.store.workspace import Workspace

Occasion = Literal["prompt", "failure", "file", "command"]  # the last is `mem recall`
_FILE = "recalls.jsonl"
_MOST_BYTES = 512 * 1024  # then the older half goes
_LONGEST_ABOUT = 240
_MOST_LESSONS, _MOST_FAILURES, _MOST_EXAMPLES = 50, 5, 3


class _Line(NamedTuple):
    time: int
    occasion: str
    about: str
    ids: list[str]  # none for a failure that met no lesson
    conversation: str


def _path(workspace: Workspace) -> Path:
    return clone_folder.for_agents(workspace.root) / _FILE


def note(
    workspace: Workspace,
    occasion: Occasion,
    about: str,
    lessons: Sequence[recall.Lesson],
    conversation: str = "",
) -> None:
    """A sandbox may make the git folder read-only, so a failure here is silent."""
    if not workspace.found_root or not about.strip() or not (lessons or occasion == "failure"):
        return
    about = excerpt(masked(about[: 50 * _LONGEST_ABOUT]), _LONGEST_ABOUT)
    ids = list(dict.fromkeys(lesson.record.id for lesson in lessons))
    path = _path(workspace)
    with suppress(OSError):
        with clone_folder.appending(path) as log:
            log.write(_encoded([_Line(int(workspace.now), occasion, about, ids, conversation)]))
            is_full = log.tell() > _MOST_BYTES
        if is_full:
            lines = _read(path)
            write_cache(path, _encoded(lines[len(lines) // 2 :]))


def note_command(workspace: Workspace, text: str, lessons: Sequence[recall.Lesson]) -> None:
    """For `mem recall`, whose text may be a question or a whole log."""
    if error_lines.reports_failure(text):
        note(workspace, "failure", error_lines.symptom_of(text), lessons)
    else:
        note(workspace, "command", text, lessons)


def summary(workspace: Workspace) -> Json:
    """The most recalled lessons first, and the failures of several conversations that still have none."""
    lines = _read(_path(workspace)) if workspace.found_root else []
    return {"lessons": _lessons(workspace, lines), "failures": _failures(workspace, lines)}


def _lessons(workspace: Workspace, lines: list[_Line]) -> list[Json]:
    entries = workspace.having("id", {id_ for line in lines for id_ in line.ids})
    keys = {entry.record.id: entry.record.key for entry in entries if entry.state != "erased"}
    # By key, so that a lesson keeps its count when it is rewritten.
    by_key: dict[str, list[tuple[str, _Line]]] = {}
    for line in reversed(lines):
        for id_ in filter(keys.__contains__, line.ids):
            by_key.setdefault(keys[id_], []).append((id_, line))
    return [
        {
            "id": found[0][0],
            "key": key,
            "count": len(found),
            "last": found[0][1].time,
            "occasions": dict(Counter(line.occasion for _, line in found).most_common()),
            "about": [
                about for about, _ in Counter(line.about for _, line in found).most_common(_MOST_EXAMPLES)
            ],
        }
        for key, found in sorted(by_key.items(), key=lambda item: -len(item[1]))[:_MOST_LESSONS]
    ]


def _failures(workspace: Workspace, lines: list[_Line]) -> list[Json]:
    # An agent that tries five times in a row has met the failure once.
    met: dict[str, dict[object, _Line]] = {}
    for at, line in enumerate(lines):
        if not line.ids:
            met.setdefault(error_lines.signature(line.about), {})[line.conversation or at] = line
    repeated = [(len(one), max(one.values())) for one in met.values() if len(one) > 1]
    return [
        {"symptom": last.about, "count": count, "last": last.time}
        for count, last in sorted(repeated, reverse=True)[: 4 * _MOST_FAILURES]
        if not has_a_lesson(workspace, last.about)
    ][:_MOST_FAILURES]


def has_a_lesson(workspace: Workspace, symptom: str) -> bool:
    """Asking is no use of the lesson, so each one is turned down as known."""
    found = []

    def turn_down(lesson: recall.Lesson) -> bool:
        found.append(lesson)
        return True

    recall.recall(workspace, symptom, turn_down)
    return bool(found)


def purge(workspace: Workspace, erased: Sequence[Record]) -> None:
    """Drop what recalled an erased memory or quotes it, and what running conversations remember."""
    from memcli.upkeep.proposals import flat

    if not workspace.found_root or not (path := _path(workspace)).parent.is_dir():
        return
    shutil.rmtree(path.with_name("conversations"), ignore_errors=True)
    ids = {record.id for record in erased}
    texts = [
        flat(text)
        for record in erased
        for text in (record.body, *record.body.splitlines(), *record.strings("mem.symptoms"))
        if len(text.split()) >= 3 or text == record.body
    ]

    def is_tainted(line: _Line) -> bool:
        about = flat(line.about.rpartition(" ")[0] if line.about.endswith("…") else line.about)
        return bool(ids.intersection(line.ids)) or any(text in about or about in text for text in texts)

    if lines := _read(path):
        write_cache(path, _encoded([line for line in lines if not is_tainted(line)]))


def _encoded(lines: list[_Line]) -> bytes:
    return "".join(f"{json.dumps(line._asdict())}\n" for line in lines).encode()


def _read(path: Path) -> list[_Line]:
    """A damaged line costs only itself."""
    lines = []
    with suppress(BadInput):
        for raw in read_bytes(path).splitlines():
            with suppress(ValueError, TypeError, RecursionError):
                line = _Line(**json.loads(raw))
                if list(map(type, line)) == [int, str, str, list, str] and {*map(type, line.ids)} <= {str}:
                    lines.append(line)
    return lines
