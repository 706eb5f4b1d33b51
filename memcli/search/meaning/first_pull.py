"""The model that `mem init` fetches. A store works without one, so no failure here is an error."""

import os

from memcli.errors import MemError, notice
from memcli.report import Reporter
from memcli.search.meaning import models


def pull_if_missing(reporter: Reporter) -> models.Model | None:
    """The model, if one was fetched now."""
    name = models.wanted_name()
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    if in_ci or name == models.OFF or (name and models.installed(name)):
        return None
    from memcli.search.meaning.pull import pull

    try:
        return pull(name, reporter)
    except (MemError, OSError) as error:
        cause = error.message if isinstance(error, MemError) else f"could not store the model: {error}"
        reporter.warn(notice("", f"{cause}; search uses keywords until `mem model pull` succeeds"))
        return None
