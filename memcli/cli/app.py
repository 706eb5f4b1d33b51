"""The command tree."""

import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from memcli import __version__
from memcli.cli.overview import COMMANDS, overview
from memcli.cli.typer_overrides import SafeErrors, TakesAnyText

# A command is the function NAME_command, or else the `app`, in the module of its name or in one of these.
_MODULES = {
    "import": "import_",
    **dict.fromkeys(("archive", "restore", "pin", "use", "confirm"), "curate"),
    "list": "read",
    "resolve": "sync",
    "review": "learn",
    "doctor": "setup",
    "share": "pool",
}
_TAKE_TEXT = ("write", "search", "ask", "recall")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mem {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    pass


class _Root(SafeErrors):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        print(overview(ctx.info_name, styled=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))


def build(arguments: list[str]) -> typer.Typer:
    """The app, with only the command loaded that the arguments name. With no arguments, all are."""
    typed = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS") or ""
    completing = any(name in os.environ for name in ("_MEM_COMPLETE", "_MEMCLI_COMPLETE"))
    named = next((word for word in (typed.split() if completing else arguments) if word in COMMANDS), None)
    app = typer.Typer(
        cls=_Root,
        callback=_root,
        add_completion=completing or named is None,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
    )
    for name in [named] if named else COMMANDS:
        if arguments and not named:  # the name is enough to complete it, or to suggest it for a typo
            app.command(name, help=COMMANDS[name])(lambda: None)
            continue
        module = import_module(f"memcli.cli.commands.{_MODULES.get(name, name)}")
        if command := getattr(module, f"{name}_command", None):
            app.command(name, cls=TakesAnyText if name in _TAKE_TEXT else None)(command)
        else:
            app.add_typer(module.app, name=name)
    return app
