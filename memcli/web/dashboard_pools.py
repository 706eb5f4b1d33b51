"""The dashboard's pools. Whatever talks to a remote works apart, so that no other request waits for it."""

from memcli.operations.connection import Connection
from memcli.pools import manage, share, sync
from memcli.record.model import Json
from memcli.web.endpoints import FLAG, TEXT, Endpoint


def sync_pool(connection: Connection, given: Json) -> Json:
    """Sync one pool, and say what happened in the words of the command."""
    with connection.apart() as (workspace, notices):
        [outcome] = sync.sync_all(workspace, [given["name"]])
    tone = "failed" if outcome["error"] else "notices" if outcome["conflicts"] or notices else "verified"
    return {"lines": [*filter(None, [outcome["error"]]), *sync.in_words(outcome), *notices], "tone": tone}


def join(connection: Connection, given: Json) -> Json:
    """Add a pool, or with `create` start it."""
    with connection.apart() as (workspace, notices):
        (manage.create if given.get("create") else manage.add)(workspace, given["name"], given["url"])
        if given.get("shared"):
            manage.name_in_repo(workspace, given["name"])
        role = manage.state(workspace, given["name"])["role"]
    lines = [f"The pool {given['name']} is ready. Your role is {role}.", *notices]
    return {"lines": lines, "tone": "notices" if notices else "verified"}


def give(connection: Connection, given: Json) -> Json:
    """Copy a memory into a pool."""
    with connection.workspace() as workspace:
        written = share.share(workspace, given["key"], given["name"], private=given.get("private", False))
    state = "was there already" if written.outcome == "duplicate" else "is in the pool. A sync publishes it"
    return {"lines": [f"{written.record.key} {state}."], "tone": "verified"}


_JOIN = {"name": TEXT, "url": TEXT, "create": FLAG, "shared": FLAG}
_GIVE = {"name": TEXT, "key": TEXT, "private": FLAG}
ENDPOINTS = [
    Endpoint("POST", "/dashboard/pool/sync", "admin", sync_pool, {"name": TEXT}, ("name",)),
    Endpoint("POST", "/dashboard/pool/join", "admin", join, _JOIN, ("name", "url")),
    Endpoint("POST", "/dashboard/pool/give", "admin", give, _GIVE, ("name", "key")),
]
