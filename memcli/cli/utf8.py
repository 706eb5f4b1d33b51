"""UTF-8 for arguments, file names and pipes, whatever the locale."""

import os
import sys
from contextlib import suppress

_TERMINAL = "mem_terminal"  # the -X option that tells the restarted process what the locale's encoding is


def restart_if_needed() -> None:
    """A store's file names are UTF-8 on every machine, and Python names files in the locale's encoding."""
    encoding = sys.getfilesystemencoding()
    if sys.platform == "win32" or encoding == "utf-8":
        return
    terminal = [] if encoding == "ascii" else ["-X", f"{_TERMINAL}={encoding}"]
    if "MEM_AGENT" in os.environ:
        os.environb[b"MEM_AGENT"] = _as_utf8(os.environ["MEM_AGENT"])
    command = [sys.executable, "-X", "utf8", *terminal, "-P", "-m", "memcli"]
    os.execv(sys.executable, [*map(os.fsencode, command), *map(_as_utf8, sys.argv[1:])])


def _as_utf8(argument: str) -> bytes:
    """Text that was typed in the locale's encoding is converted. UTF-8 and the name of a file stay as they are."""
    raw = os.fsencode(argument)
    with suppress(UnicodeDecodeError):
        return raw.decode().encode()
    return raw if os.path.lexists(raw) else argument.encode(errors="surrogateescape")


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        # Programs that read a pipe expect UTF-8. A terminal gets what it can show.
        encoding = sys._xoptions.get(_TERMINAL) if stream.isatty() else "utf-8"
        with suppress(AttributeError):
            stream.reconfigure(encoding=encoding, errors="replace", newline="\n")  # type: ignore[union-attr]
