"""Secrets in record files, which only a hand edit or an earlier release can have put there."""

from functools import cache, partial

from memcli import __version__
from memcli.checks.records import entries_in
from memcli.disk import git
from memcli.disk.files import existing, read_bytes
from memcli.errors import BadInput, Problem
from memcli.formats.model import home_of
from memcli.record import limits
from memcli.record.model import Record
from memcli.record.secrets.masking import Masker
from memcli.record.secrets.record_files import locate
from memcli.store import derived
from memcli.store.allowed_secrets import masker_for
from memcli.store.index.rows import place_in_file
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Entry, Workspace
from memcli.sync.imported_secrets import secrets_in


def leaks(workspace: Workspace, files: set[str] | None = None) -> list[Problem]:
    """With `files`, which are names under the repo's records/, only those are read."""
    maskers = {store: masker_for(store) for store in workspace.stores}

    @cache
    def in_agent_file(path: str) -> set[str]:
        try:
            return secrets_in(existing(workspace.root, path) or b"")
        except BadInput:
            return set()

    problems = []
    for entry in _suspects(workspace) if files is None else entries_in(workspace, files):
        try:
            data = read_bytes(entry.store.folder.record_path(entry.file), limits.RECORD_BYTES)
            located = locate(maskers[entry.store], entry.record, data)
        except BadInput as error:  # it has changed since the index was refreshed
            problems.append(error.at(entry.path, "invalid-record"))
            continue
        for line, secret in located:
            outside, path = home_of(entry.record) or ("", "")
            is_copy = bool(path) and not outside and secret.text in in_agent_file(path)
            step = f"`mem import {path}` masks it" if is_copy else "remove it"
            message = (
                f"this looks like a secret ({secret.kind}); {step}, "
                f"or run `mem confirm {entry.record.id} --allow-secret` if it is none"
            )
            # A copy that an earlier release committed adds no leak now, and must not block a teammate.
            is_old = is_copy and secret.text in (
                git.ask(workspace.root, "show", f"HEAD:./{entry.path}") or ""
            )
            problems.append(Problem(entry.path, message, line, notice=is_old, code="secret"))
    return problems


def _suspects(workspace: Workspace) -> list[Entry]:
    """The records that hold what looks like a secret, whether or not it has been allowed."""
    found = []
    for store in workspace.stores:
        # A later release may know more kinds.
        rows = derived.by_row(store, f"secrets {__version__}", partial(_is_suspect, store))
        found += workspace.stored(rows, store)
    return found


def _is_suspect(store: MemoryStore, record: Record, file: str) -> bool:
    if place_in_file(file):
        return False
    try:
        return bool(
            locate(Masker(set()), record, read_bytes(store.folder.record_path(file), limits.RECORD_BYTES))
        )
    except BadInput:
        return True
