from typing import Annotated, Any

import typer

from memcli.cli.options import AsJson, open_workspace
from memcli.cli.output import show, show_json
from memcli.operations.diff import Difference, differences
from memcli.operations.diff_summary import summary


def diff_command(
    reference: Annotated[str, typer.Argument(metavar="REF", help="A branch, tag or commit.")],
    as_json: AsJson = False,
) -> None:
    """Summarise the memories that changed since a commit, as Markdown for a pull request.

    Example: `mem diff origin/main`
    """

    found = differences(open_workspace(), reference)
    if as_json:
        show_json([_as_json(difference) for difference in found])
    else:
        show(summary(found))


def _as_json(difference: Difference) -> dict[str, Any]:
    what, record, before, _ = difference
    if what == "removed":  # perhaps erased, so it is only named
        return {"change": what, "record": {"id": record.id, "key": record.key, "kind": record.kind}}
    earlier = {"before": before.to_json()} if before and what == "changed" else {}
    return {"change": what, "record": record.to_json(), **earlier}
