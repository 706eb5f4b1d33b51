"""The LLM endpoint that the user has configured. A repo's own config is never asked."""

import json
import os
import re
import time
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from memcli.errors import BadInput, Declined
from memcli.record.secrets.scan import masked
from memcli.store.workspace import Workspace

LONGEST_INPUT = 48_000
_LONGEST_ANSWER = 1 << 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PATHS = {"openai": "/chat/completions", "anthropic": "/messages"}
# Ollama's default on a small machine. It drops what does not fit, and says nothing.
_LOCAL_CONTEXT, _HOSTED_CONTEXT, _SMALLEST_CONTEXT = 4096, 32_768, 2048
# More tokens than most tokenizers make, also of numbers, paths and other scripts.
_TOKEN = re.compile(r"[A-Za-z]{1,4}|[^ ]")
_CUT = ("length", "max_tokens", "model_context_window_exceeded")
_BUSY = (408, 429, 500, 502, 503, 504, 529)
_PAUSES = (0.5, 2.0)  # seconds before each further try, where the server names none


class NoAnswer(Declined):
    """The endpoint itself failed, so asking again in this run would only cost time."""


class _Busy(NoAnswer):
    def __init__(self, message: str, retry_after: str) -> None:
        super().__init__(message)
        self.pause = float(retry_after) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after) else None


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    api: str
    key_env: str
    timeout: float
    context: int  # tokens

    @property
    def _key(self) -> str:
        return os.environ.get(self.key_env, "").strip() if self.key_env else ""

    def _room(self, instructions: str) -> int:
        """Half of the context is left for the answer, which may be as long as the text."""
        return (self.context - _tokens_in(instructions)) // 2

    def pieces(self, instructions: str, text: str) -> list[str]:
        """The text in parts that `ask` takes, each ending with a line or a sentence where one is near."""
        text = masked(self._without_key(text))  # half a secret is not recognised
        found, room = [], self._room(instructions)
        while beyond := next(islice(_TOKEN.finditer(text), room, None), None):
            limit = beyond.start()
            ends = (text.rfind(end, limit // 2, limit) + 1 for end in ("\n", ". ", " "))
            end = next(filter(None, ends), limit)
            found.append(text[:end])
            text = text[end:]
        return [piece for piece in (*found, text) if piece.strip()]

    def ask(self, instructions: str, text: str) -> str:
        from threading import Thread

        outcome: list[bytes | NoAnswer] = []
        text = masked(self._without_key(text))
        if _tokens_in(text) > self._room(instructions):
            raise Declined(f"this is too long for the LLM's context of {self.context:,} tokens (llm.context)")
        # A socket's timeout starts anew with each byte, so the deadline is kept from outside.
        worker = Thread(target=lambda: outcome.append(self._post_patiently(instructions, text)), daemon=True)
        worker.start()
        worker.join(self.timeout)
        result = outcome[0] if outcome else NoAnswer(f"the LLM did not answer in {self.timeout:g} s")
        if isinstance(result, NoAnswer):
            raise result
        try:
            data = json.loads(result)
            ending = data if self.api == "anthropic" else data["choices"][0]
            if (reason := ending.get("finish_reason") or ending.get("stop_reason")) in _CUT:
                raise Declined(f"the LLM's answer was cut off at its limit of tokens ({reason})")
            if self.api == "anthropic":
                return self._without_key("".join(part.get("text", "") for part in data["content"]))
            return self._without_key(data["choices"][0]["message"]["content"] + "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise NoAnswer(f"the LLM's answer is not in the shape of the {self.api} API") from None

    def _without_key(self, text: str) -> str:
        # A local server takes any word for a key, and that word may well be in the text.
        return text.replace(self._key, "[masked:key]") if len(self._key) >= 12 else text

    def _post_patiently(self, instructions: str, text: str) -> bytes | NoAnswer:
        deadline = time.monotonic() + self.timeout
        for usual_pause in _PAUSES:
            result = self._post(instructions, text)
            if not isinstance(result, _Busy):
                return result
            pause = usual_pause if result.pause is None else result.pause
            if time.monotonic() + pause >= deadline:
                return result
            time.sleep(pause)
        return self._post(instructions, text)

    def _post(self, instructions: str, text: str) -> bytes | NoAnswer:
        import httpx2

        body: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": text}]}
        headers = {"Content-Type": "application/json"}
        if self.api == "anthropic":
            body |= {"system": instructions, "max_tokens": max(4096, _tokens_in(text))}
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
                    message = f"the LLM endpoint answered with HTTP {response.status_code}"
                    if response.status_code in _BUSY:
                        return _Busy(message, response.headers.get("retry-after", ""))
                    return NoAnswer(message)
                for chunk in response.iter_bytes():
                    if len(data := data + chunk) > _LONGEST_ANSWER:
                        return NoAnswer("the LLM's answer is larger than 1 MiB")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            # Its message may quote what the server sent.
            return NoAnswer(f"the LLM endpoint gave no answer ({type(error).__name__})")
        return data


def left_unread(text: str) -> str:
    """What comes before the part that an LLM is given, up to the end of its last line."""
    return (
        text[:-LONGEST_INPUT] + text[-LONGEST_INPUT:].partition("\n")[0] if len(text) > LONGEST_INPUT else ""
    )


def _tokens_in(text: str) -> int:
    return len(_TOKEN.findall(text))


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
        is_hosted = parts.scheme == "https" and key_env
        usual_context = _HOSTED_CONTEXT if is_hosted else _LOCAL_CONTEXT
        context = int(os.environ.get("MEM_LLM_CONTEXT") or config.get("llm.context", usual_context))
    except ValueError:
        raise BadInput("the LLM's url, timeout or context is not valid", hint) from None
    key = os.environ.get(key_env, "").strip() if key_env else ""
    faults = {
        "url must be http or https, with no password": parts.scheme not in ("http", "https")
        or "@" in parts.netloc,
        "api must be openai or anthropic": api not in _PATHS,
        "model is not named": not setting("model"),
        "timeout must be above 0 and at most 3600 seconds": not 0 < timeout <= 3600,
        f"context must be at least {_SMALLEST_CONTEXT} tokens": context < _SMALLEST_CONTEXT,
        "key_env must name an environment variable that holds the key": key_env and not key,
        "key goes to another machine only over https": key
        and parts.scheme == "http"
        and parts.hostname not in _LOOPBACK,
    }
    for fault, applies in faults.items():
        if applies:
            raise BadInput(f"the LLM's {fault}", hint)
    path = (parts.path.rstrip("/").removesuffix(_PATHS[api]) or "/v1") + _PATHS[api]
    return Endpoint(parts._replace(path=path).geturl(), setting("model"), api, key_env, timeout, context)
