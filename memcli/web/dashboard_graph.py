"""The dashboard's graph."""

from memcli.operations.connection import Connection
from memcli.record.model import Json
from memcli.search import graph
from memcli.store import lookup
from memcli.web import dashboard_cache
from memcli.web.dashboard import named
from memcli.web.endpoints import COUNT, TEXT, Endpoint


def graph_page(connection: Connection, given: Json) -> Json:
    """The memories around one; or, with no centre, as many as fit, those with links first."""
    with connection.workspace() as workspace:
        live = dashboard_cache.current(workspace).live
        if centre := given.get("centre"):
            found = graph.grown_from(
                workspace, [lookup.winner(workspace, centre)], int(given.get("depth", 2))
            )
        else:
            # With too many to show, leave room for what the first ones link to.
            room = graph.MOST_NODES if len(live) <= graph.MOST_NODES else graph.MOST_NODES // 2
            starts = sorted(live, key=lambda entry: not entry.record.links)[:room]
            found = graph.grown_from(workspace, starts, 1)._replace(truncated=len(live) > room)
        return {
            "nodes": [named(node.entry) for node in found.nodes],
            "edges": [edge._asdict() for edge in found.edges],
            "truncated": found.truncated,
        }


ENDPOINTS = [Endpoint("GET", "/dashboard/graph", "admin", graph_page, {"centre": TEXT, "depth": COUNT})]
