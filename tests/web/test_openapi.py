"""Each route's real answers fit the schema that /openapi.json gives for them."""

from jsonschema import Draft202012Validator

CALLS = [
    ("write", {"body": "Start Postgres before the tests", "key": "db", "kind": "fact"}),
    ("write", {"body": "Never start Postgres before the tests"}),
    ("write", {"body": "Staging resets on Mondays", "pool": "team"}),
    *((name, {"key": "db"}) for name in ("read", "archive", "restore", "pin", "use")),
    ("confirm", {"key": "cited"}),
    ("list", {"limit": 1}),
    ("list", {"budget": 1}),
    ("search", {"query": "postgres", "limit": 1}),
    ("search", {"query": "pnpm"}),
    ("ask", {"question": "When does staging reset?"}),
    *((name, {}) for name in ("brief", "status", "audit/log", "audit/verify", "pool/list", "pool/sync")),
    ("audit/log", {"operation": "read"}),
    ("erase", {"key": "staging-resets-on-mondays"}),
]


def test_every_answer_fits_its_schema(server, tmp_path):
    repo = server.repo.put({"AGENTS.md": "# Shop\n\nRun pnpm build.\n", "a.py": "RETRIES = 3\n"})
    repo.mem("import")
    repo.write("There are three retries", "--key", "cited", "--cite", "a.py")
    repo.git("init", "-q", "--bare", tmp_path / "pool.git")
    repo.mem("pool", "create", "team", tmp_path / "pool.git")
    described = server.request("GET", "/openapi.json")[1]
    for schema in described["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)

    def call(name, token, inputs):
        [(method, operation)] = described["paths"][f"/api/{name}"].items()
        status, answer = getattr(server, method)(f"/api/{name}", token, **inputs)
        schema = operation["responses"][str(status)]["content"]["application/json"]["schema"]
        validator = Draft202012Validator({**schema, "components": described["components"]})
        validator.validate(answer)
        assert validator.is_valid({**answer, "later": 1}) and not validator.is_valid({})
        assert answer.get("results") != [], f"{name} gave nothing to check"
        if "record" in answer:
            assert not validator.is_valid({**answer, "record": {**answer["record"], "key": ""}})
        return status

    assert [call(name, server.admin, inputs) for name, inputs in CALLS] == [200] * len(CALLS)
    assert {f"/api/{name}" for name, _ in CALLS} | {"/api/export"} == described["paths"].keys()
    failures = [("read", server.admin, {}), ("read", None, {}), ("read", server.admin, {"key": "none"})]
    assert [call(*failure) for failure in failures] == [400, 401, 404]
    assert server.get("/api/export", server.admin)[1].startswith(b"{")
    assert "application/x-ndjson" in described["paths"]["/api/export"]["get"]["responses"]["200"]["content"]
