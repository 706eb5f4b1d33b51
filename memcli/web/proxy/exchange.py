"""One request of a client: memories in, the hidden rounds, and one reply out."""

from collections.abc import AsyncIterator
from contextlib import aclosing

import httpx2
from starlette.responses import Response

from memcli.record.model import Json
from memcli.web.proxy.dialect import Dialect, Result, Round, text_of
from memcli.web.proxy.events import encoded, events_in, object_in
from memcli.web.proxy.history import Conversation
from memcli.web.proxy.memory import TOOLS, Memory, Notes
from memcli.web.proxy.upstream import NoAnswer, Upstream, answer, cause_of, passed_on

MOST_HIDDEN_ROUNDS = 4
MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
_REFUSED = (400, 413, 422)
_NO_MORE = "\nThat was the last memory call for this turn. Go on without the memory tools."
_NOT_THE_API = "the upstream's answer is not in the shape of its API"


class Exchange:
    def __init__(
        self, dialect: Dialect, upstream: Upstream, memory: Memory, conversation: Conversation, asked: Json
    ) -> None:
        self._dialect, self._upstream, self._memory = dialect, upstream, memory
        self._conversation, self._asked = conversation, asked
        self._request = dict(asked)
        self._reply = dialect.reply(())
        self._has_many_choices = (asked.get("n") or 1) != 1
        self._rounds = 0
        self._notes = Notes()

    async def prepare(self, *, may_write: bool) -> None:
        conversation, asked = self._conversation, self._asked
        if prompt := conversation.new_prompt():
            said = [m["content"] for m in asked["messages"] if m["role"] in ("system", "developer", "user")]
            context = [*map(text_of, [asked.get("system"), *said]), *conversation.notes.values()]
            self._notes = await self._memory.recall(prompt[1], "\n".join(context))
            conversation.add_note(prompt[0], self._notes.text)
        self._request["messages"] = conversation.for_upstream()
        own = asked.get("tools") or []
        is_name_taken = any(tool.get("function", tool).get("name") in TOOLS for tool in own)
        if may_write and self._dialect.admits_tools(asked) and not (is_name_taken or self._has_many_choices):
            ours = [self._dialect.tool(name, tool.description, tool.schema) for name, tool in TOOLS.items()]
            self._request["tools"] = [*own, *ours]
            self._reply = self._dialect.reply(TOOLS)

    async def respond(self, original: bytes) -> Response:
        response = await self._send(original)
        if response.status_code in _REFUSED and self._reply.hidden:
            # Some models take no tools, or none while they reason. They can still read the notes.
            await response.aclose()
            self._request = self._asked | {"messages": self._request["messages"]}
            self._reply = self._dialect.reply(())
            response = await self._send(original)
        if response.status_code in _REFUSED and self._request != self._asked:
            # The notes may have filled the context.
            await response.aclose()
            return passed_on(await self._upstream.send(original))
        if response.status_code == 200:
            await self._memory.count(self._notes)
        if response.status_code != 200 or self._has_many_choices:
            return passed_on(response)
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            return answer(response, self._stream(response))
        return await self._whole(response)

    async def _send(self, original: bytes) -> httpx2.Response:
        is_changed = self._request != self._asked
        response = await self._upstream.send(encoded(self._request) if is_changed else original)
        if response.status_code == 400 and (
            mended := self._dialect.mended(self._request, await response.aread())
        ):
            self._request = mended
            return await self._upstream.send(encoded(mended))
        return response

    async def _whole(self, response: httpx2.Response) -> Response:
        while response.status_code == 200:
            body = await response.aread()
            try:
                ended = self._reply.take(object_in(body) or {})
            except MISSHAPEN:
                break
            if not await self._goes_on(ended):
                return answer(response, encoded(self._reply.whole()) if ended.calls or self._rounds else body)
            response = await self._upstream.send(encoded(self._request))
        return passed_on(response)

    async def _stream(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        """The status has been sent, so a failure from here on is an error event."""
        try:
            while response.status_code == 200:
                async with aclosing(response):
                    async for event in events_in(response.aiter_bytes()):
                        if event.json.get("error"):
                            yield event.raw
                            return
                        if shown := self._reply.feed(event):
                            yield shown
                if (ended := self._reply.end_round()) is None:
                    raise NoAnswer("the upstream's stream stopped before its end")
                if not await self._goes_on(ended):
                    yield self._reply.closing()
                    return
                response = await self._upstream.send(encoded(self._request))
            error = object_in(await response.aread()) or {}
            if not error.get("error"):
                raise NoAnswer(f"the upstream answered with HTTP {response.status_code}")
        except (NoAnswer, httpx2.HTTPError) as failure:
            error = self._dialect.error(f"mem: {cause_of(failure)}")
        except MISSHAPEN:
            error = self._dialect.error(f"mem: {_NOT_THE_API}")
        yield self._dialect.error_event(error)

    async def _goes_on(self, ended: Round) -> bool:
        """Runs the round's hidden calls. If the client has calls to answer too, our results wait for its own."""
        is_spent = self._rounds == MOST_HIDDEN_ROUNDS
        results = [
            Result(call.id, "declined: this call was not run", True)
            if ended.is_cut
            else await self._memory.run(call)
            for call in ended.calls
        ]
        goes_on = bool(results) and not (ended.calls_client or ended.is_cut or is_spent)
        self._rounds += goes_on
        if goes_on and self._rounds == MOST_HIDDEN_ROUNDS:
            results[-1] = results[-1]._replace(text=results[-1].text + _NO_MORE)
            if not self._asked.get("tools"):
                self._request["tool_choice"] = self._dialect.no_tool
        added = [ended.message, *self._dialect.results(results)] if results else [ended.message]
        if results or (self._rounds and (ended.message.get("content") or ended.calls_client)):
            self._conversation.turn.messages += added
        if goes_on:
            self._request["messages"] = [*self._request["messages"], *added]
        else:
            self._conversation.turn.ids = self._memory.ids
            self._conversation.keep(self._reply.shown())
        return goes_on
