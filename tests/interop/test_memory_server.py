"""Against the MCP reference memory server, from npm."""

import asyncio
import json
import subprocess

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

pytestmark = pytest.mark.interop


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    install = ["npm", "install", "--prefix", folder, "--cache", folder / "cache", "--no-audit", "--no-fund"]
    subprocess.run([*install, "@modelcontextprotocol/server-memory"], check=True, capture_output=True)

    async def session(graph, calls):
        script = folder / "node_modules/@modelcontextprotocol/server-memory/dist/index.js"
        command = StdioServerParameters(
            command="node", args=[str(script)], env={"MEMORY_FILE_PATH": str(graph)}
        )
        async with stdio_client(command) as streams, ClientSession(*streams) as client:
            await client.initialize()
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        assert not any(result.is_error for result in results), results
        return json.loads(results[-1].content[0].text)

    return lambda graph, *calls: asyncio.run(session(graph, [*calls, ("read_graph", {})]))


def test_the_server_reads_our_graph_and_we_read_what_it_writes(repo, server):
    repo.put_example().mem("import")
    repo.write("Start Postgres first", "--key", "db")
    own = repo.text("memory.jsonl").splitlines()
    repo.mem("export", "--to", "mcp-jsonl", "--out", ".")
    copies = set(repo.text("memory.jsonl").splitlines()) - set(own)
    orders = repo.read("memory/orders-api")
    graph = server(
        repo / "memory.jsonl",
        (
            "create_entities",
            {"entities": [{"name": "Redis", "entityType": "cache", "observations": ["Évicts"]}]},
        ),
        ("add_observations", {"observations": [{"entityName": "Orders API", "contents": ["Uses zebra"]}]}),
        ("create_relations", {"relations": [{"from": "Redis", "to": "Postgres", "relationType": "fronts"}]}),
    )
    assert {"name": "db", "entityType": "lesson", "observations": ["Start Postgres first"]} in graph[
        "entities"
    ]
    repo.mem("import", "memory.jsonl")
    assert repo.found("zebra") == [orders["key"]] and repo.read("memory/orders-api")["id"] == orders["id"]
    assert repo.read("Redis")["attributes"]["mem.links"][0]["to"] == "Postgres"
    # What the export copied there keeps its own origin, so the graph's lines come back without it.
    lines = repo.text("memory.jsonl").splitlines()
    back = repo.mem("export", "--to", "mcp-jsonl", "--origin", "mcp-jsonl").out
    assert back == "\n".join(line for line in lines if line not in copies)
    assert sorted(repo.mem("export", "--to", "mcp-jsonl").out.splitlines()) == sorted(lines)
