"""Anthropic's Messages API."""

from collections.abc import Collection

from memcli.record.model import Json
from memcli.web.proxy.dialect import Call, Dialect, Reply, Result, Round, blocks_of, summed
from memcli.web.proxy.events import Event, object_in, written

_PROMPT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _joined_usage(earlier: Json, later: Json) -> Json:
    """Clients add the prompt's counts up to the size of their context, so a later round adds only its growth.

    The first round's cache counts stay, since a stream has given them out at its start.
    """
    before, after = (sum(usage.get(name) or 0 for name in _PROMPT_COUNTS) for usage in (earlier, later))
    if not before:
        return earlier | later
    added = {name: count for name, count in later.items() if not name.startswith("cache_")}
    return dict(summed(earlier, added | {"input_tokens": max(after - before, 0)}))


class _Reply(Reply):
    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._shown: list[Json] = []
        self._usage: Json = {}
        self._last: Json = {}  # the latest round's body, or its message_delta
        self._has_started = False
        self._begin_round()

    def _begin_round(self) -> None:
        self._blocks: dict[int, Json] = {}
        self._places: dict[int, int] = {}  # the client's index of each block that it sees
        self._inputs: dict[int, str] = {}
        self._round_usage: Json = {}
        self._has_stopped = False

    def _is_hidden(self, block: Json) -> bool:
        return block["type"] == "tool_use" and block["name"] in self.hidden

    def _round(self, blocks: list[Json], ending: Json, usage: Json | None) -> Round:
        self._usage = _joined_usage(self._usage, usage or {})
        calls = [
            Call(block["id"], block["name"], block["input"]) for block in blocks if self._is_hidden(block)
        ]
        calls_client = sum(block["type"] == "tool_use" for block in blocks) > len(calls)
        is_cut = ending.get("stop_reason") != "tool_use"
        if calls and not (calls_client or is_cut):
            ending["stop_reason"] = "end_turn"
        # The API gives empty text, but does not take it.
        kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        return Round({"role": "assistant", "content": kept}, calls, is_cut, calls_client)

    def take(self, body: Json) -> Round:
        self._last = body
        self._shown += [block for block in body["content"] if not self._is_hidden(block)]
        return self._round(body["content"], body, body.get("usage"))

    def whole(self) -> Json:
        return self._last | {"content": self._shown, "usage": self._usage}

    def feed(self, event: Event) -> bytes:
        data = event.json
        match data.get("type"):
            case "message_start":
                self._round_usage = data["message"].get("usage") or {}
                is_first, self._has_started = not self._has_started, True
                return event.raw if is_first else b""
            case "message_delta":
                self._last = data
                self._round_usage |= {k: v for k, v in (data.get("usage") or {}).items() if v is not None}
                return b""
            case "message_stop":
                self._has_stopped = True
                return b""
            case "content_block_start":
                block = self._blocks[data["index"]] = data["content_block"]
                if not self._is_hidden(block):
                    self._places[data["index"]] = len(self._shown)
                    self._shown.append(block)
            case "content_block_delta":
                self._extend(data["index"], data["delta"])
            case "content_block_stop":
                if inputs := self._inputs.get(data["index"]):
                    self._blocks[data["index"]]["input"] = object_in(inputs) or {}
            case _:
                return event.raw
        place = self._places.get(data["index"])
        return b"" if place is None else written(data | {"index": place}, data["type"])

    def _extend(self, index: int, delta: Json) -> None:
        block = self._blocks[index]
        if delta["type"] == "input_json_delta":
            self._inputs[index] = self._inputs.get(index, "") + delta["partial_json"]
        elif delta["type"] == "citations_delta":
            block["citations"] = [*(block.get("citations") or []), delta["citation"]]
        else:
            for name, value in delta.items():
                if name != "type" and isinstance(value, str):
                    block[name] = (block.get(name) or "") + value

    def end_round(self) -> Round | None:
        if not self._has_stopped:
            return None
        ended = self._round(list(self._blocks.values()), self._last["delta"], self._round_usage)
        self._begin_round()
        return ended

    def closing(self) -> bytes:
        ending = (self._last | {"usage": self._usage}, {"type": "message_stop"})
        return b"".join(written(data, str(data["type"])) for data in ending)

    def shown(self) -> Json:
        return {"role": "assistant", "content": self._shown}


class Anthropic(Dialect):
    name = "anthropic"
    paths = ("/v1/messages",)
    reply = _Reply
    no_tool: Json = {"type": "none"}  # noqa: RUF012

    def tool(self, name: str, description: str, schema: Json) -> Json:
        return {"name": name, "description": description, "input_schema": schema}

    def admits_tools(self, request: Json) -> bool:
        has_format = request.get("output_format") or (request.get("output_config") or {}).get("format")
        return not has_format and (request.get("tool_choice") or {}).get("type") != "any"

    def call_ids(self, message: Json) -> list[str]:
        return [block["id"] for block in blocks_of(message.get("content")) if block["type"] == "tool_use"]

    def results(self, results: list[Result]) -> list[Json]:
        blocks = [
            {"type": "tool_result", "tool_use_id": one.id, "content": one.text, "is_error": one.failed}
            for one in results
        ]
        return [{"role": "user", "content": blocks}]

    def error(self, message: str) -> Json:
        return {"type": "error", "error": {"type": "api_error", "message": message}}

    def error_event(self, error: Json) -> bytes:
        return written(error, "error")

    def joined(self, messages: list[Json]) -> list[Json]:
        """The results of one message's calls, ours and the client's, must be in one message."""
        joined: list[Json] = []
        for message in messages:
            before = blocks_of(joined[-1]["content"]) if joined else []
            if message["role"] == "user" and before and before[-1]["type"] == "tool_result":
                joined[-1] = message | {"content": before + blocks_of(message["content"])}
            else:
                joined.append(message)
        return joined

    def mended(self, request: Json, refusal: bytes) -> Json | None:
        """Thinking is signed with all that came before it, and a restart forgets what we had added there."""
        if b"thinking" not in refusal:
            return None
        messages = []
        for message in request["messages"]:
            blocks = blocks_of(message.get("content"))
            kept = [block for block in blocks if block.get("type") not in ("thinking", "redacted_thinking")]
            if kept or not blocks:
                messages.append(message if kept == blocks else message | {"content": kept})
        return None if messages == request["messages"] else request | {"messages": messages}
