"""A loopback upstream that speaks both APIs from a script. A reply is a list of texts and (name, input) calls."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

_ids = itertools.count()


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def anthropic_reply(parts, prompt=10, cached=0):
    blocks = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else part
        if isinstance(part, dict)
        else {"type": "tool_use", "id": f"call_{next(_ids)}", "name": part[0], "input": part[1]}
        for part in parts
    ]
    stop = {"stop_reason": "tool_use" if any("input" in block for block in blocks) else "end_turn"}
    usage = {"input_tokens": prompt - cached, "cache_read_input_tokens": cached, "output_tokens": 5}
    body = {"id": "msg", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    events = [{"type": "message_start", "message": body | {"content": []}}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        if "input" in block:
            start = block | {"input": {}}
            deltas = [
                {"type": "input_json_delta", "partial_json": h} for h in halves(json.dumps(block["input"]))
            ]
        else:
            names = [name for name in block if name != "type"]
            start = block | dict.fromkeys(names, "")
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in names]
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    ]
    lines = [f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events]
    return body | stop | {"content": blocks}, lines


def openai_reply(parts, prompt=10, cached=0):
    text = "".join(part for part in parts if isinstance(part, str))
    calls = [
        {
            "id": f"call_{next(_ids)}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(given)},
        }
        for name, given in (part for part in parts if isinstance(part, tuple))
    ]
    finish = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"usage": {"prompt_tokens": prompt, "completion_tokens": 5, "total_tokens": prompt + 5}}
    usage["usage"]["prompt_tokens_details"] = {"cached_tokens": cached}
    head = {"id": f"chat_{next(_ids)}", "created": 1, "model": "m", "object": "chat.completion.chunk"}
    deltas = [{"role": "assistant"}, *[{"content": text}] * bool(text)]
    for index, call in enumerate(calls):
        deltas.append(
            {"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]}
        )
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": half}}]}
            for half in halves(call["function"]["arguments"])
        ]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks += [{"choices": [finish | {"delta": {}}]}, {"choices": []} | usage]
    lines = [f"data: {json.dumps(head | chunk, ensure_ascii=False)}\r\n\r\n" for chunk in chunks]
    message = {"role": "assistant", "content": text or None} | ({"tool_calls": calls} if calls else {})
    body = head | usage | {"object": "chat.completion", "choices": [finish | {"message": message}]}
    return body, [*lines, "data: [DONE]\r\n\r\n"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = json.loads(raw) if raw.startswith(b"{") else {}
        self.server.seen.append(SimpleNamespace(path=self.path, headers=self.headers, raw=raw, body=body))
        step = self.server.script.pop(0)
        if isinstance(step, tuple):
            status, headers, data = step
            return self.send(status, headers, [json.dumps(data)])
        whole, lines = (anthropic_reply if "/messages" in self.path else openai_reply)(
            step, *next(self.server.prompts, ())
        )
        if body.get("stream"):
            return self.send(200, {"content-type": "text/event-stream"}, self.server.pace(lines))
        return self.send(200, {}, [json.dumps(whole)])

    do_GET = do_POST

    def send(self, status, headers, pieces):
        self.send_response(status)
        for name, value in ({"content-type": "application/json", "request-id": "req_1"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece.encode())

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, *script, pace=iter, prompts=()):
        """A step is a reply, or (status, headers, body). `pace` gives out a stream's events.

        `prompts` holds, for each reply, its prompt's tokens and how many of them were cached.
        """
        self.prompts = iter(prompts)
        self.script, self.seen, self.pace = list(script), [], pace
