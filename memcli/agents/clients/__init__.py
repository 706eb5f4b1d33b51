"""The coding agents, one module each. A hook imports only the module of the client that called it."""

from importlib import import_module

from memcli.agents.clients.client import Client

__all__ = ["NAMES", "WITH_HOOKS", "Client", "every", "named"]

WITH_HOOKS = ("claude-code", "codex", "copilot-cli", "cursor", "gemini-cli", "opencode")
NAMES = (*WITH_HOOKS, "claude-desktop", "vscode", "windsurf", "cline")


def named(name: str) -> Client:
    client: Client = import_module(f"{__name__}.{name.replace('-', '_')}").CLIENT
    return client


def every() -> list[Client]:
    return [named(name) for name in NAMES]
