"""A merge driver, for two clones that both synced on the default branch. It is a clone's own setting.

mem only gives the three versions the same block. Git then merges them as ever, also if mem is gone.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes, write_file
from memcli.errors import BadInput
from memcli.formats import line_endings
from memcli.formats.block import block, list_syntax
from memcli.formats.block.entries import Context
from memcli.formats.shapes.sections import Sections
from memcli.store.upgrade import as_list

_DRIVER = (
    '"$(git config --get mem.program || echo memcli)" hook merge %O %A %B 2>/dev/null; '
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)
_NAMES = (
    "AGENTS*.md",
    "CLAUDE.md",
    "GEMINI.md",
    "MEMORY.md",
    "mem.md*",
    "mem-*.md",
    "copilot-instructions.md",
)
_ATTRIBUTES = "".join(f"{name} merge=mem\n" for name in _NAMES).encode()


def set_installed(root: Path, installed: bool) -> None:
    top = git.work_tree(root)
    if not (common := top and git.common_folder(top)):
        return
    file = common / "info/attributes"
    others = (read_bytes(file) if file.exists() else b"").replace(_ATTRIBUTES, b"")
    if installed:
        git.ask(root, "config", "--local", "merge.mem.driver", _DRIVER)
        write_file(file, _ATTRIBUTES + others)
        return
    git.ask(root, "config", "--local", "--remove-section", "merge.mem")
    write_file(file, others) if others else file.unlink(missing_ok=True)


def align_blocks(base: Path, ours: Path, theirs: Path) -> None:
    with suppress(BadInput):
        texts = {file: line_endings.to_text(read_bytes(file)) for file in (base, ours, theirs)}
        cuts = {file: as_list(block.cut(text, Sections()), Context()) for file, (text, _) in texts.items()}
        if not (cuts[ours].items and cuts[theirs].items):
            return
        items = list_syntax.merged(cuts[ours].items, cuts[theirs].items, cuts[base].items)
        for file, cut in cuts.items():
            merged = replace(cuts[ours], own=cut.own, followed_by=cut.followed_by, items=items)
            file.write_bytes(line_endings.to_bytes(block.paste(merged, Sections()), texts[file][1]))
