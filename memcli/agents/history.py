"""`mem learn --history`: the mistakes that came back in this repo's past conversations."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memcli.agents import clients
from memcli.agents.transcripts import Transcript
from memcli.disk import clone_state, git
from memcli.failures import mistakes, past, symptoms
from memcli.failures.attempts import story
from memcli.failures.causes import Cause
from memcli.record.names import digest
from memcli.record.secrets.scan import masked
from memcli.search import recall
from memcli.store.workspace import Workspace
from memcli.upkeep import proposals
from memcli.upkeep.proposals import Proposal

_ORIGIN = "history"
_WORTH_PROCESSES = 200  # transcripts
_SAVED_AT_ONCE = 200  # so that Ctrl-C loses little, and no hook waits long for the database


class _Read(NamedTuple):
    transcript: Transcript
    summary: Any
    seen: list[tuple[Cause, bool, int]]
    noise: set[str]


def folders_of(root: Path) -> list[str]:
    """The repo's folder in each of its worktrees."""
    top = git.work_tree(root)
    folders = [one / root.relative_to(top) for one in (top, *git.checkouts(top))] if top else [root]
    return sorted(set(map(os.path.realpath, folders)))


def transcripts(folders: list[str]) -> list[Transcript]:
    """Some may turn out to be of other repos, where a client keeps all in one place."""
    found: list[Transcript] = []
    for name in clients.WITH_HOOKS:
        with suppress(OSError, sqlite3.Error):
            found += clients.named(name).transcripts(folders)
    return found


def learn(workspace: Workspace) -> int:
    """Queue a proposal for each repeated mistake that has no lesson. Gives the number of conversations read."""
    workspace.refresh(warn=False)
    state, folders = workspace.repo.folder.state, folders_of(workspace.root)
    known = dict(clone_state.query(state, "SELECT place, stamp FROM transcripts"))
    new = [one for one in transcripts(folders) if known.get(one.place) != one.stamp]
    reading = _all_read(new, folders)
    tracked = (next(reading) for _ in workspace.reporter.track(new, "Reading past conversations"))
    while batch := list(islice(tracked, _SAVED_AT_ONCE)):
        with clone_state.opened(state, must_keep=True) as db:
            _save(db, batch)
    # A note of what was counted, so that a run that was cut short is finished, and a second one is instant.
    stamps = digest(repr(sorted((known | {one.place: one.stamp for one in new}).items())), 16)
    if workspace.repo.folder.cached("history") != stamps:
        _propose(workspace)
        workspace.repo.folder.cache("history", stamps)
    return sum(count for (count,) in clone_state.query(state, "SELECT count(summary) FROM transcripts"))


def waiting(workspace: Workspace) -> list[Proposal]:
    return [one for one in proposals.waiting(workspace) if one.origin == _ORIGIN]


def _all_read(new: list[Transcript], folders: list[str]) -> Iterator[_Read]:
    if len(new) < _WORTH_PROCESSES:
        yield from (_read(folders, one) for one in new)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        yield from pool.map(partial(_read, folders), new, chunksize=20)
    finally:
        pool.shutdown(cancel_futures=True)


@lru_cache(maxsize=4096)
def _for_the_team(folders: tuple[str, ...], text: str) -> str:
    return masked(symptoms.without_places(text, folders))


def _read(folders: list[str], transcript: Transcript) -> _Read:
    """A transcript that cannot be read to its end counts as far as it goes."""
    summary, is_ours = mistakes.Summary(partial(_for_the_team, tuple(folders))), False
    with suppress(OSError, sqlite3.Error, ValueError, LookupError, TypeError, AttributeError):
        for time, event in clients.named(transcript.client).past_events(transcript, folders):
            is_ours = True
            if event.kind == "prompt":
                summary.end_the_turn()
            elif event.command:
                summary.ran(event.command, event.exit_code, event.output, time)
            for file in (event.files or [""]) if event.edits else ():
                summary.edited(os.path.basename(file))
    summary.end_the_turn()
    return _Read(transcript, summary.to_json() if is_ours else None, [*summary.seen.values()], summary.noise)


def _save(db: sqlite3.Connection, batch: list[_Read]) -> None:
    seen = past.Past(db)
    for transcript, summary, sightings, noise in batch:
        row = [transcript.place, transcript.stamp, summary and json.dumps(summary)]
        db.execute("REPLACE INTO transcripts VALUES (?, ?, ?)", row)
        in_seconds = [(cause, is_first, time // 1000) for cause, is_first, time in sightings]
        seen.add_sightings(past.conversation_name(transcript.client, transcript.conversation), in_seconds)
        seen.add_noise(noise)


def _propose(workspace: Workspace) -> None:
    with past.of_clone(workspace.root) as seen:
        summaries = (json.loads(text) for text in seen.summaries())
        found = mistakes.repeated(summaries, seen.noise)
    unexplained = (one for one in found if not recall.has_a_lesson(workspace, one.causes[0].line))
    proposals.renew_mistakes(workspace, map(_proposal_for, unexplained))


def _proposal_for(mistake: mistakes.Mistake) -> Proposal:
    lines = [cause.line for cause in mistake.causes]
    # The clone's own path has become ".", which after `cd` would mean wherever the reader stands.
    cure = re.sub(r"(?<=`)cd \.(?= )", 'cd "$(git rev-parse --show-toplevel)"', mistake.cure)
    return Proposal(
        cure and story(mistake.command, lines[0], cure),
        "lesson",
        _ORIGIN,
        symptoms=lines,
        conversations=mistake.conversations,
        command=mistake.command,
        cure=cure,
    )
