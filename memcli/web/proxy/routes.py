"""`/proxy/anthropic` and `/proxy/openai`. The guard has checked mem's token, and taken it out of the path."""

from functools import partial

import httpx2
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memcli.disk.config import Config
from memcli.disk.store_folder import Folder
from memcli.errors import BadInput, MemError
from memcli.report import Reporter
from memcli.web.proxy.anthropic import Anthropic
from memcli.web.proxy.dialect import Dialect
from memcli.web.proxy.events import encoded, object_in
from memcli.web.proxy.exchange import MISSHAPEN, Exchange
from memcli.web.proxy.history import Conversation, Turns
from memcli.web.proxy.memory import Memory
from memcli.web.proxy.openai import OpenAI
from memcli.web.proxy.settings import settings_for
from memcli.web.proxy.upstream import MEM_TOKEN, Clients, NoAnswer, Upstream, cause_of, passed_on

_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


class Proxy:
    def __init__(self, user_folder: Folder, reporter: Reporter) -> None:
        self._user_folder, self._reporter = user_folder, reporter
        self._clients, self._turns = Clients(), Turns()

    def routes(self) -> list[Route]:
        return [
            Route(f"/proxy/{dialect.name}/{{path:path}}", partial(self._respond, dialect), methods=_METHODS)
            for dialect in (Anthropic(), OpenAI())
        ]

    async def aclose(self) -> None:
        await self._clients.aclose()

    async def _respond(self, dialect: Dialect, request: Request) -> Response:
        try:
            settings = settings_for(dialect.name, Config(self._user_folder))
        except MemError as error:
            return _failure(dialect, 503, str(error), {"x-should-retry": "false"})
        try:
            path, query = _target(dialect, request)
            url = settings.url(path, query)
        except BadInput as error:
            return _failure(dialect, 400, str(error))
        upstream = Upstream(self._clients.to(url), request.method, url, request.headers.raw)
        body = await request.body()
        try:
            is_chat = request.method == "POST" and path in dialect.paths
            if is_chat and (exchange := await self._exchange(dialect, request, upstream, settings.budget)):
                return await exchange.respond(body)
            return passed_on(await upstream.send(body))
        except (NoAnswer, httpx2.HTTPError) as error:
            return _failure(dialect, 502, cause_of(error))

    async def _exchange(
        self, dialect: Dialect, request: Request, upstream: Upstream, budget: int
    ) -> Exchange | None:
        """None for a request that we do not understand: whether it is valid is for the upstream to say."""
        grant, asked = request.state.grant, object_in(await request.body()) or {}
        memory = Memory(request.app.state.connections.of(grant, "proxy"), self._reporter, budget)
        self._turns.forget(await memory.erased(set(self._turns.ids)))
        try:
            conversation = Conversation(dialect, self._turns, grant.sha256, asked["messages"])
            exchange = Exchange(dialect, upstream, memory, conversation, asked)
            await exchange.prepare(may_write=grant.allows("contributor"))
        except MISSHAPEN as error:
            memory.warn("a request of an unknown shape passes without memory", error)
            return None
        return exchange


def _target(dialect: Dialect, request: Request) -> tuple[str, str]:
    """The path after the prefix and the query, both as the client spelled them."""
    prefix, path, query = f"/proxy/{dialect.name}", request.scope["raw_path"], request.scope["query_string"]
    if not path.startswith(f"{prefix}/".encode()) or MEM_TOKEN.search(path + b"?" + query):
        raise BadInput(f"the base URL must be {prefix}/TOKEN, with mem's token nowhere else")
    return path.decode("latin-1").removeprefix(prefix), query.decode("latin-1")


def _failure(dialect: Dialect, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return Response(encoded(dialect.error(f"mem: {message}")), status, headers, "application/json")
