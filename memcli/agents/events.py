"""A hook's input as one kind of event. This reads what clients have in common, and `clients/` the rest."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

Json = dict[str, Any]
_SHELLS = ("bash", "shell", "powershell", "run_shell_command")
_FILE_TOOL = re.compile(r"read|view|(edit|write|create|replace|patch)")
# Cursor leaves out the server's name.
_OWN_TOOL = re.compile(r"(?:^|[_:])mem[_:-]|^mcp:(?:write|read|list|search|archive|brief)$")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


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
    takes_an_answer: bool = False
    follows_a_start: bool = True  # False for a client with no hook at the start
    loads_at_the_start: bool = True  # False for a subagent that starts without the agent files
    roots: tuple[str, ...] = ()  # of an editor's workspace

    @property
    def is_shell(self) -> bool:
        return self.tool in _SHELLS


def text(given: Json, *names: str) -> str:
    found = next((value for name in names if isinstance(value := given.get(name), str) and value), "")
    return found.encode(errors="replace").decode()


def as_object(value: Any) -> Json:
    """Some clients send an object as its JSON text."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def read(client: str, kind: str, given: Json) -> Event:
    conversation = text(given, "conversation_id", "session_id", "sessionId")
    if conversation and (subagent := text(given, "agent_id")):  # it has a context of its own
        conversation += f" {subagent}"
    event = Event(
        client,
        kind,
        conversation,
        text(given, "cwd"),
        text(given, "transcript_path"),
        text(given, "source"),
        text(given, "prompt"),
        name=text(given, "hook_event_name"),
        takes_an_answer=kind in ("start", "prompt", "tool"),
    )
    return _with_tool(event, given) if kind == "tool" else event


def _with_tool(event: Event, given: Json) -> Event:
    tool, raw = text(given, "tool_name", "toolName").lower(), given.get("tool_input", given.get("toolArgs"))
    inputs = as_object(raw)
    event = event._replace(tool=tool)
    if event.is_shell:
        return event._replace(command="" if given.get("is_interrupt") else text(inputs, "command"))
    if _OWN_TOOL.search(tool):
        results = [given.get(name) for name in ("tool_response", "toolResult", "tool_output")]
        return event._replace(output=json.dumps(results))
    # A tool that failed has changed no file, and made the client load no rule about it.
    if (use := _FILE_TOOL.search(tool)) and not text(given, "error", "error_message"):
        patch = text(inputs, "command", "patchText", "input") or (raw if isinstance(raw, str) else "")
        file = text(inputs, "file_path", "filePath", "path", "notebook_path")
        return event._replace(files=(file,) if file else tuple(_PATCHED.findall(patch)), edits=bool(use[1]))
    return event


def number(value: object) -> int | None:
    return value if type(value) is int else None


def split_exit_code(output: str, pattern: str, otherwise: int | None) -> tuple[str, int | None]:
    found = re.search(pattern, output)
    return (output[: found.start()] + output[found.end() :], int(found[1])) if found else (output, otherwise)
