"""A merge driver, for two clones that both synced on the default branch. It is a clone's own setting.

mem only gives the three versions the same block. Git then merges them as ever, also if mem is gone.
"""

import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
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
_OUR_LINE = re.compile(rb"^\S+ merge=mem\r?\n", re.MULTILINE)


def set_installed(root: Path, installed: bool) -> None:
    top = git.work_tree(root)
    if not (common := top and git.common_folder(top)) or not top:
        return
    if installed:
        git.ask(root, "config", "--local", "merge.mem.driver", _DRIVER)
    else:
        git.ask(root, "config", "--local", "--remove-section", "merge.mem")
    _set_patterns(common, _patterns(top) if installed else [])


def follow_attributes(root: Path) -> None:
    """Give way to what the repo has chosen since the driver was installed."""
    top = git.work_tree(root)
    if top and (common := git.common_folder(top)) and git.ask(top, "config", "--local", "merge.mem.driver"):
        _set_patterns(common, _patterns(top))


def _set_patterns(common: Path, patterns: list[str]) -> None:
    file = common / "info/attributes"
    old = read_bytes(file) if file.exists() else b""
    new = "".join(f"{pattern} merge=mem\n" for pattern in patterns).encode() + _OUR_LINE.sub(b"", old)
    if new != old:
        write_file(file, new) if new else file.unlink()


def _patterns(top: Path) -> list[str]:
    """info/attributes overrides .gitattributes, so it must not match a file whose merge the team chose."""
    tracked = git.ask(top, "ls-files", "-z", "--", *(f":(glob)**/{name}" for name in _NAMES)) or ""
    paths = sorted({*tracked.split("\0")[:-1], *(name.replace("*", "") for name in _NAMES)})
    with tempfile.TemporaryDirectory() as bare:  # a git folder without our lines
        git.ask(top, "init", "--quiet", "--bare", "--template=", bare)
        question = (f"--git-dir={bare}", "--work-tree=.", "check-attr", "-z", "--stdin", "merge")
        answer = (git.ask(top, *question, feed="\0".join(paths)) or "").split("\0")
    chosen = {path for path, how in zip(answer[::3], answer[2::3], strict=False) if how != "unspecified"}
    patterns = []
    for name in _NAMES:
        matching = [path for path in paths if fnmatchcase(path.rpartition("/")[2], name)]
        if chosen.isdisjoint(matching):
            patterns.append(name)
        else:
            patterns += ["/" + re.sub(r"[^\w./-]", "?", path) for path in matching if path not in chosen]
    return patterns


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
