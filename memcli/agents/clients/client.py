"""What mem needs to know of a client. The defaults are what most clients do."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memcli.agents import events
from memcli.agents.events import Event, Json

if TYPE_CHECKING:
    from memcli.agents.clients.file_view import FileView
    from memcli.agents.transcripts import Transcript

HOOK_SECONDS = 20


class Client:
    name: str  # also the name under which its agent reads and writes
    program = ""

    # Its agent files
    signs_in_repo: tuple[str, ...] = ()  # paths which show that someone on the team uses it
    importing_files: tuple[str, ...] = ()  # its own, in which `@AGENTS.md` loads that file

    # Its MCP server
    user_file_name = "mcp.json"
    project_file = ""
    group = "mcpServers"
    workspace = ""  # its variable for the project's folder
    server_fields: Mapping[str, Any] = {}  # beside the command
    starts_in_project = False  # if so, one server entry serves every repo
    asks_about_project_servers = False

    # Its hooks
    hook_events: Mapping[str, str] = {}  # mem's kind of event, by the client's name for it
    hooks_file_name = ""
    team_hooks_file = ""  # in the repo, to be committed
    own_hooks_file = ""  # in the repo and not committed, to use in place of the user's file
    hooks_header: Mapping[tuple[str, ...], Any] = {}  # the settings without which it takes no hooks file
    hook_timeout = HOOK_SECONDS
    has_flat_hooks = False  # an event lists handlers, not groups of them
    hooks_switch = ""  # the setting that turns all hooks off
    next_step = ""  # what the user must do before new hooks run

    @property
    def folder(self) -> Path:
        """Of the user's settings. It is there once the client has run."""
        raise NotImplementedError

    @property
    def user_file(self) -> Path:
        return self.folder / self.user_file_name

    @property
    def hooks_file(self) -> Path:
        return self.folder / self.hooks_file_name

    def is_installed(self) -> bool:
        import shutil

        return any(map(os.path.exists, (self.folder, self.user_file))) or bool(shutil.which(self.program))

    def user_keys(self, root: Path) -> tuple[str, ...]:
        """Where this repo's server stands in the user's file."""
        from memcli.record.names import digest

        return self.group, re.sub(r"[^A-Za-z0-9]+", "-", f"mem-{root.name[:20]}-{digest(root.as_uri(), 4)}")

    def whole_hooks_file(self, program: list[str], commands: dict[str, str], *, shared: bool) -> str:
        """The hooks file's text, if mem has that file to itself."""
        return ""

    def defaults(self, root: Path | None) -> dict[tuple[str, ...], Any]:
        """Settings to add to the hooks file where the user has none. Without `root`, all that mem may add."""
        return dict(self.hooks_header)

    def advice(self, root: Path, *, has_run: bool) -> Iterable[tuple[str, str]]:
        """For `mem doctor`: a notice, and how to mend it."""
        return ()

    def event(self, kind: str, given: Json) -> Event | None:
        """None if the call is to be ignored."""
        event = events.read(self.name, kind, given)
        if not event.is_shell:
            return event
        output, exit_code = self.outcome(given)
        return event._replace(output=output, exit_code=exit_code)

    def for_each_store(self, event: Event) -> list[Event]:
        """The event as each store sees it, for a client that has several folders open at once."""
        return [event]

    def outcome(self, given: Json) -> tuple[str, int | None]:
        """A shell command's output, and its exit code if that is known."""
        if error := events.text(given, "error", "error_message"):
            is_refusal = given.get("failure_type") == "permission_denied"
            return ("", 1) if is_refusal else events.split_exit_code(error, r"\AExit code (\d{1,9})", 1)
        result = events.as_object(given.get("tool_response")) or events.as_object(given.get("tool_output"))
        output = f"{events.text(result, 'stdout', 'output')}\n{events.text(result, 'stderr')}"
        return output, events.number(result.get("exitCode", 0))

    def compaction_since(self, event: Event, offset: int) -> tuple[bool, int]:
        """Where no hook says so: whether the transcript shows a compaction after `offset`, and the next offset."""
        return False, offset

    def spoken(self, event: Event, text: str) -> str:
        answer = {"hookEventName": event.name, "additionalContext": text}
        return text and json.dumps({"hookSpecificOutput": answer})

    def transcripts(self, folders: list[str]) -> Iterable["Transcript"]:
        """Its past conversations, at least those that ran in these folders or below."""
        return ()

    def past_events(self, transcript: "Transcript", folders: list[str]) -> Iterable[tuple[int, Event]]:
        """A conversation's prompts, commands and edits, each with its time. None if it ran elsewhere."""
        return ()

    def loads(self, files: "FileView") -> Iterable[str]:
        """The texts that it reads by itself. `make clients` checks this against the real client."""
        return ()


def place(variable: str, default: str) -> Path:
    """The path in an environment variable, or else `default` in the home folder."""
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def applications() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return place("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", ".config")
