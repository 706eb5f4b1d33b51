"""The model for a search, or none for keywords alone, and fetching a first one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcli.errors import MemError, notice
from memcli.report import Reporter
from memcli.search.meaning import models
from memcli.store.index.database import Index

if TYPE_CHECKING:
    from memcli.search.meaning.vectors import Meaning


def meaning_for(indexes: Sequence[Index], reporter: Reporter, *, quiet: bool = False) -> "Meaning | None":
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
    if index.folder.cached("said-about-the-model") != message:
        index.folder.cache("said-about-the-model", message)
        reporter.warn(notice("", message))


def is_pull_due() -> bool:
    name = models.wanted_name()
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    return not (in_ci or name == models.OFF or (name and models.installed(name)))


def pull_if_missing(reporter: Reporter) -> models.Model | None:
    """The model, if one was fetched now."""
    if not is_pull_due():
        return None
    from memcli.search.meaning.pull import pull

    try:
        return pull(models.wanted_name(), reporter)
    except (MemError, OSError) as error:
        cause = error.message if isinstance(error, MemError) else f"could not store the model: {error}"
        reporter.warn(notice("", f"{cause}; search uses keywords until `mem model pull` succeeds"))
        return None
