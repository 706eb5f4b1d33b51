"""Problems as GitHub Actions workflow commands, which show beside the line in a pull request."""

from memcli.errors import Problem

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(problem: Problem, *, strict: bool = False) -> str:
    level = "notice" if problem.notice and not strict else "error"
    properties = {"file": problem.path, "line": problem.line, "title": "mem check"}
    place = ",".join(
        f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value
    )
    return f"::{level} {place}::{problem.message.translate(_IN_MESSAGE)}"
