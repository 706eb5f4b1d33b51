"""The coding agents: connecting them, their hooks, and the MCP server."""
