"""How a command that failed says so: in words, and with `--json` in a last line of JSON as well."""

import errno
import sys
from itertools import takewhile
from typing import Any

import typer

from memcli.cli.output import ProblemsFound, json_text, problems_json
from memcli.errors import MemError, cause_of


def say_as_json(error: BaseException, arguments: list[str]) -> None:
    """The arguments are searched, not parsed: a usage error may be that they cannot be parsed."""
    # A reader that closes the pipe, as `head` does, has all that it wanted.
    is_success = isinstance(error, SystemExit) and (
        not error.code or isinstance(error.__context__, BrokenPipeError)
    )
    if "--json" in takewhile(lambda word: word != "--", arguments) and not is_success:
        described = _described(error)
        from memcli.record.secrets.scan import masked

        print(json_text({**described, "message": masked(described["message"])}), file=sys.stderr)


def _described(error: BaseException) -> dict[str, Any]:
    if isinstance(error, MemError):
        return {"error": error.code, "message": str(error)}
    if isinstance(error, OSError):
        return {"error": "system", "message": cause_of(error), "errno": errno.errorcode.get(error.errno or 0)}
    if not isinstance(error, SystemExit):
        return {"error": "bug", "message": f"{type(error).__name__}: {error}"}
    cause = error.__context__  # Typer turns its own errors into an exit
    if isinstance(cause, ProblemsFound):
        message = str(cause.problems[0])
        return {"error": "problems", "message": message, "problems": problems_json(cause.problems)}
    if isinstance(cause, typer.Exit):
        return {"error": "problems", "message": "a check failed; see the result", "problems": []}
    if describe := getattr(cause, "format_message", None):
        return {"error": "usage", "message": describe()}
    return {"error": "declined", "message": "the question was not answered with yes"}
