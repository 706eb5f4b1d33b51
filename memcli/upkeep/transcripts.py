"""A Claude Code transcript: what was said in it, and the failures that were fixed."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from memcli.failures import symptoms
from memcli.failures.attempts import Attempts, Failure, story
from memcli.failures.outcome import outcome_of
from memcli.failures.requests import request_for
from memcli.record.model import Json
from memcli.record.secrets.scan import masked_after

_JSON_OPENING = re.compile(r"[\s\ufeff]*+(?=[{\[])")
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


class Fix(NamedTuple):
    symptoms: list[str]
    cure: str
    text: str


class Transcript:
    def __init__(self, text: str) -> None:
        turns = [
            turn
            for turn in _json_values(text)
            if isinstance(turn, dict)
            and turn.get("type") in ("user", "assistant")
            and isinstance(turn.get("message"), dict)
        ]
        self.is_one = bool(turns)
        flags = ("isMeta", "isSidechain", "isCompactSummary")
        self._turns = [turn for turn in turns if not any(turn.get(flag) for flag in flags)]

    def said(self, *roles: str) -> str:
        """Tool results are left out, since anyone may have written them."""
        contents = (turn["message"].get("content") for turn in self._turns if turn["type"] in roles)
        texts = (text for content in contents for text in _texts(content))
        return "\n\n".join(texts).encode(errors="replace").decode()

    def fixes(self, mask: Callable[[str], str]) -> Iterator[Fix]:
        """Of a tool's result, only the line that names the error is taken."""
        tried = Attempts()
        for call, result in self._calls():
            command = call["input"].get("command")
            if call.get("name") in _EDITING_TOOLS:
                tried.edited(str(call["input"].get("file_path", "")))
            elif call.get("name") == "Bash" and isinstance(command, str):
                command, output = command.encode(errors="replace").decode(), _output_of(result)
                code = re.match(r"(?:Error: )?Exit code (\d{1,9})", output)
                output = output[code.end() if code else 0 :]
                outcome = outcome_of(
                    command, int(code[1]) if code else int(bool(result.get("is_error"))), output
                )
                for ending in tried.ran(command, output, outcome, mask):
                    if ending.cure and (request := request_for(ending, set())):
                        lines = [cause.line for cause in request.causes]
                        yield Fix(lines, ending.cure, story(ending.failure.command, lines[0], ending.cure))
                if outcome.has_failed and outcome.causes:
                    causes = symptoms.safe_to_keep(outcome.causes, partial(masked_after, command))
                    tried.failed(Failure(mask(command), causes, {}))

    def _calls(self) -> Iterator[tuple[Json, Json]]:
        calls: dict[str, Json] = {}
        for content in (turn["message"].get("content") for turn in self._turns):
            for part in (
                (part for part in content if isinstance(part, dict)) if isinstance(content, list) else ()
            ):
                if part.get("type") == "tool_use" and isinstance(part.get("input"), dict):
                    calls[str(part.get("id"))] = part
                elif part.get("type") == "tool_result" and (call := calls.get(str(part.get("tool_use_id")))):
                    yield call, part


def _output_of(result: Json) -> str:
    content = result.get("content")
    parts = content if isinstance(content, list) else [{"text": content}]
    text = "\n".join(str(part.get("text") or "") for part in parts if isinstance(part, dict))
    return text.encode(errors="replace").decode()


def _json_values(text: str) -> Iterator[Any]:
    """One a line, or as `jq` prints them: indented, or in one list."""
    decoder, done = json.JSONDecoder(), 0
    with suppress(ValueError, RecursionError):
        while opening := _JSON_OPENING.match(text, done):
            value, done = decoder.raw_decode(text, opening.end())
            yield from value if isinstance(value, list) else [value]
    # A broken line costs only itself: the last may be half written.
    for line in re.split(r"[\r\n]", text[done:]):
        if line.startswith("{"):
            with suppress(ValueError, RecursionError):
                yield json.loads(line)


def _texts(content: Any) -> Iterator[str]:
    for part in content if isinstance(content, list) else [{"type": "text", "text": content}]:
        if isinstance(part, dict) and part.get("type") == "text" and isinstance(part.get("text"), str):
            text = part["text"].partition("<system-reminder>")[0]
            if not text.lstrip().startswith("<"):  # the harness speaks in tags
                yield text
