"""The SDK's real client, with `mem mcp` as its subprocess."""

import asyncio
import json
import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.types import Implementation
from support import MEM, record_json, tree


@asynccontextmanager
async def agent(repo, name, *flags):
    command = StdioServerParameters(command=MEM, args=["mcp", *flags], cwd=repo.path, env=dict(os.environ))
    async with Client(command, client_info=Implementation(name=name, version="1")) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        call.client = client
        yield call


def test_the_five_operations_and_the_briefing(repo):
    async def session():
        async with agent(repo, "bot") as call:
            tools = (await call.client.list_tools()).tools
            assert sorted(tool.name for tool in tools) == [
                "archive",
                "brief",
                "list",
                "read",
                "search",
                "write",
            ]
            assert all(tool.output_schema for tool in tools)
            listed = [
                tool.model_dump(exclude={"output_schema"}, exclude_none=True, by_alias=True) for tool in tools
            ]
            assert len(json.dumps(listed)) < 6000

            first = (await call("write", body='{"zebra": 1}', key="k", attributes={"mine": [1]}))["record"]
            assert (first["written_by"], first["body"]) == ({"type": "agent", "name": "bot"}, '{"zebra": 1}')
            assert (await call("read", key="k"))["record"] == first == repo.read("k")
            assert (await call("write", body="zebra two", id=first["id"], expected_version=1))[
                "outcome"
            ] == "updated"
            assert "declined: k is at version 2" in await call(
                "write", body="late", id=first["id"], expected_version=1
            )
            repo.write("An okapi from the shell", "--key", "shell")
            assert (await call("search", query="okapi"))["results"][0]["record"]["key"] == "shell"
            assert "An okapi" in (await call("brief"))["text"]
            assert (await call("archive", id=first["id"]))["state"] == "archived"
            assert "not_found" in await call("read", key="k")
            assert "invalid: write takes body" in await call("write", body="Scoped", paths=["src/**"])
            assert "invalid: level" in await call("write", body="Scoped", level="team")
            repo.write("My editor is vim", "--key", "editor", "--private")
            assert "declined: other agents" in await call("write", body="emacs", key="editor", private=True)
            await call("write", body="Scoped", path=["src/**"], tag="db")
            assert (await call("list", path="src/a.py", tag="db", since="1d"))["total"] == 1

    asyncio.run(session())
    assert repo.json("audit", "log")[0]["source"] == "mcp"


def test_calls_in_flight_all_land_and_pages_keep_their_budget(repo):
    async def session():
        async with agent(repo, "client", "--agent", "named") as call:
            await asyncio.gather(
                *(call("write", body=f"zebra {n} " * 50, key=f"k{n}", kind="event") for n in range(25))
            )
            keys, cursor = [], None
            while (page := await call("list", budget=1000, cursor=cursor))["results"]:
                assert len(json.dumps(page["results"])) <= 3000
                keys += [result["record"]["key"] for result in page["results"]]
                await call("write", body="between two pages", kind="event")
                if not (cursor := page["next_cursor"]):
                    break
            assert sorted(keys) == sorted(f"k{n}" for n in range(25))
            second = await call("search", query="zebra", limit=20, offset=20)
            assert (len(second["results"]), second["next_offset"]) == (5, None)
            assert (await call("search", query="zebra", budget=200))["results"][0]["truncated"]

    asyncio.run(session())
    assert {record["written_by"]["name"] for record in repo.records()} == {"named"}
    repo.mem("audit", "verify", "--strict")


def test_what_an_agent_may_not_do(repo):
    for kind in ("fact", "status", "rule", "decision"):
        repo.write(f"A person's {kind}", "--key", kind, "--kind", kind)
    repo.write("Pinned down", "--key", "pinned", "--kind", "fact", "--attr", "mem.pinned=true")
    token = "ghp_" + "a1B2c3D4e5F6" * 3

    async def session():
        async with agent(repo, "bot") as call:
            before = tree(repo / ".mem", skip=["local"])
            for tool, arguments in [
                ("write", {"body": "mine", "id": "fact"}),
                ("write", {"body": "mine", "key": "rule"}),
                ("write", {"body": "mine", "key": "rule", "level": "branch"}),
                ("write", {"body": "mine", "key": "pinned"}),
                ("write", {"body": "mine", "key": "new", "supersedes": ["rule"]}),
                ("write", {"body": "mine", "key": "new", "supersedes": ["decision"]}),
                ("write", {"body": "mine", "attributes": {"mem.origin": "agents-md"}}),
                ("write", {"body": "mine", "attributes": {"mem.pinned": True}}),
                ("archive", {"key": "fact"}),
            ]:
                assert "declined" in await call(tool, **arguments), arguments
            assert tree(repo / ".mem", skip=["local"]) == before
            for kind in ("fact", "status"):
                assert (await call("write", body=f"A newer {kind}", key=kind))["outcome"] == "superseded"
            assert (await call("write", body="Another decision", key="decision"))["outcome"] == "created"
            assert token not in json.dumps(await call("write", body=f"Use {token}", allow_secrets=True))

    asyncio.run(session())


def test_another_agents_private_memories_show_nowhere(repo):
    secret = "The zebra password hint is stripes"
    for key, flags in {"hers": [], "her-global": ["--level", "global"]}.items():
        repo.write(
            secret, "--key", key, "--private", "--attr", "mem.pinned=true", *flags, env={"MEM_AGENT": "other"}
        )
    repo.write("The person's own okapi", "--key", "persons", "--private")
    repo.load(record_json(key="hub", body="A lemur", attributes={"mem.links": ["hers"]}))

    async def session():
        async with agent(repo, "bot") as call:
            replies = [await call("search", query=query) for query in ("zebra", "lemur")]
            replies += [await call("list"), await call("brief"), await call("read", key="her")]
            assert "hers" not in str(replies).replace("['hers']", "") and "stripes" not in str(replies)
            assert "not_found" in await call("read", key="her-global") and "okapi" in str(replies)
            mine = await call("write", body=secret, key="hers", private=True)
            assert (mine["outcome"], mine["conflicts"]) == ("created", [])

    asyncio.run(session())
    exported = repo.mem("export", "--to", "json", "--private", "--all", env={"MEM_AGENT": "third"})
    assert "stripes" not in exported.out and len(repo.records("--all")) == 5
    repo.mem("check")


def test_the_calls_in_a_notice_can_be_made_as_they_stand(repo):
    repo.write("Invoices are rounded to whole cents", "--key", "cents")
    repo.mem("pin", "cents")

    async def session():
        async with agent(repo, "bot") as call:
            await call("write", body="Start Postgres before the integration tests", key="first")
            for key, choice in (("again", "confirm"), ("better", "supersede")):
                written = await call("write", body="The integration tests need Postgres started", key=key)
                [notice] = written["related"]
                assert notice["text"] == "Start Postgres before the integration tests"
                await call(notice[choice]["tool"], **notice[choice]["arguments"])
            [notice] = (await call("write", body="Round each invoice to cents", key="round"))["related"]
            assert (notice["key"], notice["supersede"]) == ("cents", None)
            assert "declined" in await call("write", id="round", supersedes="cents")

    asyncio.run(session())
    assert (repo.keys(), repo.keys("--archived")) == (["better", "cents", "round"], ["again"])


def test_a_call_whose_arguments_ran_into_its_text_is_refused(repo):
    broken = [
        'My sandbox is 3.</body>\n<parameter name="private">true',
        'My sandbox is 3.</parameter>\n<parameter name="private">true</parameter>',
        "Use my port.</body>\n<private>true</private>\n</invoke>",
        'Use my port. <parameter name="private">true',
    ]
    meant = [
        "Load scripts just before </body>",
        'Set <parameter name="key">a</parameter>\n<parameter name="path">b</parameter>',
        'A body that ends in `</body><parameter name="private">true` is refused.',
    ]

    async def session():
        async with agent(repo, "bot") as call:
            for body in broken:
                assert "Send the call again" in await call("write", body=body)
            assert repo.keys() == []
            for body in meant:
                assert (await call("write", body=body))["record"]["body"] == body

    asyncio.run(session())
