"""Playing a case's steps, and judging the replies."""

import asyncio
import json
import re
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from memcli.agents.conformance.data import validator
from memcli.record.model import Json
from memcli.record.times import instant

# Makes one call. Gives the result, or the error's text.
Call = Callable[[str, Json], Awaitable[Json | str]]
_REFERENCE = re.compile(r"\$(\w+)((?:\.\w+)+)")
_MARGINS = (1.5, 6.0, 24.0)  # seconds from the start of a case to `$soon`


class Outcome(NamedTuple):
    name: str
    rule: str
    failure: str | None
    seconds: float


class _Failed(Exception):
    pass


async def run(cases: list[Json], call: Call) -> list[Outcome]:
    """Cases that wait do so side by side. The others go one at a time, so that none disturbs another."""
    waiting = [case for case in cases if any("wait_until" in step for step in case["steps"])]
    outcomes = {
        outcome.name: outcome for outcome in await asyncio.gather(*(_judge(case, call) for case in waiting))
    }
    return [outcomes.get(case["name"]) or await _judge(case, call) for case in cases]


async def _judge(case: Json, call: Call) -> Outcome:
    started, failure = time.monotonic(), None
    for margin in _MARGINS:
        play = _Play(call, time.time() + margin)
        try:
            for number, step in enumerate(case["steps"], 1):
                await play.take(step, number)
            failure = None
        except _Failed as error:
            failure = str(error)
        # A slow machine is no fault of the server: try again with more time.
        is_late = "$soon" in json.dumps(case) and not play.has_waited and time.time() > play.soon
        if not is_late:
            break
    return Outcome(case["name"], case["rule"], failure, time.monotonic() - started)


class _Play:
    def __init__(self, call: Call, soon: float) -> None:
        self.soon, self.has_waited = soon, False
        self._call, self._key = call, f"case-{uuid.uuid4().hex[:10]}"
        self._saved: Json = {}

    async def take(self, step: Json, number: int) -> None:
        if "wait_until" in step:
            if time.time() > self.soon:
                raise _Failed("the steps before the wait took too long")
            self.has_waited = True
            await asyncio.sleep(self.soon - time.time() + 0.1)
        elif "together" in step:
            await asyncio.gather(*(self.take(one, number) for one in step["together"]))
        else:
            step = self._filled(step)
            reply = await self._call(step["op"], step["args"])
            if fault := _fault(step, reply):
                raise _Failed(f"step {number}, {step['op']}: {fault}")
            self._saved[step.get("save", "")] = reply

    def _filled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item) for item in value]
        if not isinstance(value, str):
            return value
        if found := _REFERENCE.fullmatch(value):
            value = self._saved[found[1]]
            for name in found[2].split(".")[1:]:
                value = value[name]
            return value
        return value.replace("$key", self._key).replace("$soon", instant(self.soon))


def _fault(step: Json, reply: Json | str) -> str | None:
    if "error" in step:
        is_right = isinstance(reply, str) and f"{step['error']}:" in reply
        return None if is_right else f"expected the error {step['error']}, got {_short(reply)}"
    if isinstance(reply, str):
        return f"unexpected error: {reply[:300]}"
    for error in validator(f"operations#/$defs/{step['op']}_result").iter_errors(reply):
        return f"the result breaks the schema at {error.json_path}: {error.message[:200]}"
    ids = [result["record"]["id"] for result in reply["results"]] if step["op"] in ("list", "search") else []
    wrong = [f"lacks {id_}" for id_ in step.get("has", []) if id_ not in ids]
    wrong += [f"has {id_}" for id_ in step.get("lacks", []) if id_ in ids]
    return f"the result {wrong[0]}" if wrong else _difference(step.get("expect", {}), reply, "result")


def _difference(expected: Any, found: Any, place: str) -> str | None:
    """An object may hold more than is expected. Anything else must be equal, and of the same type."""
    if isinstance(expected, dict) and isinstance(found, dict):
        missing = (f"{place}.{name} is missing" for name in expected if name not in found)
        inner = (
            _difference(item, found[name], f"{place}.{name}")
            for name, item in expected.items()
            if name in found
        )
        return next(missing, None) or next(filter(None, inner), None)
    if place.endswith(".supersedes") and isinstance(found, list):
        expected = [expected]
    return (
        None
        if json.dumps(expected) == json.dumps(found)
        else f"{place} is {_short(found)}, not {_short(expected)}"
    )


def _short(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:200]
