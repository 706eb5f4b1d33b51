"""The entry point, and the one place that turns exceptions into exits."""

import atexit
import gc
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    try:
        # Imported here, where Ctrl-C is caught.
        from memcli.cli import agent_hook, utf8

        utf8.restart_if_needed()
        _tune_for_a_short_life()
        # Windows looks for a program in the current folder first, where a cloned repo may have a git.exe.
        if sys.platform == "win32":
            os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
        utf8.prepare_streams()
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


def _tune_for_a_short_life() -> None:
    # Imports make many objects and no garbage, and what is left at exit needs no collecting.
    # Without this a keyword search takes a third longer, and misses its limit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Starting NumPy's threads costs more than they save on sums this small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _run() -> int | str | None:
    from memcli.cli.app import build
    from memcli.cli.failures import say_as_json
    from memcli.cli.output import say
    from memcli.errors import MemError, cause_of

    try:
        try:
            build(sys.argv[1:] or ["--help"])(
                sys.argv[1:],  # or else Typer expands *, ~ and %NAME% in a memory's text on Windows
                prog_name="memcli" if "memcli" in os.path.basename(sys.argv[0]) else "mem",
            )
        except SystemExit as done:
            sys.stdout.flush()
            if _was_interrupted(done):
                return 130
            say_as_json(done, sys.argv[1:])
            return done.code
    except MemError as error:
        say(f"mem: {error}")
        say_as_json(error, sys.argv[1:])
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        say(f"mem: {cause_of(error)}")
        say_as_json(error, sys.argv[1:])
        return 2
    except Exception as error:
        if _was_interrupted(error):
            raise
        say(f"mem: this is a bug in mem ({type(error).__name__}: {error}). {_log_bug()}")
        say_as_json(error, sys.argv[1:])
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
