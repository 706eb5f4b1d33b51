"""Expected failures, and problems that cost only one item of the input."""

from typing import NamedTuple


class MemError(Exception):
    """A failure that the user can act on: a cause and, where there is one, the next step."""

    exit_code = 2
    code = "invalid"  # its class, as the operations of the profile name it

    def __init__(self, message: str, hint: str = "", *, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.line = line

    def __str__(self) -> str:
        return f"{self.message}. {self.hint}" if self.hint else self.message

    def at(self, path: object, code: str | None = None) -> "Problem":
        """This failure as the problem of one file."""
        return Problem(str(path), str(self), self.line, code=code)


class BadInput(MemError, ValueError):
    """The request or the text is not valid."""


class NotFound(MemError, LookupError):
    """No memory has that key or id."""

    exit_code = 1
    code = "not_found"


class Declined(MemError):
    """The request is valid, but carrying it out would lose something or break a rule."""

    exit_code = 1
    code = "declined"


def cause_of(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)


class Problem(NamedTuple):
    """Something wrong at a place. A notice informs; anything else makes the command exit 1."""

    path: str
    message: str
    line: int | None = None
    notice: bool = False
    code: str | None = None  # for scripts: it stays the same when the message is reworded

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}" if place else self.message


def notice(path: object, message: str, line: int | None = None, code: str | None = None) -> Problem:
    return Problem(str(path), message, line, notice=True, code=code)
