"""Which of the team's clients miss rules that another one loads in every conversation, and the mend."""

import os
from pathlib import Path
from typing import NamedTuple

from memcli.agent_files import in_place
from memcli.agent_files.changes import FileChange
from memcli.agents.clients import WITH_HOOKS, Client, named
from memcli.agents.clients.file_view import FileView
from memcli.disk.files import existing
from memcli.disk.links import link_target
from memcli.disk.store_folder import STORE_NAME, Folder
from memcli.formats import line_endings, markdown
from memcli.formats.block.block import BEGIN
from memcli.formats.statements import Statements
from memcli.record.model import Json
from memcli.sync.stubs import near_copies

_SHARED = "AGENTS.md"


class Unseen(NamedTuple):
    client: str
    path: str
    lines: list[int]  # where the rules start that it does not get from any file
    mend: str
    change: FileChange | None = None  # the mend, where it is one line

    def to_json(self) -> Json:
        return {"client": self.client, "path": self.path, "lines": self.lines, "mend": self.mend}


def find_unseen(root: Path) -> list[Unseen]:
    """The team's clients are those installed here, and those whose own files the repo has."""
    found = in_place.read(Folder(root / STORE_NAME)).documents
    shared = {path: one for (_, path), one in found.items() if not (one.private or one.source.link)}
    files = {path: Statements(line_endings.with_lf(FileView.read(root / path))) for path in shared}
    loaded = {client: _loaded(client, root) for client in map(named, WITH_HOOKS)}
    by_any = set[str]().union(*loaded.values())
    copies = {claude.source.path for _, claude in near_copies(shared)}
    unseen = []
    for client, seen in loaded.items():
        if not (client.is_installed() or any(os.path.lexists(root / sign) for sign in client.signs_in_repo)):
            continue
        missing = by_any - seen
        for path in sorted(files, key=lambda path: (path != _SHARED, path)):
            rules = [one for one in files[path].sentences if one.is_rule]
            missed = [one for one in rules if one.said in missing]
            # A file that no client loads at the start may share a sentence with one that some client does.
            if missed and (path == _SHARED or all(one.said in by_any for one in rules)):
                missing -= {one.said for one in missed}
                lines = sorted({files[path].line_of(one) for one in missed})
                mend = _mend(root, client, path, shared[path].source.format, copies)
                unseen.append(Unseen(client.name, path, lines, *mend))
    return unseen


def _loaded(client: Client, root: Path) -> set[str]:
    # The block counts here, since it may hold another tool's rules.
    texts = (text.replace(BEGIN, "") for text in client.loads(FileView(root, root, [])))
    return {said for text in texts for said in Statements(line_endings.with_lf(text)).all_said}


def _mend(
    root: Path, client: Client, path: str, format_name: str, copies: set[str]
) -> tuple[str, FileChange | None]:
    existing_files = [name for name in client.importing_files if (root / name).is_file()]
    own = [*existing_files, *(client.importing_files if path == _SHARED else ()), _SHARED][0]
    if own == path:
        return "that file is too long for it, or is overridden", None
    if in_place.left_alone(root, {own}):
        return f"{own} is generated, so its generator must pass them on", None
    if path != _SHARED:
        return f"`mem target add {own} --include {format_name}` passes them on", None
    if own in copies:
        return f"`mem target stub {own}` makes that near copy import them", None
    line = "@" + "../" * own.count("/") + _SHARED
    mend, data = f"the line `{line}` in {own} loads them", existing(root, own)
    if data is None or link_target(root / own):
        return mend, None
    text, spelling = line_endings.to_text(data)
    header = markdown.front_matter(text)
    return mend, FileChange(
        own, data, line_endings.to_bytes(f"{header}{line}\n\n{text[len(header) :]}", spelling)
    )
