"""Paths that mean the same on Linux, macOS and Windows."""

import os
import re
import unicodedata
from pathlib import Path

_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"\\|?*\0-\x1f]|[. ]$')
_LONGEST_NAME = 255  # bytes


def folded(path: str) -> str:
    """Equal for two paths that some disk takes for one. NTFS compares in upper case, APFS by case folding."""
    if path.isascii():
        return path.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).upper().casefold())


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def relative(path: Path | str, root: Path) -> str:
    """From `root`, with slashes. No such way leads to another drive of Windows, so that path stays whole."""
    try:
        return with_slashes(os.path.relpath(path, root))
    except ValueError:
        return with_slashes(str(path))


def command_words(command: str) -> list[str]:
    """As a shell splits it, except that on Windows a backslash is part of a path."""
    import shlex

    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = words.escape.replace(os.sep, "")
    return list(words)


def is_portable(path: str) -> bool:
    return not any(
        _DEVICE.fullmatch(name)
        or _FORBIDDEN.search(name)
        or len(name.encode(errors="replace")) > _LONGEST_NAME
        for name in path.split("/")
    )
