"""OpenAI's Chat Completions API."""

from collections.abc import Collection

from memcli.record.model import Json
from memcli.web.proxy.dialect import Call, Dialect, Reply, Result, Round, summed
from memcli.web.proxy.events import Event, object_in, written

_BETWEEN_ROUNDS = "\n\n"


def _joined_usage(earlier: Json | None, later: Json | None) -> Json | None:
    """Clients take the prompt's counts for the size of their context, so those are the latest round's."""
    if not (earlier and later):
        return later or earlier
    output = {name: count for name, count in earlier.items() if not name.startswith("prompt_")}
    if output.get("total_tokens"):
        output["total_tokens"] -= earlier.get("prompt_tokens") or 0
    return dict(summed(output, later))


class _Reply(Reply):
    def __init__(self, hidden: Collection[str]) -> None:
        super().__init__(hidden)
        self._text = ""
        self._has_role = False
        self._shown_calls: list[Json] = []
        self._usage: Json | None = None
        self._id: Json = {}  # the first round's, which every chunk keeps
        self._last: list[Json] = []  # the latest round's body, or its chunks from the finish on
        self._begin_round()

    def _begin_round(self) -> None:
        self._message: Json = {"role": "assistant", "content": None}
        self._calls: dict[int, Json] = {}
        self._places: dict[int, int] = {}  # the client's index of each call that it sees
        self._held: list[Json] = []
        self._round_usage: Json | None = None

    def _is_hidden(self, call: Json) -> bool:
        return (call.get("function") or {}).get("name") in self.hidden

    def _round(self, message: Json, choice: Json, usage: Json | None) -> Round:
        self._usage = _joined_usage(self._usage, usage)
        every = message.get("tool_calls") or []
        self._shown_calls = [call for call in every if not self._is_hidden(call)]
        calls = [
            Call(call["id"], call["function"]["name"], object_in(call["function"]["arguments"]))
            for call in every
            if self._is_hidden(call)
        ]
        is_cut = choice.get("finish_reason") not in ("tool_calls", "stop")
        if calls and not (self._shown_calls or is_cut):
            choice["finish_reason"] = "stop"
        return Round(message, calls, is_cut, bool(self._shown_calls))

    def take(self, body: Json) -> Round:
        self._last, choice = [body], body["choices"][0]
        self._text = _BETWEEN_ROUNDS.join(filter(None, (self._text, choice["message"].get("content"))))
        return self._round(choice["message"], choice, body.get("usage"))

    def whole(self) -> Json:
        [body] = self._last
        choice = body["choices"][0]
        message = {name: value for name, value in choice["message"].items() if name != "tool_calls"}
        return body | {"choices": [choice | {"message": message | self.shown()}], "usage": self._usage}

    def feed(self, event: Event) -> bytes:
        data = event.json
        if "choices" not in data:
            return b"" if event.data == b"[DONE]" else event.raw
        self._id = self._id or ({"id": data["id"]} if data.get("id") else {})
        self._round_usage = data.get("usage") or self._round_usage
        data |= self._id
        if self._held:
            self._held.append(data)
            return b""
        if not data["choices"]:
            return written(data)
        choice = data["choices"][0]
        delta = self._visible(choice.get("delta") or {})
        if choice.get("finish_reason"):
            # Some servers put the last words in the chunk that finishes.
            self._held = [
                data | {"choices": [choice | {"delta": {}} | ({"logprobs": None} if delta else {})]}
            ]
            data.pop("usage", None)
        if not delta and (self._held or choice.get("delta")):
            return b""
        return written(data | {"choices": [choice | {"delta": delta, "finish_reason": None}]})

    def _visible(self, delta: Json) -> Json:
        parts = [part for call in delta.pop("tool_calls", None) or [] for part in self._visible_call(call)]
        if self._has_role:  # clients join a repeated role as they join text
            delta.pop("role", None)
        self._has_role |= "role" in delta
        shown: Json = delta | ({"tool_calls": parts} if parts else {})
        if text := delta.get("content"):
            if self._text and not self._message["content"]:
                shown["content"] = _BETWEEN_ROUNDS + text
            self._text += shown["content"]
        for name, value in delta.items():
            if name != "role" and isinstance(value, str):
                self._message[name] = (self._message.get(name) or "") + value
        return shown

    def _visible_call(self, part: Json) -> list[Json]:
        index = part.get("index", len(self._calls) - (not part.get("id")))
        function = part.get("function") or {}
        if index not in self._calls:
            call = {name: value for name, value in part.items() if name != "index"}
            self._calls[index] = call | {"function": function | {"arguments": ""}} if function else call
            if not self._is_hidden(part):
                self._places[index] = len(self._places)
        if function.get("arguments"):
            self._calls[index]["function"]["arguments"] += function["arguments"]
        if custom := part.get("custom"):
            before = self._calls[index]["custom"]
            if before is not custom:
                before["input"] = before.get("input", "") + custom.get("input", "")
        return [part | {"index": self._places[index]}] if index in self._places else []

    def end_round(self) -> Round | None:
        if not self._held:
            return None
        self._last = self._held
        message = self._message | ({"tool_calls": list(self._calls.values())} if self._calls else {})
        ended = self._round(message, self._held[0]["choices"][0], self._round_usage)
        self._begin_round()
        return ended

    def closing(self) -> bytes:
        chunks = [chunk | {"usage": self._usage} if chunk.get("usage") else chunk for chunk in self._last]
        return b"".join(map(written, chunks)) + b"data: [DONE]\n\n"

    def shown(self) -> Json:
        if self._shown_calls:
            return {"role": "assistant", "content": self._text or None, "tool_calls": self._shown_calls}
        return {"role": "assistant"} | ({"content": self._text} if self._text else {})


class OpenAI(Dialect):
    name = "openai"
    paths = ("/chat/completions", "/v1/chat/completions")
    reply = _Reply
    no_tool = "none"

    def tool(self, name: str, description: str, schema: Json) -> Json:
        return {
            "type": "function",
            "function": {"name": name, "description": description, "parameters": schema},
        }

    def admits_tools(self, request: Json) -> bool:
        choice = request.get("tool_choice")
        return (
            (choice.get("type") if isinstance(choice, dict) else choice) not in ("required", "allowed_tools")
            and (request.get("response_format") or {}).get("type", "text") == "text"
            and not any(
                request.get(name) for name in ("functions", "audio", "prediction", "web_search_options")
            )
        )

    def call_ids(self, message: Json) -> list[str]:
        return [call["id"] for call in message.get("tool_calls") or []]

    def results(self, results: list[Result]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": one.id, "content": one.text} for one in results]

    def error(self, message: str) -> Json:
        return {"error": {"message": message, "type": "server_error", "param": None, "code": None}}

    def error_event(self, error: Json) -> bytes:
        return written(error)
