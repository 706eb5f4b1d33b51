"""A client with both the team's hooks and its user's reports each event twice. Only the first report counts.

Neither hook can stand back for the other beforehand, since only the client knows which of them it trusts and runs.
"""

import json
from typing import Any, NamedTuple

from memcli.agents.events import Event, Json
from memcli.disk.clone_folder import short_name

_MOST_UNPAIRED = 64  # more than the tool calls that run at once


class Call(NamedTuple):
    fingerprint: str
    shared: bool
    pool_sync: bool


def fingerprint(event: Event, given: Json) -> str:
    """Without the tool's output, to which the first hook may have added its answer."""
    inputs = given.get("tool_input", given.get("toolArgs"))
    parts = event.kind, event.name, event.source, event.prompt, event.tool, inputs
    return short_name(json.dumps(parts, sort_keys=True))


def pair(unpaired: list[list[Any]], call: Call) -> Call | None:
    """Take the other hook's call about the same event out of `unpaired`. If there is none, add this one."""
    for at, saved in enumerate(unpaired):
        if saved[:2] == [call.fingerprint, not call.shared]:
            return Call(*unpaired.pop(at))
    unpaired.append(list(call))
    del unpaired[:-_MOST_UNPAIRED]
    return None
