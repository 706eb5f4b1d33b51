"""The dashboard's page of the log."""

from memcli.checks.status import log_verdict
from memcli.operations import audit
from memcli.operations.connection import Connection
from memcli.record.model import Json
from memcli.store.workspace import Workspace
from memcli.web import dashboard_cache
from memcli.web.api import LOG_FILTERS, log_filter_in
from memcli.web.dashboard import named, paged
from memcli.web.endpoints import COUNT, Endpoint

_MOST_NAMED = 4  # of the memories that one event touched


def audit_page(connection: Connection, given: Json) -> Json:
    """A page of the repo's events that pass the filters, latest first, and the verdict on all of them."""
    with connection.workspace() as workspace:
        events, about_all = dashboard_cache.kept(workspace, _whole_log)
        if given.keys() & LOG_FILTERS.keys():
            events = audit.log(workspace, workspace.repo, log_filter_in(given))
        page, paging = paged(events, given)
        return {"results": [_row(workspace, event) for event in page], **about_all, **paging}


def _whole_log(workspace: Workspace) -> tuple[list[Json], Json]:
    events = audit.log(workspace, workspace.repo, audit.LogFilter())
    return events, {
        "verdict": log_verdict(workspace).to_json(),
        "actors": sorted({name for event in events for name in event["actor"].values()}),
        "operations": sorted({event["operation"] for event in events} | {"read", "search", "use"}),
    }


def _row(workspace: Workspace, event: Json) -> Json:
    ids = [touch["id"] for touch in event["records"]]
    entries = workspace.having("id", ids[:_MOST_NAMED], workspace.repo)
    return {name: event[name] for name in ("hash", "time", "actor", "source", "operation")} | {
        "touched": len(ids),
        "memories": [named(entry) for entry in entries if entry.state != "erased"],
    }


ENDPOINTS = [Endpoint("GET", "/dashboard/audit", "admin", audit_page, LOG_FILTERS | {"offset": COUNT})]
