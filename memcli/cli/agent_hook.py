"""The agents' hooks. They bypass Typer, whose exit 2 on a usage error would erase the user's prompt."""

import _thread
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_DEFAULT_CLIENT = "claude-code"
_EVENTS = ("start", "prompt", "tool", "compact", "end")
_PATIENCE = {"start": 18.0, "end": 18.0}  # seconds; the clients wait for 20
_USUAL_PATIENCE = 8.0
_HELP = """\
Usage: mem hook start [--pool-sync] | prompt | tool | compact | end  [--client NAME] [--shared]

The agents' hooks, which `mem adopt` installs. They read the client's JSON on standard input, and always exit 0.
The client is claude-code unless it is named. --shared marks a committed hook, which answers in any clone.
MEM_HOOKS=off silences them.

Example: echo '{"prompt": "why do the tests hang"}' | mem hook prompt"""


def event_in(arguments: list[str]) -> str | None:
    return next((word for word in arguments if word in _EVENTS), None) if arguments[:1] == ["hook"] else None


def run(event: str, arguments: list[str]) -> int:
    try:
        if {"-h", "--help"} & set(arguments):
            print(_HELP)
        else:
            with _giving_up_after(_PATIENCE.get(event, _USUAL_PATIENCE)):
                _answer(event, arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        with suppress(Exception):
            from memcli.cli.output import say

            say(f"mem hook {event}: {type(error).__name__}: {error}")
    return 0


@contextmanager
def _giving_up_after(seconds: float) -> Iterator[None]:
    """From another thread, since the wait may be inside SQLite or for a lock."""
    working = _thread.allocate_lock()

    def watch() -> None:
        if not working.acquire(timeout=seconds):
            with suppress(OSError):
                os.write(2, b"mem hook: no answer in time, so none is given\n")
            os._exit(0)

    with working:
        _thread.start_new_thread(watch, ())
        yield


def _answer(event: str, arguments: list[str]) -> None:
    # Read even when the hooks are off, since a client may report a pipe that was closed on it.
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if os.environ.get("MEM_HOOKS") == "off":
        return
    from memcli.agents.clients import WITH_HOOKS
    from memcli.agents.hooks.answer import answer

    client = (
        "".join(arguments[arguments.index("--client") + 1 :][:1])
        if "--client" in arguments
        else _DEFAULT_CLIENT
    )
    if client not in WITH_HOOKS:
        raise ValueError(f"--client takes one of {', '.join(WITH_HOOKS)}")
    if set(arguments) - {"hook", event, "--pool-sync", "--shared", "--client", client}:
        print(f"mem hook {event}: unknown arguments are ignored", file=sys.stderr)
    given = json.loads(data.decode("utf-8-sig", errors="replace").strip() or "{}")
    if not isinstance(given, dict):
        raise ValueError("standard input is not a JSON object")
    pool_sync, shared = "--pool-sync" in arguments, "--shared" in arguments
    sys.stdout.write(answer(client, event, given, pool_sync=pool_sync, shared=shared))
