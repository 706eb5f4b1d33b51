"""VS Code, which has a server and no hooks."""

from pathlib import Path

from memcli.agents.clients.client import Client, applications


class VsCode(Client):
    name = "vscode"
    program = "code"
    project_file = ".vscode/mcp.json"
    group = "servers"
    workspace = "${workspaceFolder}"
    server_fields = {"type": "stdio"}

    @property
    def folder(self) -> Path:
        return applications() / "Code/User"


CLIENT = VsCode()
