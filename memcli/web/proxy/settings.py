"""The proxy's settings. Only the user's own config is asked: an upstream is sent the client's API key."""

from typing import NamedTuple
from urllib.parse import unquote

import httpx2

from memcli.disk.config import Config
from memcli.errors import BadInput
from memcli.web.guard import LOOPBACK_NAMES

_DEFAULT_BUDGET = 600
_USUAL = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


class Settings(NamedTuple):
    upstream: httpx2.URL
    budget: int

    def url(self, path: str, query: str) -> httpx2.URL:
        """`path` is what followed the client's base URL, still percent-encoded."""
        if ".." in unquote(path).split("/"):
            raise BadInput("a proxied path may not hold ..")
        base = self.upstream.raw_path.decode().rstrip("/")
        if path.startswith("/v1/"):  # some clients count it as part of the base URL, and some do not
            base = base.removesuffix("/v1")
        try:
            return self.upstream.copy_with(raw_path=(base + path + (query and f"?{query}")).encode("ascii"))
        except (httpx2.InvalidURL, ValueError):
            raise BadInput("the proxied path is not a valid URL") from None


def settings_for(api: str, config: Config) -> Settings:
    hint = f'Set {api} = "{_USUAL[api]}" or the like under [proxy] in {config.path}.'
    if not (given := config.get(f"proxy.{api}", "")):
        raise BadInput(f"the proxy has no upstream for {api}", hint)
    try:
        url = httpx2.URL(given)
    except httpx2.InvalidURL:
        raise BadInput(f"proxy.{api} is not a valid URL", hint) from None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise BadInput(f"proxy.{api} must be an http or https URL with no password or query", hint)
    if url.scheme == "http" and url.host not in LOOPBACK_NAMES:
        raise BadInput(f"proxy.{api} must be https, since API keys would go to another machine", hint)
    return Settings(url, config.get("proxy.budget", _DEFAULT_BUDGET))
