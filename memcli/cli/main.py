"""The entry point, and the one place that turns exceptions into exits."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

_TERMINAL = "mem_terminal"  # the -X option that tells the restarted process what the locale's encoding is


def main() -> NoReturn:
    try:
        _restart_in_utf8()
        _tune_for_a_short_life()
        _prepare_streams()
        # Imported here, where Ctrl-C is caught.
        from memcli.cli import agent_hook

        event = agent_hook.event_in(sys.argv[1:])
        sys.exit(agent_hook.run(event, sys.argv[1:]) if event else _run())
    except BaseException as error:
        if _was_interrupted(error):
            sys.exit(130)
        raise


def _was_interrupted(error: BaseException | None) -> bool:
    """Ctrl-C can arrive as another error: Typer's prompts make it an exit, and class creation a RuntimeError."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _restart_in_utf8() -> None:
    """A store's file names are UTF-8 on every machine, and Python names files in the locale's encoding."""
    encoding = sys.getfilesystemencoding()
    if encoding == "utf-8":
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


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        # Programs that read a pipe expect UTF-8. A terminal gets what it can show.
        encoding = sys._xoptions.get(_TERMINAL) if stream.isatty() else "utf-8"
        with suppress(AttributeError):
            stream.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]


def _tune_for_a_short_life() -> None:
    # Imports make many objects and no garbage, and what is left at exit needs no collecting.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Starting NumPy's threads costs more than they save on sums this small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _run() -> int | str | None:
    from memcli.cli.app import build
    from memcli.cli.output import say
    from memcli.errors import MemError

    try:
        try:
            build(sys.argv[1:])(prog_name="memcli" if "memcli" in os.path.basename(sys.argv[0]) else "mem")
        except SystemExit as done:
            sys.stdout.flush()
            return 130 if _was_interrupted(done) else done.code
    except MemError as error:
        say(f"mem: {error}")
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        say(
            f"mem: {error.filename}: {error.strerror}"
            if error.filename
            else f"mem: {error.strerror or error}"
        )
        return 2
    except Exception as error:
        if _was_interrupted(error):
            raise
        say(f"mem: this is a bug in mem ({type(error).__name__}: {error}). {_log_bug()}")
        return 2
    return 0


def _log_bug() -> str:
    import tempfile
    import traceback

    from memcli import __version__

    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="mem-bug-", suffix=".log", delete=False, errors="replace"
        ) as log:
            log.write(f"mem {__version__}, Python {sys.version}, {sys.platform}\n{traceback.format_exc()}")
    except OSError:
        return ""
    return f"Please report it with {log.name}"
