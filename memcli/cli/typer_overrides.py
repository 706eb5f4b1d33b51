"""Where Typer will not do: a text may start with a dash, and a usage error may not quote a secret."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from typer.core import TyperCommand, TyperGroup

from memcli.report import visible


class TakesAnyText(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [parameter for parameter in self.get_params(ctx) if parameter.param_type_name == "option"]
        takes_value = {
            name: not getattr(option, "is_flag", False) for option in options for name in option.opts
        }
        flags, texts, rest = list[str](), list[str](), iter(args)
        for argument in rest:
            name = argument.partition("=")[0]
            if argument == "--":
                texts += rest
            elif name in takes_value:
                flags.append(argument)
                if takes_value[name] and name == argument:
                    flags += islice(rest, 1)
            elif self._is_text(argument, is_first=argument == args[0]):
                texts.append(argument)
            else:
                flags.append(argument)
        return super().parse_args(
            ctx, [*flags, "--", *texts] if texts and _is_complete(flags, takes_value) else args
        )

    def _is_text(self, argument: str, *, is_first: bool) -> bool:
        if not argument.startswith("-") or argument == "-" or len(argument.split()) > 1:
            return True
        # A mistyped flag must not be stored as a memory, but searching for a flag does no harm.
        return self.name == "search" and is_first and argument.startswith("--")


def _is_complete(flags: list[str], takes_value: dict[str, bool]) -> bool:
    """False if the last flag lacks its value, and would take the `--` for it."""
    return not (flags and takes_value.get(flags[-1]))


class SafeErrors(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _made_safe():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _made_safe():
            return super().invoke(ctx)


@contextmanager
def _made_safe() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Typer does not export the class of these errors.
        if hasattr(error, "format_message") and hasattr(error, "message"):
            from memcli.record.secrets.scan import masked

            error.message = visible(masked(error.message))
        raise
