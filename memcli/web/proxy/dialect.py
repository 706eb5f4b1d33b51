"""What the proxy needs to know of an API, and the parts that both APIs share."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memcli.record.model import Json
from memcli.web.proxy.events import Event


class Call(NamedTuple):
    id: str
    name: str
    inputs: Json | None  # None if the model wrote no JSON object


class Result(NamedTuple):
    id: str
    text: str
    failed: bool


@dataclass
class Round:
    """One answer of the upstream, with its calls of mem's tools."""

    message: Json
    calls: list[Call] = field(default_factory=list)
    is_cut: bool = False  # by a limit or a refusal, so that a call may be unfinished
    calls_client: bool = False


class Reply(ABC):
    """Joins the upstream's rounds into the one reply that the client sees, less the calls of `hidden` tools."""

    def __init__(self, hidden: Collection[str]) -> None:
        self.hidden = hidden

    @abstractmethod
    def take(self, body: Json) -> Round:
        """A round that came whole."""

    @abstractmethod
    def whole(self) -> Json: ...

    @abstractmethod
    def feed(self, event: Event) -> bytes:
        """What the client gets of this event now. Whatever would end its stream is held back."""

    @abstractmethod
    def end_round(self) -> Round | None:
        """None if the stream stopped before its end."""

    @abstractmethod
    def closing(self) -> bytes: ...

    @abstractmethod
    def shown(self) -> Json:
        """The message that the client will send back as history."""


class Dialect(ABC):
    name: str
    paths: tuple[str, ...]
    reply: type[Reply]
    no_tool: Json | str

    @abstractmethod
    def tool(self, name: str, description: str, schema: Json) -> Json: ...

    @abstractmethod
    def admits_tools(self, request: Json) -> bool:
        """False where a call of ours could take the place of what the client demands."""

    @abstractmethod
    def call_ids(self, message: Json) -> list[str]: ...

    @abstractmethod
    def results(self, results: list[Result]) -> list[Json]: ...

    @abstractmethod
    def error(self, message: str) -> Json: ...

    @abstractmethod
    def error_event(self, error: Json) -> bytes: ...

    def joined(self, messages: list[Json]) -> list[Json]:
        """The messages, once hidden ones stand among them, in the form that the API demands."""
        return messages

    def mended(self, request: Json, refusal: bytes) -> Json | None:
        """A request that may pass where this one was refused."""
        return None


def blocks_of(content: Any) -> list[Json]:
    return [{"type": "text", "text": content}] if content and isinstance(content, str) else content or []


def text_of(content: Any) -> str:
    return "\n".join(block["text"] for block in blocks_of(content) if block.get("type") == "text")


def summed(earlier: Any, later: Any) -> Any:
    """Two rounds' counts, added field by field."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        return {name: summed(earlier.get(name), later.get(name)) for name in earlier | later}
    if type(earlier) in (int, float, list) and type(earlier) is type(later):
        return earlier + later
    return earlier if later is None else later
