"""The dashboard's page of recalls."""

from memcli.operations.connection import Connection
from memcli.record.model import Json
from memcli.search import recall_log, repeats_by_week
from memcli.store.workspace import Workspace
from memcli.web import dashboard_cache
from memcli.web.endpoints import Endpoint


def recalls(connection: Connection, given: Json) -> Json:
    """The lessons that agents were given in this clone, and its repeated failures by week."""
    with connection.workspace() as workspace:
        return dashboard_cache.kept(workspace, _summary)


def _summary(workspace: Workspace) -> Json:
    return recall_log.summary(workspace) | {"weeks": repeats_by_week.counted(workspace)}


ENDPOINTS = [Endpoint("GET", "/dashboard/recalls", "admin", recalls)]
