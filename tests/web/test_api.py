import asyncio
import json
import time

from mcp import Client
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client
from support import tree

from memcli.web import dashboard
from memcli.web.tokens import ROLES


def test_every_route_needs_a_token_of_its_role(server, isolated):
    tokens = {role: server.token(f"{role}-bot", role) for role in ROLES}
    status, described = server.request("GET", "/openapi.json")
    routes = [
        (method.upper(), path, one["x-role"])
        for path, methods in described["paths"].items()
        for method, one in methods.items()
    ]
    assert status == server.request("GET", "/")[0] == 200 and len(routes) >= 16
    for method, path, role in [
        *routes,
        *((one.method, one.path, "admin") for one in dashboard.ENDPOINTS),
        ("POST", "/mcp", "reader"),
        ("POST", "/proxy/openai/v1/x", None),
        ("GET", "/nowhere", None),
    ]:
        assert [server.request(method, path, token)[0] for token in (None, "mem_wrong")] == [401, 401], path
        if role:
            refused = [
                name for name, token in tokens.items() if server.request(method, path, token)[0] == 403
            ]
            assert refused == list(ROLES[: ROLES.index(role)]), path
    assert {role for method, _, role in routes if method == "POST"} == {"contributor", "admin"}
    stored = b"".join((tree(isolated, skip=()) | tree(server.repo.path, skip=())).values())
    assert not any(token.encode() in stored for token in [*tokens.values(), server.admin])
    server.repo.mem("token", "revoke", "reader-bot")
    assert server.get("/api/list", tokens["reader"])[0] == 401


def test_other_sites_and_bad_requests_are_refused(server):
    for headers in ({"Host": "attacker.example"}, {"Origin": "http://attacker.example"}, {"Origin": "null"}):
        assert {
            server.request("GET", path, server.admin, headers=headers)[0] for path in ("/", "/api/list")
        } == {403}
    assert server.request("GET", "/api/list", server.admin, headers={"Origin": server.url})[0] == 200
    assert server.request("GET", "/static/../app.py")[0] == 404
    assert server.post("/api/write", server.admin, body="x" * (2 * 1024 * 1024))[0] == 413
    for body in (
        b"{",
        b"[]",
        b'{"body": 1}',
        b'{"body": "\\ud800"}',
        b'{"body": "x", "allow_secrets": true}',
    ):
        assert server.request("POST", "/api/write", server.admin, body)[1]["error"] == "invalid"
    assert server.get("/api/list", server.admin, limit="many")[0] == 400


def test_the_operations_within_an_agents_limits(server):
    bot, other = server.token("bot"), server.token("other")
    record = server.post("/api/write", bot, body="The zebra job runs nightly", key="a/b")[1]["record"]
    server.post("/api/write", bot, body="My private okapi", private=True)
    assert record["written_by"] == {"type": "agent", "name": "bot"}
    assert server.get("/api/read", other, key="a/b")[1]["record"] == record
    assert server.get("/api/search", other, query="zebra")[1]["results"][0]["record"] == record
    assert (
        server.get("/api/ask", other, question="does the zebra job run nightly?")[1]["results"][0]["key"]
        == "a/b"
    )
    for path, inputs in {
        "list": {},
        "brief": {},
        "status": {},
        "search": {"query": "okapi"},
        "export": {"private": "true", "all": "true"},
    }.items():
        status, reply = server.get(f"/api/{path}", other, **inputs)
        assert status == 200 and "okapi" not in str(reply)
    assert b"okapi" in server.get("/api/export", bot, private="true")[1]
    assert server.post("/api/archive", other, key="a/b")[0] == 409
    assert server.post("/api/archive", bot, id=record["id"])[1]["state"] == "archived"
    assert server.get("/api/read", bot, key="a/b")[0] == 404
    assert server.post("/api/restore", bot, key="a/b")[1]["state"] == "live"
    assert server.post("/api/erase", server.admin, key="a/b")[1]["erased"] == [record["id"]]
    events = server.get("/api/audit/log", bot, actor="bot")[1]["results"]
    assert [(event["operation"], event["source"]) for event in events] == [
        (name, "http") for name in ("restore", "archive", "write")
    ]
    assert server.get("/api/audit/verify", bot)[1]["verdict"] == "verified"


def test_mcp_over_http_takes_its_writer_and_role_from_the_token(server):
    async def write(token):
        async with (
            create_mcp_http_client({"Authorization": f"Bearer {token}"}) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            return (await client.call_tool("write", {"body": "zebra"})).content[0].text

    assert "role contributor" in asyncio.run(write(server.token("watcher", "reader")))
    assert json.loads(asyncio.run(write(server.token("bot"))))["record"]["written_by"]["name"] == "bot"


def test_maintenance_at_an_interval(repo, start_server):
    repo.write("The freeze is on", "--key", "freeze", "--expires-at", "2020-01-01")
    server = start_server("--maintain-every", "0.2s")
    for _ in range(600):
        if repo.keys("--archived"):
            break
        time.sleep(0.1)
    assert repo.keys("--archived") == ["freeze"]
    assert "--port" in repo.mem("serve", "--port", server.url.rpartition(":")[2], code=2).err


def test_a_filter_can_be_repeated_and_every_error_is_json(server):
    server.post("/api/write", server.admin, body="Tagged twice", tag=["one", "two"])
    totals = [
        server.request("GET", f"/api/list?tag={tag}&tag=two", server.admin)[1]["total"]
        for tag in ("one", "no")
    ]
    assert totals == [1, 0]
    for path, said in [
        ("/api/list?limit=1&limit=2", "limit"),
        ("/api/list?archived=maybe", "archived"),
        ("/api/x", "Not"),
    ]:
        assert said in server.request("GET", path, server.admin)[1]["message"]


def test_an_agent_may_add_a_symptom_to_a_persons_lesson_but_not_take_one_away(repo, server):
    text, token = "Start Postgres before the tests", server.token("bot")
    lesson = repo.write(text, "--key", "db", "--symptom", "refused")
    assert server.post("/api/write", token, body=text, symptom=["timed out"])[1]["outcome"] == "updated"
    mine = server.post("/api/write", token, body="The tests need Postgres", symptom=["no role"])[1]["record"]
    assert server.post("/api/archive", token, id=mine["id"], repeats="db")[0] == 200
    assert "cannot edit" in str(server.post("/api/write", token, id=lesson["id"], body=text, symptom=[])[1])
    repo.mem("pin", "db")
    mine = server.post("/api/write", token, body=text + ".", symptom=["no socket"])[1]["record"]
    assert "pinned" in str(server.post("/api/archive", token, id=mine["id"], repeats="db")[1])
    assert repo.read("db")["attributes"]["mem.symptoms"] == ["refused", "timed out", "no role"]
    assert repo.read(mine["id"])["attributes"]["mem.symptoms"] == ["no socket"]
