"""The LLM endpoint that the user has configured. A repo's own config is never asked."""

import json
import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from memcli.errors import BadInput, Declined
from memcli.record.secrets.scan import masked
from memcli.store.workspace import Workspace

LONGEST_INPUT = 48_000
_LONGEST_ANSWER = 1 << 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PATHS = {"openai": "/chat/completions", "anthropic": "/messages"}


class NoAnswer(Declined):
    """The endpoint itself failed, so asking again in this run would only cost time."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    api: str
    key_env: str
    timeout: float

    @property
    def _key(self) -> str:
        return os.environ.get(self.key_env, "").strip() if self.key_env else ""

    def ask(self, instructions: str, text: str) -> str:
        from threading import Thread

        outcome: list[bytes | NoAnswer] = []
        text = masked(self._without_key(text))
        # A socket's timeout starts anew with each byte, so the deadline is kept from outside.
        worker = Thread(target=lambda: outcome.append(self._post(instructions, text)), daemon=True)
        worker.start()
        worker.join(self.timeout)
        result = outcome[0] if outcome else NoAnswer(f"the LLM did not answer in {self.timeout:g} s")
        if isinstance(result, NoAnswer):
            raise result
        try:
            data = json.loads(result)
            if self.api == "anthropic":
                return self._without_key("".join(part.get("text", "") for part in data["content"]))
            return self._without_key(data["choices"][0]["message"]["content"] + "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise NoAnswer(f"the LLM's answer is not in the shape of the {self.api} API") from None

    def _without_key(self, text: str) -> str:
        # A local server takes any word for a key, and that word may well be in the text.
        return text.replace(self._key, "[masked:key]") if len(self._key) >= 12 else text

    def _post(self, instructions: str, text: str) -> bytes | NoAnswer:
        import httpx2

        body: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": text}]}
        headers = {"Content-Type": "application/json"}
        if self.api == "anthropic":
            body |= {"system": instructions, "max_tokens": 4096}
            headers |= {"anthropic-version": "2023-06-01"} | ({"x-api-key": self._key} if self._key else {})
        else:
            body["messages"].insert(0, {"role": "system", "content": instructions})
            headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        data = b""
        try:
            uses_proxy = urlsplit(self.url).hostname not in _LOOPBACK
            with httpx2.stream(
                "POST",
                self.url,
                content=json.dumps(body),
                headers=headers,
                timeout=self.timeout + 1,
                trust_env=uses_proxy,
            ) as response:
                if response.status_code != 200:
                    return NoAnswer(f"the LLM endpoint answered with HTTP {response.status_code}")
                for chunk in response.iter_bytes():
                    if len(data := data + chunk) > _LONGEST_ANSWER:
                        return NoAnswer("the LLM's answer is larger than 1 MiB")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            # Its message may quote what the server sent.
            return NoAnswer(f"the LLM endpoint gave no answer ({type(error).__name__})")
        return data


def configured(workspace: Workspace) -> Endpoint | None:
    config = workspace.user.config

    def setting(name: str, default: str = "") -> str:
        return os.environ.get(f"MEM_LLM_{name.upper()}") or config.get(f"llm.{name}", default)

    url, api, key_env = setting("url"), setting("api", "openai"), setting("key_env")
    if url in ("", "off"):
        return None
    hint = f"See [llm] in {config.path}, and the MEM_LLM_ variables."
    try:
        parts = urlsplit(url)
        timeout = float(os.environ.get("MEM_LLM_TIMEOUT") or config.get("llm.timeout", 60.0))
    except ValueError:
        raise BadInput("the LLM's url or timeout is not valid", hint) from None
    key = os.environ.get(key_env, "").strip() if key_env else ""
    faults = {
        "url must be http or https, with no password": parts.scheme not in ("http", "https")
        or "@" in parts.netloc,
        "api must be openai or anthropic": api not in _PATHS,
        "model is not named": not setting("model"),
        "timeout must be above 0 and at most 3600 seconds": not 0 < timeout <= 3600,
        "key_env must name an environment variable that holds the key": key_env and not key,
        "key goes to another machine only over https": key
        and parts.scheme == "http"
        and parts.hostname not in _LOOPBACK,
    }
    for fault, applies in faults.items():
        if applies:
            raise BadInput(f"the LLM's {fault}", hint)
    path = (parts.path.rstrip("/").removesuffix(_PATHS[api]) or "/v1") + _PATHS[api]
    return Endpoint(parts._replace(path=path).geturl(), setting("model"), api, key_env, timeout)
