"""Following an agent's shell commands, to see a failure and then its fix."""

import re
import shlex
from typing import NamedTuple

_LONGEST_COMMAND = 2000
_MOST_REMEMBERED = 200
_SEPARATORS = "();|&\n"
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_REDIRECTION = re.compile(r"(?<!\S)\d?[<>]&[\d-]|(?<!\S)[\d&]?>>? *[^\s;|&]+")
_RUNS_ANOTHER = ("sudo", "env", "time", "timeout", "nice", "npx", "bunx", "uv", "uvx", "xvfb-run")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_PREPARES = ("cd", "export", "unset", "source", ".", "set", "echo", "true", "sleep", "mem", "memcli")
_ANSWERS_NO = ("grep", "rg", "diff", "cmp", "test", "[", "which", "command", "pgrep")  # by exiting 1
_ONLY_LOOKS = (*_ANSWERS_NO, "cat", "ls", "head", "tail", "find", "wc", "pwd", "echo", "sleep", "ps", "cd")
_LOOKING_WORDS = {"--help", "--version", "-v", "-n", "status", "log", "diff", "show", "list", "ls"}


class Step(NamedTuple):
    """One program of a command line."""

    words: list[str]
    is_piped_into: bool

    @property
    def task(self) -> list[str]:
        """What it does, however it is started: `uv run pytest -q` and `python -m pytest` are both `pytest -q`."""
        words = [word for word in self.words if not _ASSIGNMENT.match(word)]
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


def steps_of(command: str) -> list[Step]:
    line = _REDIRECTION.sub("", command[:_LONGEST_COMMAND].partition("<<")[0].replace("\\\n", " "))
    reader = shlex.shlex(line, posix=True, punctuation_chars=_SEPARATORS)
    reader.whitespace, reader.whitespace_split, reader.commenters = " \t\r", True, ""
    try:
        words = list(reader)
    except ValueError:  # an open quote
        words = line.split()
    steps = [Step([], False)]
    for word in words:
        if word.strip(_SEPARATORS):
            steps[-1].words.append(word)
        elif word:
            steps.append(Step([], word in ("|", "|&")))
    return [step for step in steps if step.task]


def has_failed(command: str, exit_code: int | None, output: str) -> bool:
    """`make 2>&1 | tail` hides make's exit code, and grep's 1 is an answer."""
    steps = steps_of(command)
    is_answer = exit_code == 1 and bool(steps) and steps[-1].task[0] in _ANSWERS_NO
    if exit_code and not is_answer:
        return True
    is_hidden = exit_code is None or re.search(r"2>&1 *\||\|&|(?:\|\||;) *(?:true|echo)\b", command)
    if not is_hidden or only_looks(command):
        return False
    from memcli.search.error_lines import reports_failure

    return reports_failure(output)


def only_looks(command: str) -> bool:
    tasks = [step.task for step in steps_of(command) if not step.is_piped_into]
    return all(task[0] in _ONLY_LOOKS or _LOOKING_WORDS.intersection(task[1:2]) for task in tasks)


def _names(command: str) -> list[list[str]]:
    """For each task, its words without options; and also without what may be the options' values."""
    names = []
    for step in steps_of(command):
        task = step.task
        if not (step.is_piped_into or task[0] in _PREPARES or {"--help", "--version"}.intersection(task)):
            plain = [pair for pair in zip(["", *task], task, strict=False) if pair[1][:1] != "-"]
            bare = [word for before, word in plain if before[:1] != "-"]
            names.append([_hashed([word for _, word in plain]), _hashed(bare)])
    return names


def _hashed(words: list[str]) -> str:
    """A command may hold a secret, and is remembered on disk."""
    from memcli.disk.clone_folder import short_name

    return short_name(" ".join(words))


class Failure(NamedTuple):
    command: str
    symptom: str
    at: int  # how many actions came before it


class Attempts:
    def __init__(self) -> None:
        self.actions = 0  # commands and edits
        self.failures: dict[str, Failure] = {}
        # A task that has passed and then fails was broken by the work in hand, which teaches nobody.
        self.settled: list[str] = []

    def failed(self, command: str, symptom: str) -> None:
        """With no symptom, the failure is one that needs no lesson."""
        if (names := _names(command)) and (name := names[-1][0]) not in self.settled and symptom:
            self.failures.setdefault(name, Failure(command[:_LONGEST_COMMAND], symptom, self.actions))
            self.failures = dict(list(self.failures.items())[-_MOST_REMEMBERED:])
        self.actions += 1

    def passed(self, command: str) -> Failure | None:
        """The failure that this fixed. Passing at once on a second try is luck."""
        names = _names(command)
        fixed = [self.failures.pop(name) for pair in names for name in pair if name in self.failures]
        self.settled = list(dict.fromkeys([*self.settled, *(pair[0] for pair in names)]))[-_MOST_REMEMBERED:]
        self.actions += 1
        if fixed and (fixed[0].command != command or self.actions > fixed[0].at + 2):
            return fixed[0]
        return None

    def edited(self) -> None:
        self.actions += 1
