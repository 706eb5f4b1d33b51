"""Reading agent files from disk, with the files that they link to and import."""

import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from posixpath import dirname, relpath, splitext
from typing import NamedTuple

from memcli.agent_files.detect import Area
from memcli.agent_files.synced_file import Owned, read_owned
from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.disk.links import link_target
from memcli.disk.personal import why_private
from memcli.errors import BadInput, Problem, notice
from memcli.formats import line_endings, markdown
from memcli.formats.agents.claude_md import IMPORT_HOPS
from memcli.formats.compose import bare_import, resolved
from memcli.formats.documents import read_document
from memcli.formats.model import Document, Source
from memcli.formats.registry import FORMATS, claimant
from memcli.record.model import Address
from memcli.report import Reporter

_PROSE_SUFFIXES = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")
IGNORED = "ignored"  # as `Source.outside`: in the repo's folder, but not in its clones
# Given a file, its bytes, its name in messages and whether it is private: the bytes to parse.
Clean = Callable[[Source, bytes, str, bool], bytes]


class _Job(NamedTuple):
    path: str
    format: str
    hops: int = 0
    private: bool = False
    scope: tuple[str, ...] = ()


@dataclass
class Found:
    documents: dict[tuple[str, str], Document] = field(default_factory=dict)
    owned: dict[str, Owned] = field(default_factory=dict)  # the repo's own files, by path
    problems: list[Problem] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)  # by path, why


class AgentFileReader:
    def __init__(
        self,
        address: Address,
        repo: Path | None,
        reporter: Reporter,
        *,
        skip_blocks: bool = False,
        clean: Clean | None = None,
        is_left_out: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._skip_blocks, self._clean, self._is_left_out = skip_blocks, clean, is_left_out
        self.found = Found()
        self._address = address
        self._repo = repo
        self._reporter = reporter

    def add_files(
        self, area: Area, formats: dict[str, str], *, honour_ignores: bool = True, follow: bool = True
    ) -> None:
        jobs = [_Job(path, name, private=_is_personal(path)) for path, name in formats.items()]
        ignored = git.ignored(area.folder, [*formats]) if honour_ignores and not area.outside else set()
        further: deque[_Job] = deque()
        for job in self._reporter.track(jobs, "Reading"):
            further += self._attempt(area, job, job.path in ignored)
        # What a shared file imports is shared, even if a private file imports it too.
        further = deque(sorted(further, key=lambda job: job.private))
        while follow and further:
            job = further.popleft()
            if (area.outside, job.path) in self.found.documents or job.path in formats:
                continue
            if area.outside or job.private or not git.ignored(area.folder, [job.path]):
                further += self._attempt(area, job, ignored=False)
            else:
                self.found.problems.append(notice(job.path, "git ignores this file, so it was not imported"))

    def _attempt(self, area: Area, job: _Job, ignored: bool) -> list[_Job]:
        if self._is_left_out(job.path):
            return []
        try:
            if not job.path.isprintable():
                raise BadInput("the name holds control characters or is not UTF-8")
            outside = IGNORED if ignored and not job.private else area.outside
            return self._read_agent_file(area, job, Source(job.format, job.path, outside))
        except BadInput as error:
            self.found.problems.append(error.at(area.shown(job.path)))
            return []

    def _read_agent_file(self, area: Area, job: _Job, source: Source) -> list[_Job]:
        file = area.file(job.path)
        if link := link_target(file):
            return self._read_symlink(area, job, source, link)
        data = read_bytes(file)
        if self._clean:
            data = self._clean(source, data, area.shown(job.path), job.private)
        if self._skip_blocks or (self._repo and not source.outside):
            owned = read_owned(source, data, self._address)
            document, problems = owned.document, owned.problems
            self.found.owned[job.path] = owned
            if owned.is_only_a_block:
                return []
        else:
            document, problems = read_document(source, data, self._address)
        if problems and not document.records:
            raise BadInput(problems[0].message.replace("this line", "the file"), line=problems[0].line)
        document.private = job.private
        if job.scope:
            scope = {"mem.paths": list(job.scope)}
            document.records = [
                record if record.paths else record.with_attributes(scope) for record in document.records
            ]
        self.found.documents[source.identity] = document
        self.found.problems += [problem._replace(path=area.shown(job.path)) for problem in problems]
        if not FORMATS[job.format].follows_imports or job.hops >= IMPORT_HOPS or not document.records:
            return []
        text = line_endings.to_text(data)[0]
        job = job._replace(scope=tuple(document.records[0].paths))
        return [
            found for line, token in markdown.imports(text) if (found := self._import(area, job, line, token))
        ]

    def _read_symlink(self, area: Area, job: _Job, source: Source, link: str) -> list[_Job]:
        file = Path(os.path.realpath(area.file(job.path).parent / link))
        if not file.is_file():
            raise BadInput("the symlink leads to no file")
        if not file.is_relative_to(area.folder.resolve()):
            raise BadInput("a symlink leads outside the folder")
        behind = Path(area.prefix, file.relative_to(area.folder.resolve())).as_posix()
        if resolved(job.path, link) != behind:
            link = relpath(behind, dirname(job.path) or ".")
        self.found.documents[source.identity] = Document(replace(source, link=link), private=job.private)
        return [_next_job(job, behind)]

    def _import(self, area: Area, job: _Job, line: int, token: str) -> _Job | None:
        def say(message: str) -> None:
            self.found.problems.append(notice(area.shown(job.path), f"@{token} {message}", line))

        path = resolved(job.path, bare_import(token))
        try:
            if token.startswith("~/"):
                raise BadInput("home")
            if not os.path.isfile(area.file(path)):
                return None  # a mention, such as a package's name
        except BadInput:
            if token.startswith(("~/", "../", "./")) or splitext(path)[1] in _PROSE_SUFFIXES[1:]:
                say("leads outside the folder, and was not followed")
            return None
        if token.endswith((":", ",")):
            say(
                "is silently ignored by Claude Code because of the punctuation: put the import on a line of its own"
            )
        if splitext(path)[1].lower() not in _PROSE_SUFFIXES:
            say("is not prose, so it stays a reference and was not imported")
            return None
        return _next_job(job._replace(hops=job.hops + 1), path)


def _next_job(job: _Job, path: str) -> _Job:
    owner = claimant(path)
    if owner is None:
        return job._replace(path=path)
    return _Job(path, owner.name, job.hops, job.private or _is_personal(path))


def _is_personal(path: str) -> bool:
    return bool(why_private([Path(path)], None, by_name_only=True))
