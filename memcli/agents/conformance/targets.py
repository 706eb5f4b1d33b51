"""What the cases run against: mem's own server in this process, or any other. Either works in a scratch repo."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from memcli.agents import mcp_server
from memcli.agents.conformance import runner
from memcli.agents.conformance.runner import Outcome
from memcli.disk import git
from memcli.errors import BadInput
from memcli.operations import init
from memcli.operations.connection import Connection
from memcli.record.model import Json, Writer

_PATIENCE_SECONDS = 60


def check(cases: list[Json], command: list[str]) -> list[Outcome]:
    # The server starts in the scratch repo, so a path in its command must not depend on this folder.
    command = [
        os.path.abspath(word) if os.path.isfile(word) or (os.sep in word and os.path.exists(word)) else word
        for word in command
    ]
    with _scratch_repo() as repo:
        return asyncio.run(_over_mcp(cases, command, repo) if command else _in_process(cases, repo))


@contextmanager
def _scratch_repo() -> Iterator[Path]:
    with TemporaryDirectory(prefix="mem-conformance-") as name:
        repo = Path(name, "repo")
        repo.mkdir()
        places = {"MEM_HOME": str(Path(name, "home")), "CLAUDE_PROJECT_DIR": str(repo), "MEM_MODEL": "off"}
        with patch.dict(os.environ, places):
            git.ask(repo, "init", "--quiet")
            init.init(repo)
            yield repo


async def _in_process(cases: list[Json], repo: Path) -> list[Outcome]:
    connection = Connection(repo, Writer("agent", "conformance"), "python")
    try:
        async with Client(mcp_server.build(lambda *_: connection)) as client:
            return await runner.run(cases, partial(_call, client))
    finally:
        with connection.workspace() as workspace:
            workspace.close()


async def _call(client: Client, operation: str, given: Json) -> Json | str:
    try:
        reply = await client.call_tool(operation, given)
        text = "".join(getattr(part, "text", "") for part in reply.content)
        return text if reply.is_error else reply.structured_content or json.loads(text)
    except Exception as error:  # whatever a server does wrong fails that case alone
        return f"{type(error).__name__} ({error})"


async def _over_mcp(cases: list[Json], command: list[str], repo: Path) -> list[Outcome]:
    server = StdioServerParameters(command=command[0], args=command[1:], cwd=repo, env=dict(os.environ))
    try:
        with open(repo.parent / "server.log", "w") as log:
            async with Client(
                stdio_client(server, errlog=log), read_timeout_seconds=_PATIENCE_SECONDS
            ) as client:
                return await runner.run(cases, partial(_call, client))
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        said = (repo.parent / "server.log").read_text(errors="replace").strip().rpartition("\n")[2]
        raise BadInput(f"cannot talk MCP to {command[0]}: {said or error}") from None
