"""Cline, which has a server and no hooks."""

from pathlib import Path

from memcli.agents.clients.client import Client, place


class Cline(Client):
    name = program = "cline"

    @property
    def folder(self) -> Path:
        return Path.home() / ".cline"

    @property
    def user_file(self) -> Path:
        return place("CLINE_MCP_SETTINGS_PATH", ".cline/data/settings/cline_mcp_settings.json")


CLIENT = Cline()
