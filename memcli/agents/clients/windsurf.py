"""Windsurf, which has a server and no hooks."""

from pathlib import Path

from memcli.agents.clients.client import Client


class Windsurf(Client):
    name = program = "windsurf"
    user_file_name = "mcp_config.json"

    @property
    def folder(self) -> Path:
        return Path.home() / ".codeium/windsurf"


CLIENT = Windsurf()
