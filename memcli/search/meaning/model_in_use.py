"""The model for a search, or None for keywords alone."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcli.errors import MemError, notice
from memcli.report import Reporter
from memcli.search.meaning import models
from memcli.store.index.database import Index

if TYPE_CHECKING:
    from memcli.search.meaning.vectors import Meaning


def meaning_for(indexes: list[Index], reporter: Reporter, *, quiet: bool = False) -> "Meaning | None":
    name = models.wanted_name()
    if name == models.OFF:
        return None
    try:
        model = name and (models.installed(name) or _prepared(name))
        if model:
            from memcli.search.meaning.vectors import Meaning

            return Meaning(model, indexes, reporter)
        cause = "there is no model yet"
    except MemError as error:
        cause = f"{name} is not ready ({error.message})"
    except (OSError, ValueError, RuntimeError):
        cause = f"the files of {name} are damaged"
    if not quiet:
        _say_once(
            indexes[0], f"searching by keywords only, since {cause}; `mem model pull` adds meaning", reporter
        )
    return None


def _prepared(name: str) -> Any:
    """A folder that MEM_MODEL names needs no pull, since reading it fetches nothing."""
    if not Path(name).is_dir():
        return None
    from memcli.search.meaning.pull import prepare

    return prepare(name, offline=True)


def _say_once(index: Index, message: str, reporter: Reporter) -> None:
    with suppress(OSError):
        said = index.folder.local("said-about-the-model")
        if said.exists() and said.read_bytes() == message.encode():
            return
        said.write_bytes(message.encode())
    reporter.warn(notice("", message))
