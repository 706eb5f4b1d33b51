"""Typer prints usage errors itself, and they quote the arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer.core import TyperGroup

from memcli.record.secrets.scan import masked
from memcli.report import visible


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
            error.message = visible(masked(error.message))
        raise
