"""`mem hook start|prompt|end`. They bypass Typer, whose exit 2 on a usage error would erase the user's prompt."""

import json
import os
import sys
from contextlib import suppress

_EVENTS = ("start", "prompt", "end")
_HELP = """\
Usage: mem hook start [--pool-sync] | prompt | end

Claude Code's hooks, which `mem setup` installs. They read its JSON on standard input, and always exit 0.

Example: echo '{"prompt": "why do the tests hang"}' | mem hook prompt"""


def event_in(arguments: list[str]) -> str | None:
    return next((word for word in arguments if word in _EVENTS), None) if arguments[:1] == ["hook"] else None


def run(event: str, arguments: list[str]) -> int:
    try:
        if {"-h", "--help"} & set(arguments):
            print(_HELP)
        else:
            _answer(event, arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        with suppress(Exception):
            from memcli.cli.output import say

            say(f"mem hook {event}: {type(error).__name__}: {error}")
    return 0


def _answer(event: str, arguments: list[str]) -> None:
    from memcli.agents import hooks

    if set(arguments) - {"hook", event, "--pool-sync"}:
        print(f"mem hook {event}: unknown arguments are ignored", file=sys.stderr)
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    given = json.loads(data.decode("utf-8-sig", errors="replace").strip() or "{}")
    if not isinstance(given, dict):
        raise ValueError("standard input is not a JSON object")
    sys.stdout.write(hooks.answer(event, given, pool_sync="--pool-sync" in arguments))
