"""What every request passes before any route sees it: Host, Origin, token and size."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memcli.errors import MemError
from memcli.record.limits import MIB
from memcli.web.tokens import PREFIX, Grant

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_LARGEST_REQUEST, _LARGEST_PROXIED = 2 * MIB, 32 * MIB
_OPEN_PATH = re.compile(r"/|/openapi\.json|/static/[\w./-]+")
# A client's own API key fills its Authorization header, so the proxy's token can stand in the base URL.
_TOKEN_IN_PATH = re.compile(rf"(/proxy/\w+)/({PREFIX}[\w-]+)(/.*)")
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def refusal(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse(
        {"error": code, "message": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None
    )


class Guard:
    """Leaves the caller's `Grant` in `request.state.grant`."""

    def __init__(self, app: ASGIApp, hosts: list[str], holder: Callable[[str], Grant | None]) -> None:
        self._app, self._holder = app, holder
        self._hosts = {*LOOPBACK_NAMES, *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        if scope["type"] != "http":
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        refused = self._foreign(Headers(scope=scope)) or self._unknown(scope)
        most = _LARGEST_PROXIED if scope["path"].startswith("/proxy/") else _LARGEST_REQUEST
        body = None if refused else await _body(receive, most)
        if body is None:
            refused = refused or refusal(
                413, "invalid", f"a request may not be larger than {most // MIB} MiB"
            )
            await refused(scope, receive, send_safely)
            return
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send_safely)

    def _foreign(self, headers: Headers) -> JSONResponse | None:
        """Stops a web page that reaches loopback by rebinding its own name, or by a cross-site request."""
        host = headers.get("host", "").lower()
        try:
            is_ours = "@" not in host and urlsplit(f"//{host}").hostname in self._hosts
        except ValueError:
            is_ours = False
        if not is_ours:
            return refusal(403, "forbidden", "this Host is not served; see --allow-host")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "forbidden", "requests from other sites are refused")
        return None

    def _unknown(self, scope: Scope) -> JSONResponse | None:
        if _OPEN_PATH.fullmatch(scope["path"]):
            return None
        headers = Headers(scope=scope)
        token = headers.get("x-mem-token", "")
        if found := _TOKEN_IN_PATH.fullmatch(scope["path"]):
            token, scope["path"] = found[2], found[1] + found[3]
            scope["raw_path"] = scope["raw_path"].replace(f"/{token}".encode(), b"", 1)
        elif not token and not scope["path"].startswith("/proxy/"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            token = given.strip() if scheme.lower() == "bearer" else ""
        try:
            grant = self._holder(token) if token else None
        except MemError as error:
            return refusal(500, "invalid", str(error))
        scope["state"] = {**scope.get("state", {}), "grant": grant}
        return None if grant else refusal(401, "unauthorized", "this needs a token: `mem token issue NAME`")


async def _body(receive: Receive, most: int) -> bytes | None:
    body = bytearray()
    while len(body) <= most:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return bytes(body) if len(body) <= most else None
