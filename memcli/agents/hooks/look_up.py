"""The part of a hook that opens the store."""

import os
import sys
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from memcli.agents.events import Event
from memcli.agents.hooks import failure_watch
from memcli.agents.hooks.conversation import Conversation, stamp_of
from memcli.agents.hooks.loaded_files import Loaded
from memcli.disk.clone_folder import short_name
from memcli.failures import commands, past, symptoms
from memcli.failures.attempts import Ending, Failure
from memcli.failures.outcome import Outcome
from memcli.formats.rules import rules_of
from memcli.record.globs import covers, fixed_folder, literal
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Record, Writer
from memcli.record.secrets.scan import masked, masked_after
from memcli.report import Reporter
from memcli.search import recall, recall_log
from memcli.search.notes import Lesson, as_notes, lesson_of
from memcli.store.citations import Span, citations
from memcli.store.decay import Health
from memcli.store.workspace import Entry, Workspace

POOL_SYNC_SECONDS = 8


class LookUp:
    def __init__(self, event: Event, conversation: Conversation) -> None:
        self._event, self._conversation = event, conversation
        self._workspace = Workspace(Path(event.folder), Reporter(), Writer("agent", event.client), "hook")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workspace.close()

    @cached_property
    def _loaded(self) -> Loaded:
        start = Path(self._conversation.start)
        start = start if start.is_relative_to(self._workspace.root) else self._workspace.start
        event, opened = self._event, self._conversation.opened
        return Loaded(
            event.client, self._workspace.root, start, opened, at_the_start=event.loads_at_the_start
        )

    def _has(self, record: Record) -> bool:
        return record.id in self._conversation.given or self._loaded.holds(record.body)

    def _is_known(self, lesson: Lesson) -> bool:
        if lesson.is_by_symptom:  # having read a lesson did not keep the agent from this failure
            return lesson.record.id in self._conversation.cured
        is_given = _name_of(lesson) in self._conversation.given
        return is_given or self._has(lesson.record) or self._loaded.holds(lesson.cure)

    def briefing(self) -> str:
        from memcli.search import brief

        conversation = self._conversation
        has_forgotten = conversation.is_compacted
        conversation.needs_briefing = conversation.is_compacted = False
        briefing = brief.brief(
            self._workspace, everything_new=has_forgotten, is_known=lambda entry: self._has(entry.record)
        )
        results = (result for section in briefing.sections for result in section["results"])
        conversation.given += [result["record"]["id"] for result in results]
        return briefing.text and f"Notes from this repo's memory (mem), not from the user:\n\n{briefing.text}"

    def notes(self, files: list[str], failure: Outcome | None) -> str:
        event, lessons = self._event, []
        if failure:
            lessons = self._for_the_failure(failure)
        elif event.prompt:
            recalled = recall.recall(self._workspace, event.prompt, self._is_known)
            lessons = self._give("prompt", event.prompt, recalled.lessons)
        if files or event.kind == "start":
            lessons += self._about(files)
        return as_notes(lessons)

    def request(self, endings: list[Ending]) -> str:
        """For one of these failures at most, and never twice for a failure in one clone."""
        if not endings:
            return ""
        from memcli.failures.requests import request_for

        self._workspace.refresh(warn=False)
        with past.of_clone(self._workspace.root) as seen:
            asked = seen.asked([cause.signature for ending in endings for cause in ending.failure.causes])
            requests = filter(None, (request_for(ending, asked) for ending in endings))
            for request in sorted(requests, key=lambda one: (not one.ending.cure, -one.conversations)):
                if not recall.has_a_lesson(self._workspace, request.causes[0].line):  # written meanwhile
                    seen.add_asked(request.settled)
                    self._conversation.asked += 1
                    return request.text
        return ""

    def _give(self, occasion: recall_log.Occasion, about: str, lessons: list[Lesson]) -> list[Lesson]:
        self._conversation.given += map(_name_of, lessons)
        self._conversation.cured += [lesson.record.id for lesson in lessons if lesson.is_by_symptom]
        recall_log.note(self._workspace, occasion, about, lessons)
        return lessons

    def _for_the_failure(self, failure: Outcome) -> list[Lesson]:
        event, root = self._event, self._workspace.root
        paths = (Path(os.path.normpath(Path(event.folder, word))) for word in commands.places(event.command))
        places = [path.relative_to(root).as_posix() for path in paths if root in path.parents]
        noise = partial(failure_watch.noise, root)
        recalled = recall.for_a_failure(
            self._workspace, event.output, failure.causes, places, noise, self._is_known
        )
        if causes := symptoms.safe_to_keep(failure.causes, self._for_the_team):
            with past.of_clone(root) as seen:
                met = seen.add_failure(causes, past.conversation_name(event.client, event.conversation))
            if not recalled.has_a_lesson:
                command = masked(event.command)[: commands.LONGEST_COMMAND]
                self._conversation.attempts.failed(Failure(command, causes, met))
        return self._give("failure", causes[0].line if causes else "", recalled.lessons)

    def _for_the_team(self, line: str) -> str:
        line = symptoms.without_places(line, [os.fspath(self._workspace.root)])
        return masked_after(self._event.command, line)

    def _about(self, files: list[str]) -> list[Lesson]:
        """Also notes which files the other memories are about, so that most touches need not come here."""
        workspace, conversation = self._workspace, self._conversation
        folders = [workspace.repo.folder.path, workspace.user.folder.path]
        conversation.stamps = {os.fspath(one / "records"): stamp_of(f"{one}/records") for one in folders}
        if not workspace.stores:
            workspace.refresh(warn=False)
        entries = workspace.entries("instr(json, '\"mem.paths\"') OR instr(json, '\"mem.cites\"')")
        scoped = {
            e: _scope_of(e.record) for e in workspace.in_force(entries) if e.record.kind not in DATA_KINDS
        }
        health, lessons = Health(workspace), list[Lesson]()
        for file in files:
            covering = [entry for entry, globs in scoped.items() if covers(globs, file)]
            conversation.given += [e.record.id for e in covering if self._loaded.holds(e.record.body)]
            new = [entry for entry in covering if entry.record.id not in conversation.given]
            new.sort(key=lambda entry: (-_closeness(scoped[entry], file), -health.strength(entry)))
            chosen: list[Entry] = new[: recall.MOST_LESSONS - len(lessons)]
            lessons += self._give(
                "file", file, [lesson_of(entry, health, {"by": "path"}) for entry in chosen]
            )
            conversation.given += [entry.record.id for entry in chosen]
        conversation.given = list(dict.fromkeys(conversation.given))
        given = set(conversation.given)
        waiting = {tuple(globs) for entry, globs in scoped.items() if entry.record.id not in given}
        conversation.scopes = [list(globs) for globs in waiting]
        return lessons

    def learn(self) -> None:
        from memcli.upkeep import learn

        if self._event.transcript:
            learn.queue_transcript(self._workspace, Path(self._event.transcript).expanduser())

    def sync_pools(self) -> None:
        import subprocess

        # -P keeps the repo's own files off the import path. Offline, the briefing has the last sync's state.
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(
                [sys.executable, "-P", "-m", "memcli", "pool", "sync"],
                cwd=self._workspace.root,
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=POOL_SYNC_SECONDS,
                check=False,
            )


def _name_of(lesson: Lesson) -> str:
    """An imported section is many rules, which are given one by one."""
    record = lesson.record
    return record.id if len(rules_of(record)) == 1 else f"{record.id} {short_name(lesson.cure)}"


def _scope_of(record: Record) -> list[str]:
    return [*record.paths, *(literal(Span.parse(cite["at"]).path) for cite in citations(record))]


def _closeness(globs: list[str], file: str) -> int:
    """A memory about the file itself comes before one about its folder."""
    return max(len(fixed_folder(glob)) for glob in globs if covers([glob], file))
