"""A shell command as the programs that it runs."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_COMMAND = 2000
# shlex takes a quoted ";" for an operator, gives up at an open quote, and is ten times slower.
_QUOTED = re.compile(r"""(?s)'([^']*)'|"((?:[^"\\]++|\\.)*+)"|\\(.)""")
_TOKEN = re.compile(r"""(?s)([();|&\n]+)|((?:'[^']*'|"(?:[^"\\]++|\\.)*+"|\\.|[^ \t\r();|&\n])++)""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_REDIRECTION = re.compile(r"(?<!\S)\d?[<>]&[\d-]|(?<!\S)[\d&]?>>? *[^\s;|&]+")
_HERE_DOCUMENT = r"(?s)<<-? *['\"]?(\w+)['\"]?([^\n]*).*?(?:\n\s*\1\b|\Z)"
_RUNS_ANOTHER = ("sudo", "env", "time", "timeout", "nice", "npx", "bunx", "uv", "uvx", "xvfb-run")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_PREPARES = ("cd", "export", "unset", "source", ".", "set", "echo", "true", "sleep", "mem", "memcli")
_ANSWERS_NO = ("grep", "rg", "diff", "cmp", "test", "[", "which", "command", "pgrep")  # by exiting 1
_LOOKS = ("cat", "ls", "head", "tail", "find", "wc", "pwd", "echo", "sleep", "ps", "cd", "sed", "awk", "jq")
_LOOKING_WORDS = {
    "--help",
    "--version",
    "status",
    "log",
    "logs",
    "diff",
    "show",
    "view",
    "list",
    "ls",
    "grep",
}
_CHANGES_THE_CODE = {"stash", "checkout", "switch", "restore", "reset", "revert", "merge", "rebase", "pull"}


class Step(NamedTuple):
    """One program of a command line."""

    words: list[str]
    joined_by: str  # the operator before it
    task: list[str]

    @property
    def is_piped_into(self) -> bool:
        return self.joined_by in ("|", "|&")

    @property
    def only_looks(self) -> bool:
        task = self.task
        if task[0] == "mem":
            return True
        is_looker = task[0] in _LOOKS + _ANSWERS_NO and not (task[0] == "sed" and "-i" in task)
        return (
            is_looker
            or task[1:] in (["-v"], ["-n"])
            or not _LOOKING_WORDS.isdisjoint(task[1:3] + self.words[1:3])
        )

    @property
    def changes_the_code(self) -> bool:
        task = self.task
        is_by_git = "git" in task[:2] and not _CHANGES_THE_CODE.isdisjoint(task[1:4])
        return is_by_git or (task[0] in ("sed", "perl") and any(re.match(r"-p?i", word) for word in task))


def task_of(words: list[str]) -> list[str]:
    """What it does, however it is started: `uv run pytest -q` and `python -m pytest` are both `pytest -q`."""
    words = [word for word in words if not _ASSIGNMENT.match(word)]
    while len(words) > 1:
        program = words[0].rpartition("/")[2].rstrip("0123456789.")
        if program in _PACKAGE_MANAGERS:
            return ["npm", *(word for word in words[1:] if word != "run")]
        if words[1] in ("run", "exec", "-m") and len(words) > 2 and words[2][:1] != "-":
            words = words[2:]
        elif program in _RUNS_ANOTHER or words[0].rstrip("s").isdigit():
            words = words[1:]
        else:
            return [program or words[0], *words[1:]]
    return [word.rpartition("/")[2] for word in words]


@lru_cache(maxsize=1024)
def steps_of(command: str) -> list[Step]:
    line = command[:LONGEST_COMMAND].replace("\\\n", " ")
    line = _REDIRECTION.sub("", re.sub(_HERE_DOCUMENT, r"\2", line) if "<<" in line else line)
    parts: list[tuple[list[str], str]] = [([], "")]
    for operator, word in _TOKEN.findall(line):
        if operator:
            parts.append(([], operator.strip("()\n") or operator.strip("()")))
        elif word := _QUOTED.sub(_unquoted, word):
            parts[-1][0].append(word)
    steps = (Step(words, joined_by, task_of(words)) for words, joined_by in parts)
    return [step for step in steps if step.task and not step.words[0].startswith("#")]


def _unquoted(found: re.Match[str]) -> str:
    single, double, escaped = found.groups("")
    return single + re.sub(r'\\(["\\])', r"\1", double) + escaped


def working_steps(command: str) -> list[Step]:
    """Without those that only prepare, filter another's output, or print help."""
    return [
        step
        for step in steps_of(command)
        if not (step.is_piped_into or step.task[0] in _PREPARES or {"--help", "--version"} & {*step.task})
    ]


def only_looks(steps: list[Step]) -> bool:
    """Then an error in the output is most likely a line of the file or log that was read."""
    return all(step.only_looks for step in steps if not step.is_piped_into)


def hides_exit_codes(steps: list[Step]) -> bool:
    """As `make 2>&1 | tail` and `make; echo done` do."""
    return any(step.joined_by not in ("", "&&") for step in steps[1:])


def picks_lines(steps: list[Step]) -> bool:
    """Then an error that is not shown may still be there."""
    return any(step.is_piped_into and step.task[0] in ("grep", "rg", "wc") for step in steps)


def answers_no(steps: list[Step], exit_code: int | None) -> bool:
    return exit_code == 1 and bool(steps) and steps[-1].task[0] in _ANSWERS_NO


def programs(steps: list[Step]) -> set[str]:
    """The names with which they would sign a complaint."""
    return {word.rpartition("/")[2] for step in steps for word in (*step.words[:3], step.task[0])}


def places(command: str) -> list[str]:
    """The words that may name a file or a folder, each from the folder that `cd` has reached."""
    folder, found = "", []
    for step in steps_of(command):
        words = [word.rpartition("=")[2] for word in step.words[1:] if "=" in word or word[:1] != "-"]
        found += [word if word.startswith("/") else folder + word for word in words]
        if step.words[0] == "cd" and words:
            folder = f"{found[-1]}/"
    return found
