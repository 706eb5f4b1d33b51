"""The globs of `mem.paths`. They are relative to the repo's root, and `*.ts` matches at the root only.

`[*]` stands for that character itself. A name such as `[slug]`, `[id].tsx` or `[[...path]]` is a web framework's route,
not a character class. Other programs do not know that, so they get the `strict` spelling.
"""

import re

from memcli.record import limits
from memcli.record.names import canonical

_MAGIC = re.compile(r"[*?\[{]|^!")
_ESCAPED = re.compile(r"\[([][*?{}])\]")
_ROUTE = re.compile(r"(?<![^/!{,])\[\[?(?:\.\.\.)?[A-Za-z_]\w++(?:[-=]\w++)*+\]\]?(?![^/.,}])")
_ESCAPED_ROUTE = re.compile(r"(?:\[\[\]|\\\[){1,2}[\w.=-]++(?:\[\]\]|\\\]){1,2}")
_MOST_EXPANSIONS = 1000


def literal(path: str) -> str:
    """The glob that means just this path."""
    return readable(_escaped(path))


def strict(glob: str) -> str:
    return _ROUTE.sub(lambda route: _escaped(route[0]), glob)


def readable(glob: str) -> str:
    """The reverse of `strict`. It also takes a route whose brackets have backslashes."""

    def bare(found: re.Match[str]) -> str:
        route = _ESCAPED.sub(r"\1", found[0]).replace("\\", "")
        around = glob[max(found.start() - 1, 0) : found.start()] + route + glob[found.end() : found.end() + 1]
        return route if _ROUTE.search(around) else _escaped(route)

    return _ESCAPED_ROUTE.sub(bare, glob)


def _escaped(text: str) -> str:
    return re.sub(r"[][*?{}]", r"[\g<0>]", text)


def _has_wildcard(step: str) -> bool:
    return _MAGIC.search(_ESCAPED.sub("_", step)) is not None


def _steps(glob: str) -> list[str]:
    return strict(glob).removeprefix("./").strip("/").split("/")


def covers(globs: list[str], path: str) -> bool:
    """Whether the globs are about `path`, which may be a file or a folder. Paths match by component."""
    globs, path = list(map(canonical, globs)), canonical(path).strip("/")
    if any(_matches(glob[1:], path) for glob in globs if glob.startswith("!")):
        return False
    return any(
        path in ("", ".") or _matches(glob, path) or f"{fixed_folder(glob)}/".startswith(f"{path}/")
        for glob in globs
        if not glob.startswith("!")
    )


def _matches(glob: str, path: str) -> bool:
    return any(_walk(_steps(pattern), path.split("/")) for pattern in expand_braces(glob))


def _walk(pattern: list[str], parts: list[str]) -> bool:
    reached = reached_by(pattern, parts)
    # A plain folder name covers all that is below it.
    return len(parts) in reached or bool(reached and not _has_wildcard(pattern[-1]))


def reached_by(pattern: list[str], parts: list[str]) -> set[int]:
    """Each number of leading parts that the pattern's steps can match."""
    # Glob libraries compile to regular expressions that backtrack on `**/**/...`, and a cloned repo
    # chooses these globs. This keeps the set of reachable places instead.
    from fnmatch import fnmatchcase

    reached = {0}
    for step in pattern:
        if step == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            fits = (at for at in reached if at < len(parts))
            is_glob = len(step) <= limits.GLOB_CHARACTERS
            reached = {
                at + 1 for at in fits if parts[at] == step or (is_glob and fnmatchcase(parts[at], step))
            }
        if not reached:
            break
    return reached


def fixed_folder(glob: str) -> str:
    """The path that the leading components name, as far as they hold no wildcard."""
    return _split(glob)[0]


def _split(glob: str) -> tuple[str, str]:
    """The fixed folder, and the glob below it."""
    steps = _steps(glob)
    fixed = next((at for at, step in enumerate(steps) if _has_wildcard(step)), len(steps))
    return _ESCAPED.sub(r"\1", "/".join(steps[:fixed])), readable("/".join(steps[fixed:]))


def after_move(glob: str, old: str, new: str) -> str:
    """The glob for the same files, now that a file or folder has another path."""
    negation = "!" if glob.startswith("!") else ""
    folder, rest = _split(glob.removeprefix("!"))
    if not f"{folder}/".startswith(f"{old}/"):
        return glob
    return negation + literal(new + folder.removeprefix(old)) + (f"/{rest}" if rest else "")


def folder_glob(folder: str) -> list[str]:
    return [f"{literal(folder)}/**"] if folder else []


def whole_folder(globs: list[str]) -> str | None:
    """The folder whose every file the globs mean: "" for the whole repo, None if they are more selective."""
    if not globs:
        return ""
    folder, rest = _split(globs[0])
    return folder if len(globs) == 1 and rest in ("**", "**/*") and ".." not in folder.split("/") else None


def rebase(glob: str, folder: str) -> str:
    """A glob that is relative to `folder`, made relative to the root."""
    if not folder:
        return glob
    negation = "!" if glob.startswith("!") else ""
    bare = glob.removeprefix("!").removeprefix("./").lstrip("/")
    start = f"{literal(folder)}/"
    return negation + (bare if bare.startswith(start) else start + bare)


def unbase(globs: tuple[str, ...], folder: str) -> tuple[str, ...]:
    """The reverse of `rebase`. A rule in a folder needs no glob to say that it is about that folder."""
    if not folder:
        return globs
    if list(globs) == folder_glob(folder):
        return ()
    return tuple(re.sub(rf"^(!?){re.escape(literal(folder))}/", r"\1", glob) for glob in globs)


def comma_list(globs: tuple[str, ...]) -> str:
    """For a field that is split at every comma: braces are expanded, and `?` stands for a separator."""
    expanded = (re.sub(r"[,\s]", "?", strict(pattern)) for glob in globs for pattern in expand_braces(glob))
    return ",".join(dict.fromkeys(expanded))


def expand_braces(glob: str) -> list[str]:
    if "{" not in glob or len(glob) > limits.GLOB_CHARACTERS:
        return [glob]
    import bracex

    try:
        protected = re.sub(r"\[([{}])\]", r"[\\\1]", glob)
        patterns = bracex.expand(protected, keep_escapes=True, limit=_MOST_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        return [glob]
    return [re.sub(r"\[\\([{}])\]", r"[\1]", pattern) for pattern in patterns]


def split_commas(text: str) -> list[str]:
    """The items of a comma-separated list of globs. A comma inside braces does not separate."""
    items, depth, start = [], 0, 0
    for found in re.finditer(r"[{},]", text):
        if found[0] != ",":
            depth = depth + 1 if found[0] == "{" else max(depth - 1, 0)
        elif depth == 0:
            items.append(text[start : found.start()])
            start = found.end()
    return [item for item in (raw.strip().strip("\"'") for raw in [*items, text[start:]]) if item]
