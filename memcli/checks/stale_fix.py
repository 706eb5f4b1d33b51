"""`mem stale --fix`: writing the new name of what has moved, and changing no other byte."""

import re
from contextlib import nullcontext
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memcli.checks.stale import Finding, Source, Survey
from memcli.disk.files import inside, read_bytes, write_files
from memcli.errors import Declined
from memcli.operations.write import next_version
from memcli.record.encoding import decode, encode
from memcli.record.globs import after_move
from memcli.record.kinds import appends
from memcli.store.change import Change
from memcli.store.stale.losses import respelled
from memcli.store.workspace import Workspace


class Fix(NamedTuple):
    source: Source
    before: str
    after: str
    findings: list[Finding]
    paths: list[str]  # a memory's, afterwards


def plan(found: Survey) -> list[Fix]:
    """A decision's text is never edited, so only its paths follow."""
    fixes = []
    for _, group in groupby((one for one in found.findings if one.moved_to), key=lambda one: one.source.path):
        findings = list(group)
        source = findings[0].source
        if source.entry and appends(source.entry.record.kind):
            findings = [one for one in findings if one.losses[0].reference.kind == "scope"]
        if not findings:
            continue
        paths = source.entry.record.paths if source.entry else []
        before = after = source.entry.record.body if source.entry else _read(found.top, source)[0]
        edits = {
            loss.reference: respelled(loss, one.moved_to or "") for one in findings for loss in one.losses
        }
        for old, new in sorted(edits.items(), key=lambda edit: -edit[0].start):
            if old.kind == "scope":
                paths = [after_move(glob, old.text, new) for glob in paths]
            elif after.startswith(old.text, old.start):
                after = after[: old.start] + new + after[old.start + len(old.text) :]
        fixes.append(Fix(source, before, after, findings, list(dict.fromkeys(paths))))
    return fixes


def line_as(top: Path, finding: Finding, text: str) -> Fix:
    """A file's stale line in other words. With none, the line goes."""
    before = _read(top, finding.source)[0]
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", before)
    old = lines[finding.line - 1]
    ending = old[len(old.rstrip("\r\n")) :]
    lines[finding.line - 1] = text and (ending or "\n").join(text.splitlines()) + ending
    return Fix(finding.source, before, "".join(lines), [finding], [])


def apply(workspace: Workspace, top: Path, fixes: list[Fix]) -> None:
    """Nothing is written if any text has changed since the preview."""
    entries = [(fix.source.entry, fix) for fix in fixes if fix.source.entry]
    changes = {entry.store: Change("edit") for entry, _ in entries}
    with workspace.changing(*changes) if changes else nullcontext():
        files = []
        for fix in fixes:
            if entry := fix.source.entry:
                now = [one.record for one in workspace.having("id", [entry.record.id], entry.store)]
                is_same = now == [entry.record]
                new = replace(entry.record, body=fix.after).with_attributes({"mem.paths": fix.paths or None})
                if not appends(new.kind):
                    new = next_version(entry.record, new, workspace.now)
                changes[entry.store].put(new)
            else:
                text, encoding = _read(top, fix.source)
                is_same = text == fix.before
                files.append((inside(top, fix.source.path), encode(fix.after, encoding)))
            if not is_same:
                raise Declined(f"{fix.source.path} has changed since the preview", "Run it again.")
        write_files(files)
        for store, change in changes.items():
            workspace.commit(store, change)


def _read(top: Path, source: Source) -> tuple[str, str]:
    return decode(read_bytes(inside(top, source.path)))
