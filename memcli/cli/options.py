"""Arguments and options that several commands share, and the way into the store."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from memcli.cli.output import TerminalReporter
from memcli.errors import MemError
from memcli.formats.names import FORMAT_NAMES
from memcli.record.kinds import KINDS
from memcli.record.names import canonical
from memcli.record.portable_paths import relative, with_slashes
from memcli.store.workspace import Workspace

# A shell expands, and zsh evaluates, what is offered to it.
_PLAIN_KEY = re.compile(r"[\w./@+-]+")


def open_workspace(as_of: str | None = None, valid_at: str | None = None) -> Workspace:
    workspace = Workspace(Path.cwd(), TerminalReporter())
    if as_of or valid_at:
        from memcli.record.times import last_moment
        from memcli.store.as_of import Past

        Past(workspace, *(last_moment(text) if text else None for text in (as_of, valid_at))).install()
    return workspace


def cited(workspace: Workspace, typed: str) -> dict[str, object]:
    from memcli.store.citations import Code, Span

    span = Span.parse(typed)
    return Code(workspace.root).cite(span._replace(path=repo_path(workspace, span.path)))


def repo_path(workspace: Workspace, typed: str) -> str:
    """A path as typed in a subfolder, from the repo's root. One that exists only from the root is kept."""
    root, typed = workspace.found_root, with_slashes(typed)
    if not typed:
        return typed
    if root is None or (not os.path.lexists(typed) and os.path.lexists(root / typed.partition("/")[0])):
        is_absolute_inside = root is not None and Path(typed).is_relative_to(root)
        if not is_absolute_inside and not typed.startswith(("./", "../")):
            return typed
    return relative(os.path.realpath(typed), root or Path.cwd())


def _complete_key(incomplete: str) -> list[str]:
    with suppress(MemError, OSError):
        workspace, incomplete = open_workspace(), canonical(incomplete)
        workspace.refresh(warn=False)
        entries = workspace.entries("key >= ? AND key < ?", [incomplete, incomplete + "\U0010ffff"])
        return sorted({entry.record.key for entry in entries if _PLAIN_KEY.fullmatch(entry.record.key)})
    return []


def complete_kind() -> list[str]:
    return list(KINDS)


def format_option(flag: str, purpose: str) -> typer.models.OptionInfo:
    help_text = f"{purpose}: {', '.join(FORMAT_NAMES)}."
    return typer.Option(flag, metavar="FORMAT", help=help_text, autocompletion=lambda: list(FORMAT_NAMES))  # type: ignore[no-any-return]


def _filter(flag: str, metavar: str, help_text: str) -> typer.models.OptionInfo:
    return typer.Option(flag, metavar=metavar, help=help_text, rich_help_panel="Filters")  # type: ignore[no-any-return]


Reference = Annotated[
    str,
    typer.Argument(
        metavar="KEY|ID", help="A key, an id, or the start of an id.", autocompletion=_complete_key
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
AllowSecret = Annotated[
    bool, typer.Option("--allow-secret", help="What looks like a secret here is none. For people only.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Do not fetch a model for search.")]
NoLlm = Annotated[bool, typer.Option("--no-llm", help="Do not use the LLM that you have configured.")]
Budget = Annotated[
    int | None, typer.Option(metavar="TOKENS", min=0, help="Cut the output to about this many tokens.")
]
Shared = Annotated[
    bool,
    typer.Option(
        "--shared", help="Give the team what is ignored by git, sensitive, or from an agent's own folder."
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
KindFilter = Annotated[
    list[str] | None, _filter("--kind", "KIND", "Only this kind. Repeat it for any of several.")
]
TagFilter = Annotated[
    list[str] | None, _filter("--tag", "TAG", "Only with this tag. Repeat it for all of several.")
]
PathFilter = Annotated[str | None, _filter("--path", "PATH", "Only memories scoped to this file or folder.")]
WriterFilter = Annotated[str | None, _filter("--writer", "NAME", "Only by this person or agent.")]
SinceFilter = Annotated[
    str | None,
    _filter("--since", "REF|DATE", "Only new or changed since a commit, a date, or an age such as 7d."),
]
UntilFilter = Annotated[str | None, _filter("--until", "DATE", "Only written up to a date, or an age.")]
AsOf = Annotated[str | None, _filter("--as-of", "DATE", "What the store knew then.")]
ValidAt = Annotated[str | None, _filter("--valid-at", "DATE", "What was true then.")]
Cite = Annotated[
    list[str] | None,
    typer.Option(
        "--cite", metavar="PATH[:LINES]", help="Code that it rests on. If that changes, it is stale."
    ),
]


From = Annotated[str | None, format_option("--from", "Read as this format, rather than detecting it")]
To = Annotated[str, format_option("--to", "The format to write")]
Lossless = Annotated[
    bool, typer.Option("--lossless", help="Add a side file with all that the format cannot hold.")
]
