"""Lesson files in an import and an export. The repo's own are followed in place, and any others copied."""

import os
from collections import Counter
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import inside, read_bytes
from memcli.disk.locations import find_root
from memcli.errors import BadInput, Problem, notice
from memcli.formats import lessons, line_endings
from memcli.formats.compose import Output
from memcli.formats.lesson_files import LESSONS, USUAL_PLACES, is_within
from memcli.formats.source_json import is_spelling
from memcli.record import limits
from memcli.record.model import Address, Record
from memcli.store.change import Change
from memcli.store.index.followed_files import FollowedFiles, lesson_files
from memcli.store.lookup import numbered
from memcli.store.workspace import Entry, Workspace
from memcli.sync.input import IncomingRecord, Input


def followed_by(workspace: Workspace) -> FollowedFiles:
    return FollowedFiles(workspace.repo.folder, workspace.repo.config)


def places_named(given: Path, format_name: str | None) -> tuple[Path, list[str]] | None:
    """A root and the places of lessons below it, if those are what a path on the command line means."""
    if format_name not in (None, LESSONS) or not given.exists():
        return None
    path = given.absolute().parent.resolve() / given.name if given.is_file() else given.resolve()
    top = find_root(path if path.is_dir() else path.parent) or git.work_tree(path)
    for root in (root for root in path.parents if top is None or root.is_relative_to(top)):
        place = path.relative_to(root).as_posix()
        if is_within(place, USUAL_PLACES) and lesson_files(root, [place]):
            return root, [place]
    if format_name is None:
        return None
    usual = [place for place in USUAL_PLACES if lesson_files(path, [place])]
    if not usual and (path == top or not lesson_files(path.parent, [path.name])):
        raise BadInput(f"found no lesson files in {given}", "Name the file or the folder that holds them.")
    return (path, usual) if usual else (path.parent, [path.name])


def own_places(workspace: Workspace, given: Path, format_name: str | None) -> list[str]:
    """The same, from the repo's root. There are none for a path outside it."""
    root, places = places_named(given, format_name) or (workspace.root, [])
    paths = [root / place for place in places if (root / place).is_relative_to(workspace.root)]
    return [path.relative_to(workspace.root).as_posix() for path in paths]


def follow(
    workspace: Workspace, places: list[str], *, dry_run: bool
) -> tuple[dict[str, Counter[str]], list[Problem]]:
    """Read these places in place from now on. Gives what became of each file's lessons."""
    store, counts, problems = workspace.repo, {}, []
    with workspace.changing(*([] if dry_run else [store])):
        followed = followed_by(workspace)
        for path in sorted(lesson_files(workspace.root, places)):
            try:
                outcome = "unchanged" if followed.follows(path) else "created"
                counts[path] = Counter({outcome: len(followed.read(path, masked=False))})
            except BadInput as error:
                problems.append(error.at(path))
        removed = [one for one in followed.removed if not is_within(one, places)]
        if covering := [one for one in removed if any(is_within(place, [one]) for place in places)]:
            raise BadInput(f"lessons.remove in {store.config.path} names {covering[0]}", "Take it out there.")
        added = sorted({*followed.added, *(one for one in places if not is_within(one, followed.places))})
        if counts and not dry_run and (added, removed) != (sorted(followed.added), followed.removed):
            config = store.config.edited({"lessons.add": added or None, "lessons.remove": removed or None})
            workspace.commit(store, Change("import", files={"config.toml": config}))
    return counts, problems


def are_agent_files(workspace: Workspace, places: list[str]) -> bool:
    """Whether an import took some of these files as another format, which then goes on reading them."""
    return any(map(followed_by(workspace).is_imported, lesson_files(workspace.root, places)))


def summary(paths: list[str]) -> str:
    """Lesson files by their places, such as `docs/solutions (39 files), tasks/lessons.md`."""
    groups = {place: [path for path in paths if is_within(path, [place])] for place in USUAL_PLACES}
    return ", ".join(
        f"{place} ({len(group):,} files)" if len(group) > 1 else group[0]
        for place, group in groups.items()
        if group
    )


def copy_into(found: Input, root: Path, places: list[str], address: Address, label: str) -> None:
    for path in sorted(lesson_files(root, places)):
        shown = os.path.join(root, path)
        try:
            text, spelling = line_endings.to_text(read_bytes(inside(root, path), limits.RECORD_BYTES))
            read = lessons.read(path, text, spelling, address, label)
            found.records += [IncomingRecord(record, shown, format=LESSONS) for _, record in read]
        except BadInput as error:
            found.problems.append(error.at(shown))


def exported(workspace: Workspace, entries: list[Entry]) -> Output:
    """A file that is read in place is read again, since the index holds nothing but its lessons."""
    followed, wanted = (
        followed_by(workspace),
        {(e.path, e.record.position) for e in entries if e.in_lesson_file},
    )
    records = [
        record
        for path in {path for path, _ in wanted}
        for _, record in followed.read(path, masked=False)
        if (path, record.position) in wanted
    ]
    return as_files(records + [entry.record for entry in entries if not entry.in_lesson_file])


def as_files(records: list[Record]) -> Output:
    by_file: dict[str, list[Record]] = {}
    others = []
    for record in sorted(records, key=lambda record: record.text("mem.outside")):
        path = record.text("mem.thread")
        is_lesson = record.text("mem.origin") == LESSONS and path
        group = by_file.get(path, [record])
        is_of_that_file = group[0].text("mem.outside") == record.text("mem.outside")
        if is_lesson and is_of_that_file and is_spelling(record.attributes.get(lessons.SPELLING, {})):
            by_file.setdefault(path, []).append(record)
        else:
            others.append(record)
    files = {path: lessons.write(group) for path, group in sorted(by_file.items())}
    if not others:
        return Output(files)
    names = (f".learnings/{name}.md" for name in numbered("memories"))
    path = next(name for name in names if name not in files)
    loss = notice(
        path, f"holds only the title, text and symptoms of each other memory ({len(others):,} here)"
    )
    return Output(files | {path: lessons.as_journal(others)}, losses=[loss])
