"""The command tree."""

import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from memcli import __version__
from memcli.cli.overview import COMMANDS, overview
from memcli.cli.text_arguments import TakesAnyText
from memcli.cli.usage_errors import SafeErrors

# A command is the function NAME_command, or else the `app`, in the module of its name or in one of these.
_MODULES = {
    "import": "import_",
    **dict.fromkeys(("archive", "restore", "pin", "use", "confirm"), "curate"),
    "list": "read",
    "ask": "search",
    "resolve": "sync",
    "review": "learn",
    "doctor": "setup",
    "share": "pool",
}
_TAKE_TEXT = ("write", "search", "ask")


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
    """The app. When the arguments name a command, only that one is loaded."""
    named = arguments[0] if arguments and arguments[0] in COMMANDS else None
    completing = any(name in os.environ for name in ("_MEM_COMPLETE", "_MEMCLI_COMPLETE"))
    app = typer.Typer(
        cls=_Root,
        callback=_root,
        no_args_is_help=True,
        add_completion=completing or named is None,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [named] if named else COMMANDS:
        module = import_module(f"memcli.cli.commands.{_MODULES.get(name, name)}")
        if command := getattr(module, f"{name}_command", None):
            app.command(name, cls=TakesAnyText if name in _TAKE_TEXT else None)(command)
        else:
            app.add_typer(module.app, name=name)
    return app
