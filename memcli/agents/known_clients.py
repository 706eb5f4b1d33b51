"""The clients that mem knows: how each is found, and where it keeps its MCP servers and hooks."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from memcli.agents.client_names import CLAUDE_CODE, CODEX, COPILOT, CURSOR, GEMINI, OPENCODE
from memcli.errors import BadInput
from memcli.record.names import digest

SHARED_HOOKS, OWN_HOOKS = ".claude/settings.json", ".claude/settings.local.json"


class Client(NamedTuple):
    name: str
    program: str | None
    folder: Path  # is there once the client has run
    user_file: Path
    project_file: str | None = None
    group: str = "mcpServers"
    workspace: str | None = None  # its variable for the project's folder
    needs_type: bool = False
    hooks_file: Path | None = None  # in the user's folder
    starts_in_project: bool = False  # its servers, so that one entry serves every repo

    def is_installed(self) -> bool:
        return any(map(os.path.exists, (self.folder, self.user_file))) or bool(
            self.program and shutil.which(self.program)
        )

    @property
    def has_own_hooks_file(self) -> bool:
        return self.name in (COPILOT, OPENCODE)

    def user_keys(self, root: Path) -> tuple[str, ...]:
        """One user file serves every repo, so the entry is under the repo's path or named after it."""
        if self.name == CLAUDE_CODE:
            return "projects", root.as_posix(), self.group, "mem"
        name = re.sub(r"[^A-Za-z0-9]+", "-", f"mem-{root.name[:20]}-{digest(root.as_uri(), 4)}")
        return (self.group, name)


def _place(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def folder_of(client: str) -> Path:
    home = Path.home()
    return {
        CLAUDE_CODE: _place("CLAUDE_CONFIG_DIR", home / ".claude"),
        CODEX: _place("CODEX_HOME", home / ".codex"),
        COPILOT: _place("COPILOT_HOME", home / ".copilot"),
        CURSOR: home / ".cursor",
        GEMINI: _place("GEMINI_CLI_HOME", home) / ".gemini",
        OPENCODE: _place("XDG_CONFIG_HOME", home / ".config") / "opencode",
    }[client]


def _applications() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return _place("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", Path.home() / ".config")


def clients() -> list[Client]:
    home, workspace = Path.home(), "${workspaceFolder}"
    desktop, code = _applications() / "Claude", _applications() / "Code/User"
    codex, copilot, cursor, gemini, opencode = map(folder_of, (CODEX, COPILOT, CURSOR, GEMINI, OPENCODE))
    windsurf, plugin = home / ".codeium/windsurf", opencode / "plugins/mem.js"
    claude = _place("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    cline = _place("CLINE_MCP_SETTINGS_PATH", home / ".cline/data/settings/cline_mcp_settings.json")
    return [
        Client(CLAUDE_CODE, "claude", folder_of(CLAUDE_CODE), claude, ".mcp.json"),
        Client("claude-desktop", None, desktop, desktop / "claude_desktop_config.json"),
        Client(
            CURSOR,
            "cursor",
            cursor,
            cursor / "mcp.json",
            ".cursor/mcp.json",
            "mcpServers",
            workspace,
            True,
            cursor / "hooks.json",
        ),
        Client("vscode", "code", code, code / "mcp.json", ".vscode/mcp.json", "servers", workspace, True),
        Client(
            CODEX,
            "codex",
            codex,
            codex / "config.toml",
            ".codex/config.toml",
            "mcp_servers",
            hooks_file=codex / "hooks.json",
            starts_in_project=True,
        ),
        Client(
            GEMINI,
            "gemini",
            gemini,
            gemini / "settings.json",
            hooks_file=gemini / "settings.json",
            starts_in_project=True,
        ),
        Client(OPENCODE, "opencode", opencode, plugin, hooks_file=plugin, starts_in_project=True),
        Client(
            COPILOT,
            "copilot",
            copilot,
            copilot / "mcp-config.json",
            hooks_file=copilot / "hooks/mem.json",
            starts_in_project=True,
        ),
        Client("windsurf", "windsurf", windsurf, windsurf / "mcp_config.json"),
        Client("cline", "cline", home / ".cline", cline),
    ]


def named(names: list[str]) -> list[Client]:
    known = {client.name: client for client in clients()}
    for name in names:
        if name not in known:
            raise BadInput(f"{name!r} is not a client", f"Choose from {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(names)]
