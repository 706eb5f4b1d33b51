"""The list of decisions, settling one, and taking that back."""

import secrets
import threading
from weakref import WeakKeyDictionary

from memcli.errors import Declined
from memcli.operations.connection import Connection
from memcli.record.model import Json
from memcli.store.decay import Health
from memcli.store.workspace import Workspace
from memcli.web import dashboard_cache
from memcli.web.dashboard import paged
from memcli.web.endpoints import COUNT, TEXT, Endpoint
from memcli.web.review import failures, groups, parted, stale
from memcli.web.review.decision import Decision, Undo

_ORDER = ("failure", "proposal", "conflict", "parted", "stale", "duplicate", "similar")
_MOST_UNDOS = 50
_undos: WeakKeyDictionary[Workspace, dict[str, Undo]] = WeakKeyDictionary()
_one_at_a_time = threading.Lock()  # two people have two connections


def review(connection: Connection, given: Json) -> Json:
    """A page of what needs a decision, the costliest first, and how many there are of each kind."""
    with connection.workspace() as workspace:
        waiting, health = _waiting(workspace), Health(workspace)
        counts = {problem: sum(one.problem == problem for one in waiting) for problem in _ORDER}
        page, paging = paged([one for one in waiting if given.get("problem") in (None, one.problem)], given)
        return {"results": [one.to_json(health) for one in page], "counts": counts, **paging}


def decide(connection: Connection, given: Json) -> Json:
    """Settle one decision, if it still stands as it was shown."""
    with _one_at_a_time, connection.workspace() as workspace:
        decision = next((one for one in _waiting(workspace) if one.id == given["id"]), None)
        if not (choice := decision and decision.named_choices().get(given["choice"])):
            raise Declined("This was settled or changed meanwhile, so nothing was done.")
        if choice.takes_text and not given.get("text", "").strip():
            raise Declined("Give the text first.")
        undos, ticket = _undos.setdefault(workspace, {}), secrets.token_hex(8)
        undos[ticket] = choice.act(given.get("text", ""))
        if len(undos) > _MOST_UNDOS:
            del undos[next(iter(undos))]
        return {"done": choice.done, "undo": ticket}


def undo(connection: Connection, given: Json) -> Json:
    """Take a decision back, once."""
    with _one_at_a_time, connection.workspace() as workspace:
        undos = _undos.get(workspace, {})
        if given["ticket"] not in undos:
            raise Declined("This can no longer be undone.")
        undos[given["ticket"]]()
        del undos[given["ticket"]]
        return {}


def _waiting(workspace: Workspace) -> list[Decision]:
    return dashboard_cache.kept(workspace, _gathered)


def _gathered(workspace: Workspace) -> list[Decision]:
    found = [one for kind in (failures, groups, parted, stale) for one in kind.decisions(workspace)]
    return sorted(found, key=lambda one: (-one.conversations, _ORDER.index(one.problem)))


_DECIDE = dict.fromkeys(("id", "choice", "text"), TEXT)
ENDPOINTS = [
    Endpoint("GET", "/dashboard/review", "admin", review, {"offset": COUNT, "problem": TEXT}),
    Endpoint("POST", "/dashboard/decide", "admin", decide, _DECIDE, ("id", "choice")),
    Endpoint("POST", "/dashboard/undo", "admin", undo, {"ticket": TEXT}, ("ticket",)),
]
