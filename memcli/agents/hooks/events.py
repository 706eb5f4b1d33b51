"""Each client's hook input as one kind of event, and an answer in the form that the client takes."""

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from memcli.agents.client_names import CLAUDE_CODE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE

Json = dict[str, Any]
_SHELLS = ("bash", "shell", "powershell", "run_shell_command")
_FILE_TOOL = re.compile(r"read|view|(edit|write|create|replace|patch)")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_TRANSCRIPT_TAIL = 4 << 20


class Event(NamedTuple):
    client: str
    kind: str  # start, prompt, tool, compact or end
    conversation: str
    folder: str
    transcript: str = ""
    source: str = ""  # of a start: startup, resume, clear or compact
    prompt: str = ""
    tool: str = ""
    command: str = ""
    output: str = ""
    exit_code: int | None = None
    files: tuple[str, ...] = ()  # that a file tool read or changed
    edits: bool = False
    name: str = ""  # the client's own, for this event

    @property
    def takes_an_answer(self) -> bool:
        is_unheard = self.client == CURSOR and (self.kind == "prompt" or self.name == "postToolUseFailure")
        return self.kind in ("start", "prompt", "tool") and not is_unheard


def _text(given: Json, *names: str) -> str:
    found = next((value for name in names if isinstance(value := given.get(name), str) and value), "")
    return found.encode(errors="replace").decode()


def _object(value: Any) -> Json:
    """Some clients send an object as its JSON text."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def is_borrowed(client: str, given: Json) -> bool:
    """Copilot CLI and Cursor run Claude Code's hooks as well as their own."""
    return client == CLAUDE_CODE and ("COPILOT_PROJECT_DIR" in os.environ or "cursor_version" in given)


def read(client: str, kind: str, given: Json) -> Event:
    conversation = _text(given, "conversation_id", "session_id", "sessionId")
    if conversation and (subagent := _text(given, "agent_id")):  # it has a context of its own
        conversation += f" {subagent}"
    roots = given.get("workspace_roots")
    event = Event(
        client,
        kind,
        conversation,
        _text(given, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else ""),
        _text(given, "transcript_path"),
        _text(given, "source"),
        # Gemini CLI puts the start hook's answer in front of the prompt.
        _text(given, "prompt").rpartition("</hook_context>")[2],
        name=_text(given, "hook_event_name"),
    )
    return _with_tool(event, given) if kind == "tool" else event


def _with_tool(event: Event, given: Json) -> Event:
    tool, raw = _text(given, "tool_name", "toolName").lower(), given.get("tool_input", given.get("toolArgs"))
    inputs = _object(raw)
    event = event._replace(tool=tool)
    if tool in _SHELLS:
        output, exit_code = _outcome(event, given)
        command = "" if given.get("is_interrupt") else _text(inputs, "command")
        return event._replace(command=command, output=output, exit_code=exit_code)
    if re.search(r"(?:^|[_:])mem[_-]", tool):
        return event._replace(output=json.dumps(given.get("tool_response", given.get("toolResult"))))
    if use := _FILE_TOOL.search(tool):
        patch = _text(inputs, "command", "patchText", "input") or (raw if isinstance(raw, str) else "")
        file = _text(inputs, "file_path", "filePath", "path", "notebook_path")
        return event._replace(files=(file,) if file else tuple(_PATCHED.findall(patch)), edits=bool(use[1]))
    return event


def _outcome(event: Event, given: Json) -> tuple[str, int | None]:
    """A command's output, and its exit code if that is known."""
    response = _object(given.get("tool_response"))
    if event.client == CODEX:
        return _text(given, "tool_response"), _codex_exit_code(event.transcript, _text(given, "tool_use_id"))
    if event.client == GEMINI:
        text = re.sub(r"</?untrusted_context>", "", _text(response, "llmContent")).strip()
        text = re.sub(r"\n(?:Background PIDs|Process Group PGID): .*", "", text.removeprefix("Output: "))
        return _split(text.replace("(empty)", "", 1), r"\nExit Code: (-?\d{1,9})\Z", 0)
    if event.client == COPILOT:
        text = _text(_object(given.get("toolResult")), "textResultForLlm")
        return _split(text, r"<[^<>\n]*exit code (-?\d{1,9})>\s*\Z", None)
    if event.client == OPENCODE:
        return _text(response, "output"), _number(response.get("exit"))
    if error := _text(given, "error", "error_message"):
        is_refusal = given.get("failure_type") == "permission_denied"
        return ("", 1) if is_refusal else _split(error, r"\AExit code (\d{1,9})", 1)
    result = response or _object(given.get("tool_output"))
    output = f"{_text(result, 'stdout', 'output')}\n{_text(result, 'stderr')}"
    return output, _number(result.get("exitCode", 0))


def _number(value: object) -> int | None:
    return value if type(value) is int else None


def _split(text: str, exit_code: str, otherwise: int | None) -> tuple[str, int | None]:
    found = re.search(exit_code, text)
    return (text[: found.start()] + text[found.end() :], int(found[1])) if found else (text, otherwise)


def _codex_exit_code(transcript: str, call: str) -> int | None:
    """Codex tells its hooks none, but has logged it by then."""
    if not (call and os.path.isfile(transcript)):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError), open(transcript, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        for tail in (1 << 16, _TRANSCRIPT_TAIL):
            file.seek(max(size - tail, 0))
            for line in reversed(file.read().split(b"\n")[size > tail :]):
                if b'"item_completed"' in line and f'"{call}"'.encode() in line:
                    return _number(json.loads(line)["payload"]["item"]["exit_code"])
    return None


def spoken(event: Event, text: str) -> str:
    if event.client == CURSOR:
        return json.dumps(
            {"continue": True} if event.kind == "prompt" else {"additional_context": text} if text else {}
        )
    if not text or event.client == OPENCODE or (event.client == CLAUDE_CODE and event.kind != "tool"):
        return text
    if event.client == COPILOT:
        return json.dumps({"additionalContext": text})
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})
