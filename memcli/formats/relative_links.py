"""Keeping a text's relative links alive when it moves to another folder."""

import re
from collections.abc import Callable, Container, Mapping
from posixpath import basename, dirname, join, normpath, relpath
from urllib.parse import quote, unquote

from memcli.formats import markdown
from memcli.record.model import Record

_LINK = re.compile(
    r"""(?:\]\(|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]:[ \t]*(?=\S*[./]\S*[ \t]*(?:$|["'(])|<)|\b(?:href|src)=["'])"""
    r"""(?:<([^<>\n#?]{1,500})|((?:[^\s<>()"'#?`]|\([^\s()]{0,100}\)){1,500}))""",
    re.MULTILINE,
)
_NOT_RELATIVE = re.compile(r"[a-zA-Z][\w+.-]*:|[/~$\\{]")
_IN_TOOL_FOLDER = re.compile(r"((?:[^/]+/)*?)(?:\.[^/]+|memories)/")
_ROOT = "/_" * 100  # so that a link can lead above the repo


def moved(text: str, record: Record, path: str, new_places: Mapping[str, str], files: Container[str]) -> str:
    """A record's `text` for a file at `path`. A link to one of the `files` follows it to its new place."""

    def spelled(target: str, is_from_project: bool) -> str:
        folder = "" if is_from_project and _IN_TOOL_FOLDER.match(path) else dirname(path)
        return relpath(f"{_ROOT}/{new_places.get(target, target)}", f"{_ROOT}/{folder}")

    return _respelled(text, record, files, spelled)


def placeless(text: str, record: Record, files: Container[str]) -> str:
    """The same for a text and for a copy of it that was `moved`."""
    return _respelled(
        text,
        record,
        files,
        lambda target, _: basename(target).partition(".")[0] if target in files else target,
    )


def _respelled(text: str, record: Record, files: Container[str], spelled: Callable[[str, bool], str]) -> str:
    home = record.text("mem.thread") if "mem.origin" in record.attributes else ""
    if not (home and _LINK.search(text)):
        return text
    parts, done = [], 0
    for found in _LINK.finditer(markdown.without_code(text)):
        group = 1 if found[1] else 2
        if _NOT_RELATIVE.match(link := text[found.start(group) : found.end(group)]):
            continue
        new = spelled(*_target(unquote(link), home, files))
        if new != normpath(unquote(link)):
            new = new if group == 1 else re.sub(r"[ %#?]", lambda sign: quote(sign[0]), new)
            parts += [text[done : found.start(group)], new + "/" * link.endswith("/")]
            done = found.end(group)
    return "".join(parts) + text[done:]


def _target(link: str, home: str, files: Container[str]) -> tuple[str, bool]:
    """Its path from the repo's root, and whether it was spelled from the project's folder.

    In a tool's own folder, such as .cursor, people write `docs/a.md` and mean it that way.
    """
    beside, tool = normpath(join(dirname(home), link)), _IN_TOOL_FOLDER.match(home)
    if not tool or link.startswith(("./", "../")) or beside in files:
        return beside, False
    return normpath(join(tool[1], link.removeprefix(tool[1]))), True
