import os
from pathlib import Path
from typing import Annotated

import typer

from memcli.disk import clone_folder
from memcli.disk.locations import in_worktree


def mcp_command(
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The writer's name. Default: MEM_AGENT, or the client's own."),
    ] = None,
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For a client that starts its servers elsewhere.")
    ] = None,
    if_set_up: Annotated[
        bool, typer.Option("--if-set-up", help="Offer no tools unless this clone is set up for --agent.")
    ] = False,
) -> None:
    """Serve the memory to an agent over MCP, on standard input and output.

    Example: `mem mcp --agent review-bot`
    """
    from mcp.server import MCPServer

    from memcli.agents.mcp_server import over_stdio

    if if_set_up:
        root = clone_folder.store_root(Path.cwd())
        is_set_up = root and agent and clone_folder.mark(root, agent).exists()
        (over_stdio(Path.cwd(), agent) if is_set_up else MCPServer("mem", log_level="WARNING")).run()
        return
    started_in = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".").absolute()
    start = in_worktree(repo.absolute(), started_in) if repo else started_in
    over_stdio(start, agent or os.environ.get("MEM_AGENT", "").strip()).run()
