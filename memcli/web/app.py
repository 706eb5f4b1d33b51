"""The ASGI application."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from memcli.agents import mcp_server as mcp_server
from memcli.errors import Declined
from memcli.operations.connection import Connection
from memcli.record.model import Writer
from memcli.store.workspace import Workspace
from memcli.web import (
    api,
    dashboard,
    dashboard_audit,
    dashboard_edits,
    dashboard_graph,
    dashboard_pools,
    dashboard_recalls,
    tokens,
)
from memcli.web.endpoints import openapi
from memcli.web.guard import Guard, refusal
from memcli.web.proxy.routes import Proxy
from memcli.web.review import endpoints as review
from memcli.web.tokens import Grant

STATIC = Path(__file__).with_name("static")
_PAGES = (
    dashboard,
    dashboard_edits,
    review,
    dashboard_graph,
    dashboard_audit,
    dashboard_pools,
    dashboard_recalls,
)
ENDPOINTS = [endpoint for module in (api, *_PAGES) for endpoint in module.ENDPOINTS]


class Connections:
    """One for each writer and front end. An admin is a person; every other token is an agent's."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._open: dict[tuple[str, str, str], Connection] = {}

    def of(self, grant: Grant, source: str = "http") -> Connection:
        writer = Writer("human" if grant.role == "admin" and source == "http" else "agent", grant.name)
        return self._open.setdefault(
            (writer.type, writer.name, source), Connection(self.root, writer, source)
        )


def build(workspace: Workspace, owner: Grant, hosts: list[str]) -> Starlette:
    """`owner` is the grant of the dashboard's link, which lasts as long as this process."""
    connections = Connections(workspace.root)
    # Windows takes these from its registry, which often says text/plain. A browser then runs no script.
    for suffix, type_ in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(type_, suffix)

    def connect(context: Context, changes: bool) -> Connection:
        grant: Grant = context.request_context.request.state.grant  # type: ignore[union-attr]
        if changes and not grant.allows("contributor"):
            raise Declined("this needs the role contributor")
        return connections.of(grant, "mcp")

    # The guard has checked Host and Origin already.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    over_mcp = mcp_server.build(connect).streamable_http_app(
        stateless_http=True, json_response=True, transport_security=unchecked
    )

    proxy = Proxy(workspace.user.folder, workspace.reporter)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with over_mcp.router.lifespan_context(over_mcp), aclosing(proxy):
            yield

    routes: list[BaseRoute] = [
        Route("/", lambda request: FileResponse(STATIC / "index.html")),
        Route("/openapi.json", lambda request: JSONResponse(openapi(api.ENDPOINTS))),
        Mount("/static", StaticFiles(directory=STATIC)),
        *(endpoint.route() for endpoint in ENDPOINTS),
        *over_mcp.routes,
        *proxy.routes(),
    ]
    # The tokens are read for each request, so that revoking one takes effect at once.
    guard = Middleware(Guard, hosts, lambda token: tokens.holder(token, [owner, *tokens.listing(workspace)]))
    app = Starlette(
        routes=routes,
        middleware=[guard],
        lifespan=lifespan,
        exception_handlers={HTTPException: _no_route, Exception: _bug},
    )
    app.state.connections = connections
    return app


def _no_route(request: Request, error: Any) -> Response:
    return refusal(error.status_code, "not_found" if error.status_code == 404 else "invalid", error.detail)


def _bug(request: Request, error: Exception) -> Response:
    return refusal(
        500, "bug", f"this is a bug in mem ({type(error).__name__}); the server's log has the details"
    )
