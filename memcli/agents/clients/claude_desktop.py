"""Claude Desktop, which has a server and no hooks."""

from pathlib import Path

from memcli.agents.clients.client import Client, applications


class ClaudeDesktop(Client):
    name = "claude-desktop"
    user_file_name = "claude_desktop_config.json"

    @property
    def folder(self) -> Path:
        return applications() / "Claude"


CLIENT = ClaudeDesktop()
