"""A scripted model on loopback, in the four protocols that the clients speak."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from web.standin import anthropic_reply, openai_reply

_ids = itertools.count()
SUMMARY = "<state_snapshot>The work so far went well.</state_snapshot>"


def _anthropic(step, tokens):
    whole, lines = anthropic_reply([step])
    return whole, [line.replace('"input_tokens": 10', f'"input_tokens": {tokens}') for line in lines]


def _chat(step, tokens):
    whole, lines = openai_reply([step])
    return whole, [line.replace('"prompt_tokens": 10', f'"prompt_tokens": {tokens}') for line in lines]


def _responses(step, tokens):
    number = next(_ids)
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    else:
        item = {"type": "custom_tool_call", "name": step[0], "call_id": f"call_{number}", "input": step[1]}
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    events = [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]
    return {}, [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]


def _gemini(step, tokens):
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    whole = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens + 5},
        "totalTokens": 10,
    }
    return whole, [f"data: {json.dumps(whole)}\n\n"]


_PROTOCOLS = {
    "/messages": _anthropic,
    "/chat/completions": _chat,
    "/responses": _responses,
    "/models/": _gemini,
}


def _strings(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
    elif isinstance(value, str):
        yield value


class Request:
    def __init__(self, body):
        self.body, self.text = body, "\n".join(_strings(body))


class Full:
    """A step that also reports a full context, so that the client compacts before it goes on."""

    def __init__(self, step, tokens):
        self.step, self.tokens = step, tokens


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or b"{}")
        reply = next((reply for part, reply in _PROTOCOLS.items() if part in self.path), None)
        if reply is None:
            return self.send_error(404)
        whole, lines = reply(*self.server.next_step(Request(body), self.path))
        is_stream = body.get("stream") or "streamGenerateContent" in self.path
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write(("".join(lines) if is_stream else json.dumps(whole)).encode())
        return None

    def log_message(self, *arguments):
        pass


class Model(ThreadingHTTPServer):
    """A step is a text, a (tool, input) call, or a function from the request to either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def play(self, *script, is_turn=lambda request: True):
        self._script, self._is_turn = list(script), is_turn
        self.turns, self.asides = [], []

    def next_step(self, request, path):
        """Titles, token counts and summaries are asides, and use up no step."""
        if "count" in path or not self._is_turn(request):
            self.asides.append(request)
            return SUMMARY, 10
        self.turns.append(request)
        step = self._script.pop(0) if self._script else "Done."
        step = step(request) if callable(step) else step
        return (step.step, step.tokens) if isinstance(step, Full) else (step, 10)
