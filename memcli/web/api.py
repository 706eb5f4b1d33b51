"""The JSON API. A route is the words of its command, with the inputs and result that it has over MCP."""

from starlette.responses import Response

from memcli.checks.status import status as status_of
from memcli.errors import BadInput
from memcli.formats.names import AGENT_FORMATS
from memcli.operations import audit, curate, erase, read
from memcli.operations.connection import Connection
from memcli.operations.write_request import request_of
from memcli.pools import manage, sync
from memcli.record.model import EXTENDERS, LEVELS, Json
from memcli.record.times import end_of, moment
from memcli.search import ask, brief
from memcli.store.decay import Health
from memcli.store.filters import Filter
from memcli.store.lookup import reference_of
from memcli.sync import destination, export
from memcli.web.endpoints import COUNT, FLAG, TEXT, TEXTS, Endpoint

REFERENCE = {"key": TEXT, "id": TEXT}
FILTERS = dict.fromkeys(read.FILTER_NAMES, TEXT) | {"kind": TEXTS, "tag": TEXTS}
LOG_FILTERS = dict.fromkeys(("actor", "operation", "record", "since", "until"), TEXT)
_NO_BUDGET = 10**9


def reference(given: Json) -> str:
    return reference_of(given.get("key"), given.get("id"))


def filters_in(given: Json) -> Json:
    return {name: given[name] for name in FILTERS if name in given}


def log_filter_in(given: Json) -> audit.LogFilter:
    since, until = given.get("since"), given.get("until")
    return audit.LogFilter(
        given.get("actor"),
        given.get("operation"),
        given.get("record"),
        moment(since) if since else None,
        end_of(until) if until else None,
    )


def write(connection: Connection, given: Json) -> Json:
    """Store a memory. With id, correct that one."""
    return connection.write(request_of(given))


def read_route(connection: Connection, given: Json) -> Json:
    """One live memory."""
    return connection.read(reference(given))


def list_(connection: Connection, given: Json) -> Json:
    """Memories, newest first. Pass next_cursor as cursor for more."""
    return connection.list(
        filters_in(given),
        archived=given.get("archived", False),
        limit=int(given.get("limit", 100)),
        cursor=given.get("cursor"),
        budget=given.get("budget", _NO_BUDGET),
    )


def search(connection: Connection, given: Json) -> Json:
    """Find memories by words, meaning and links."""
    return connection.search(
        given["query"],
        filters_in(given),
        limit=int(given.get("limit", 5)),
        offset=int(given.get("offset", 0)),
        budget=given.get("budget", _NO_BUDGET),
    )


def archive(connection: Connection, given: Json) -> Json:
    """Put a memory away."""
    return connection.archive(reference(given), given.get("repeats"))


def restore(connection: Connection, given: Json) -> Json:
    """Bring an archived memory back."""
    with connection.workspace() as workspace:
        return Health(workspace).described(curate.restore(workspace, reference(given)))


def pin(connection: Connection, given: Json) -> Json:
    """Pin a memory, or unpin it."""
    with connection.workspace() as workspace:
        return Health(workspace).described(
            curate.pin(workspace, reference(given), pinned=not given.get("off"))
        )


def use(connection: Connection, given: Json) -> Json:
    """Say that a memory helped, which strengthens it."""
    with connection.workspace() as workspace:
        return Health(workspace).described(curate.use(workspace, reference(given)))


def confirm(connection: Connection, given: Json) -> Json:
    """Say that a stale memory still holds for the code as it is now."""
    with connection.workspace() as workspace:
        return Health(workspace).described(curate.confirm(workspace, reference(given), []))


def brief_route(connection: Connection, given: Json) -> Json:
    """Pinned memories, those about a path, and what others changed since this token's last briefing."""
    return connection.brief(given.get("path"), given.get("since"), given.get("budget", brief.DEFAULT_BUDGET))


def ask_route(connection: Connection, given: Json) -> Json:
    """The stored sentences that answer a question; none if no memory does."""
    with connection.workspace() as workspace:
        return {"results": [answer.to_json() for answer in ask.ask(workspace, given["question"], Filter())]}


def status(connection: Connection, given: Json) -> Json:
    """Counts, health, drift and the log's state."""
    with connection.workspace() as workspace:
        return status_of(workspace)


def audit_route(connection: Connection, given: Json) -> Json:
    """The repo's events, latest first."""
    with connection.workspace() as workspace:
        events = audit.log(workspace, workspace.repo, log_filter_in(given))
    return {"results": events[given.get("offset", 0) :][: given.get("limit", 100)], "total": len(events)}


def verify(connection: Connection, given: Json) -> Json:
    """Check the log. The verdict is verified, notices or failed."""
    with connection.workspace() as workspace:
        return audit.verify(workspace, workspace.repo, given.get("against")).to_json()


def pools(connection: Connection, given: Json) -> Json:
    """The pools and their state. Nothing is contacted."""
    with connection.workspace() as workspace:
        return {"results": manage.states(workspace)}


def sync_pools(connection: Connection, given: Json) -> Json:
    """Fetch and push every pool."""
    with connection.apart() as (workspace, _):
        return {"results": sync.sync_all(workspace)}


def export_route(connection: Connection, given: Json) -> Response:
    """The memories as one file: by default JSON records, one a line."""
    name = given.get("to", "json")
    with connection.workspace() as workspace:
        wanted = read.filter_of(workspace, **filters_in(given))
        selection = export.Selection(wanted, None, given.get("private", False), given.get("all", False))
        data = destination.single_file(export.plan(workspace, name, selection).output)
    return Response(
        data, media_type="application/x-ndjson" if name in ("json", "mcp-jsonl") else "text/plain"
    )


def erase_route(connection: Connection, given: Json) -> Json:
    """Destroy a memory, or all of a writer's, for good."""
    if "writer" in given and given.keys() & REFERENCE.keys():
        raise BadInput("name one memory or a writer, not both")
    with connection.workspace() as workspace:
        return erase.erase(
            workspace, None if "writer" in given else reference(given), given.get("writer")
        ).to_json()


_WRITE = {
    **dict.fromkeys(("body", "document", "key", "kind", "pool", "content_type", "expires_at", "id"), TEXT),
    **dict.fromkeys(("tag", "path", "symptom", "supersedes"), TEXTS),
    "attributes": {"type": "object"},
    "level": {**TEXT, "enum": list(LEVELS)},
    "extended_by": {**TEXT, "enum": list(EXTENDERS)},
    "private": FLAG,
    "expected_version": COUNT,
}
_PAGE = {"limit": COUNT, "offset": COUNT}
_EXPORT = {**FILTERS, "to": {**TEXT, "enum": ["json", *AGENT_FORMATS]}, "private": FLAG, "all": FLAG}
ENDPOINTS = [
    Endpoint("POST", "/api/write", "contributor", write, _WRITE),
    Endpoint("GET", "/api/read", "reader", read_route, REFERENCE),
    Endpoint(
        "GET",
        "/api/list",
        "reader",
        list_,
        {**FILTERS, "archived": FLAG, "limit": COUNT, "cursor": TEXT, "budget": COUNT},
    ),
    Endpoint(
        "GET",
        "/api/search",
        "reader",
        search,
        {"query": TEXT, **FILTERS, **_PAGE, "budget": COUNT},
        ("query",),
    ),
    Endpoint("POST", "/api/archive", "contributor", archive, {**REFERENCE, "repeats": TEXT}),
    Endpoint("POST", "/api/restore", "contributor", restore, REFERENCE),
    Endpoint("POST", "/api/pin", "admin", pin, {**REFERENCE, "off": FLAG}),
    Endpoint("POST", "/api/use", "contributor", use, REFERENCE),
    Endpoint("POST", "/api/confirm", "admin", confirm, REFERENCE),
    Endpoint("GET", "/api/brief", "reader", brief_route, {"path": TEXT, "since": TEXT, "budget": COUNT}),
    Endpoint("GET", "/api/ask", "reader", ask_route, {"question": TEXT}, ("question",)),
    Endpoint("GET", "/api/status", "reader", status),
    Endpoint("GET", "/api/audit/log", "reader", audit_route, LOG_FILTERS | _PAGE),
    Endpoint("GET", "/api/audit/verify", "reader", verify, {"against": TEXT}),
    Endpoint("GET", "/api/pool/list", "reader", pools),
    Endpoint("POST", "/api/pool/sync", "admin", sync_pools),
    Endpoint("GET", "/api/export", "reader", export_route, _EXPORT),
    Endpoint("POST", "/api/erase", "admin", erase_route, {**REFERENCE, "writer": TEXT}),
]
