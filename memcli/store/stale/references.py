"""Finding what a text may name in the repo. This is generous: git history decides what is real.

It reads with patterns, since every search hit passes through here and a Markdown parser is slow to import.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A part of a path. Web frameworks have folders such as `(shop)` and `[id]`.
_PART = r"(?:[\w@.+$-]++|\([\w.-]{1,40}\)(?=/)|\[\[?[\w.-]{1,40}\]\]?(?=/|\.\w))++"
_WORDS = re.compile(
    rf"""\b[a-zA-Z][a-z+]{{1,9}}://[^\s<>"'`]*+
    |(?:\]\(|^[ ]{{0,3}}\[[^\]\n]{{1,200}}\]:[ ]++|\b(?:href|src)=")
        (?:<(?P<bracketed>[^<>\n\#:]{{1,300}}+)|(?P<link>(?:[^\s()<>"\#?:]|\([\w.-]{{1,40}}\))++)(?![^\s)"\#?:]|:\D))
    |`(?P<spaced>[\w.-]++/[\w./-]*+(?:[ ]\w[\w./-]*+){{1,6}}+)(?=`)
    |(?<![\w@.+$/\\~*}}>-])(?=[\w@+$-]*+[./])(?P<word>/?+{_PART}(?:/{_PART})*+/?+)""",
    re.VERBOSE | re.MULTILINE,
)
_REST_OF_A_LIKELY_LINE = re.compile(r"[/.\]](?:(?<=/)|(?<=\.)\w|(?<=\])[(:])[^\n]*")
_RUNNERS = {
    "make": "make",
    "just": "just",
    "npm": "script",
    "pnpm": "script",
    "yarn": "script",
    "bun": "script",
}
_COMMAND = re.compile(r"(make|just|npm|pnpm|yarn|bun)(?=((?: ++[\w./:=@-]++){1,8}))")
_IN_A_WORD = re.compile(r"[\w./@-]")
_CHANGE_OF_FOLDER = re.compile(r"cd(?<![\w-]cd) +([^\s;&`)]+)")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd", "--filter", "-F", "--workspace")
_QUIET_OPTIONS = re.compile(r"-s|--silent|-B|-k|-j\d*|\w+=.*")
# These run whether or not a script has their name.
_BUILT_IN = frozenset(
    "add audit create deploy dlx exec i init install link list outdated pack patch publish rebuild remove setup "  # noqa: SIM905
    "up update upgrade version why workspace workspaces x".split()
)
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,9}$")

_GONE = r"\b(?:removed|deleted|renamed|moved|gone)\b"
_ITEM = re.compile(r"\s*(?:[-*+]|\d+\.) ")


class Reference(NamedTuple):
    kind: str  # link, path, scope (one of a memory's paths), or what a command runs: make, just or script
    text: str  # as it is written; for a command, the program and the name
    name: str  # the path, or the target's or script's name
    start: int
    folder: str = ""  # where a command says that it runs; for a scope, the store's root

    @property
    def is_command(self) -> bool:
        return self.kind not in ("link", "path", "scope")


def references(text: str) -> list[Reference]:
    return [*_paths(text), *_commands(text)]


def has_extension(path: str) -> bool:
    return _EXTENSION.search(path) is not None


def line_of(text: str, reference: Reference) -> tuple[str, str]:
    """What stands before and after it in its line, within reason."""
    start, end = reference.start, reference.start + len(reference.text)
    return text[max(start - 400, 0) : start].rpartition("\n")[2], text[end : end + 400].partition("\n")[0]


def is_said_to_be_gone(text: str, reference: Reference) -> bool:
    """As in "`old.sh` was removed" and "`old.sh` (deleted)"."""
    return (
        re.match(rf"[`)\]* ]*(?:\(|(?:was|is|has been) )(?:now )?{_GONE}", line_of(text, reference)[1])
        is not None
    )


def speaks_of_removal(text: str, reference: Reference) -> bool:
    """Whether the words before it do, or those that introduce its list."""
    before = line_of(text, reference)[0]
    if _ITEM.match(before):
        above = text[max(reference.start - 2000, 0) : reference.start].split("\n")
        before += " " + next((line for line in reversed(above) if line.strip() and not _ITEM.match(line)), "")
    return re.search(_GONE, before, re.IGNORECASE) is not None


def _paths(text: str) -> Iterator[Reference]:
    lines = (
        (text.rfind("\n", 0, rest.start()) + 1, rest.end()) for rest in _REST_OF_A_LIKELY_LINE.finditer(text)
    )
    for found in (found for start, end in lines for found in _WORDS.finditer(text, start, end)):
        if (group := found.lastgroup) is None:  # a URL
            continue
        written, start = found[group], found.start(group)
        if group in ("link", "bracketed"):
            yield Reference("link", written, _unquoted(written), start)
        elif group == "spaced":  # one path with spaces in it, or a script and its arguments
            yield Reference("path", written, written, start)
            yield from (one._replace(start=start + one.start) for one in _paths(written))
        else:
            if written.startswith("@"):  # an import, to Claude Code and Cursor
                written, start = written[1:], start + 1
            written = written.rstrip(".")
            if ("/" in written or "." in written) and written.strip("./"):
                yield Reference("path", written, written, start)


def _unquoted(link: str) -> str:
    if "%" not in link:
        return link
    from urllib.parse import unquote

    return unquote(link)


def _commands(text: str) -> Iterator[Reference]:
    looked_to, line_start, is_fenced, folder = 0, 0, False, ""
    for found in _COMMAND.finditer(text):
        if found.start() and _IN_A_WORD.match(text, found.start() - 1):
            continue
        # A `cd` counts to the end of its code block, or else of its line.
        for number, piece in enumerate(text[looked_to : found.start()].split("\n")):
            if number or not looked_to:
                is_fence = piece.lstrip().startswith(("```", "~~~"))
                is_fenced, line_start = is_fenced != is_fence, found.start() - len(piece)
                folder = folder if is_fenced and not is_fence else ""
            folder = [folder, *_CHANGE_OF_FOLDER.findall(piece)][-1]
        looked_to, program = found.start(), found[1]
        name, place, spelled = _what_it_runs(program, found[2].split())
        before = text[max(line_start, found.start() - 200) : found.start()]
        if name and (program not in ("make", "just") or _is_no_prose(before, name, is_fenced=is_fenced)):
            yield Reference(_RUNNERS[program], f"{program} {spelled}", name, found.start(), place or folder)


def _what_it_runs(program: str, words: list[str]) -> tuple[str, str, str]:
    """The target or script, the folder if an option names one, and the words up to the name."""
    folder, says_run, rest = "", False, enumerate(words)
    for at, word in rest:
        option, _, value = word.partition("=")
        if option in _FOLDER_OPTIONS:
            folder = value or next(rest, (0, ""))[1]
        elif word in ("run", "run-script") and _RUNNERS[program] == "script" and not says_run:
            says_run = True
        elif word.startswith("-") or "=" in word:
            if not _QUIET_OPTIONS.fullmatch(word):  # it may choose another file or package
                break
        else:
            name = word.rstrip(".:")
            runs_it = {
                "npm": name in ("test", "start"),
                "bun": name not in _BUILT_IN and name not in ("test", "build"),
                "pnpm": name not in _BUILT_IN,
                "yarn": name not in _BUILT_IN,
            }.get(program, True)
            return name * (says_run or runs_it), folder, " ".join([*words[:at], name])
    return "", "", ""


def _is_no_prose(before: str, name: str, *, is_fenced: bool) -> bool:
    """`make` and `just` are also English, as in "make changes" and "just run it"."""
    if is_fenced or before.count("`") % 2:
        return re.search(r"(?:^|[`$;&|(]|\w=\S*|run:|sudo|^\s*-)\s*$", before) is not None
    return not name.isalpha() or re.search(r"(?i)(?:\b(?:run|with|use|via)|^ {3,}|\$) $", before) is not None
