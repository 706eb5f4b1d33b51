"""HTTP to the upstream and back: which headers cross, and what counts as no answer."""

import re
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing
from dataclasses import dataclass

import httpx2
from starlette.responses import Response, StreamingResponse

from memcli.web.guard import LOOPBACK_NAMES
from memcli.web.tokens import PREFIX

Headers = list[tuple[bytes, bytes]]
MEM_TOKEN = re.compile(rf"{PREFIX}[\w-]{{43}}".encode())
_ONE_HOP = b"connection keep-alive te trailer transfer-encoding upgrade content-length proxy-authorization"
# Cookies are shared by every port of localhost, so they are neither the upstream's to read nor to set.
_NOT_SENT = {*_ONE_HOP.split(), b"host", b"expect", b"accept-encoding", b"cookie", b"x-mem-token"}
_NOT_RETURNED = {*_ONE_HOP.split(), b"content-encoding", b"date", b"set-cookie", b"alt-svc"}


class NoAnswer(Exception):
    """The upstream gave nothing that can be passed on."""


def cause_of(error: Exception) -> str:
    # The library's own messages may quote a header, and so a key.
    return str(error) if isinstance(error, NoAnswer) else f"the upstream failed ({type(error).__name__})"


class Clients:
    """Keeps connections open. The environment's HTTP proxy is used, except for loopback."""

    def __init__(self) -> None:
        self._open: dict[bool, httpx2.AsyncClient] = {}

    def to(self, url: httpx2.URL) -> httpx2.AsyncClient:
        is_remote = url.host not in LOOPBACK_NAMES
        if is_remote not in self._open:
            self._open[is_remote] = httpx2.AsyncClient(
                trust_env=is_remote, follow_redirects=False, timeout=httpx2.Timeout(3600, connect=15)
            )
        return self._open[is_remote]

    async def aclose(self) -> None:
        for client in self._open.values():
            await client.aclose()


@dataclass(frozen=True, repr=False)
class Upstream:
    """Where one request of a client goes, with the client's own headers."""

    client: httpx2.AsyncClient
    method: str
    url: httpx2.URL
    headers: Headers

    async def send(self, body: bytes) -> httpx2.Response:
        """The body is not read yet."""
        headers = [pair for pair in _without(self.headers, _NOT_SENT) if not MEM_TOKEN.search(pair[1])]
        headers.append((b"accept-encoding", b"identity"))
        request = httpx2.Request(self.method, self.url, headers=headers, content=body)
        response = await self.client.send(request, stream=True)
        if response.has_redirect_location:  # passed on, the client would follow it with its key and our token
            await response.aclose()
            raise NoAnswer(f"the upstream redirects (HTTP {response.status_code}), which is not followed")
        return response


def answer(source: httpx2.Response, body: bytes | AsyncIterator[bytes]) -> Response:
    """This body under the upstream's status and headers."""
    status = source.status_code
    response = Response(body, status) if isinstance(body, bytes) else StreamingResponse(body, status)
    response.raw_headers += _without(source.headers.raw, _NOT_RETURNED)
    return response


def passed_on(source: httpx2.Response) -> Response:
    async def chunks() -> AsyncIterator[bytes]:
        async with aclosing(source):
            async for chunk in source.aiter_bytes():
                yield chunk

    return answer(source, chunks())


def _without(headers: Iterable[tuple[bytes, bytes]], names: set[bytes]) -> Headers:
    return [(name.lower(), value) for name, value in headers if name.lower() not in names]
