import pytest
from support import record_json

from memcli.search.query import while_typing


def shown(server, reference):
    return server.get("/dashboard/memory", server.admin, id=reference)[1]


def correct(server, memory, **changes):
    seen = memory["fields"]
    return server.post("/dashboard/correct", server.admin, id=memory["id"], seen=seen, draft=seen | changes)


def test_a_form_keeps_the_spelling_of_what_was_not_touched(repo, server):
    attributes = {"mem.tags": ["a, b"], "mem.symptoms": ["KeyError: 'port'\n  in load_settings"]}
    repo.load(record_json(key="note", kind="lesson", body="One\r\nTwo", attributes=attributes))
    memory = shown(server, "note")
    symptoms = memory["fields"]["symptoms"] + "\nECONNREFUSED 5433"
    assert correct(server, memory, body="One\nThree", symptoms=symptoms)[1]["outcome"] == "updated"
    record = repo.read("note")
    assert (record["body"], record["attributes"]["mem.tags"]) == ("One\r\nThree", ["a, b"])
    assert record["attributes"]["mem.symptoms"] == [*attributes["mem.symptoms"], "ECONNREFUSED 5433"]
    for bad in ({"importance": "much"}, {"importance": "nan"}, {"body": " "}, {"paths": "../other"}):
        assert correct(server, shown(server, "note"), **bad)[0] == 400


def test_an_action_is_offered_just_if_it_succeeds(repo, server, tmp_path):
    repo.put({"tax.py": "RATE = 19\n", "gone.py": "OLD = 1\n"}).commit()
    repo.write("Tax is flat", "--key", "changed", "--cite", "tax.py:1")
    repo.write("It is old", "--key", "removed", "--cite", "gone.py:1")
    (repo / "gone.py").unlink()
    repo.put({"tax.py": "RATE = 21\n", "AGENTS.md": "## Style\n\nUse tabs.\n"})
    [untracked] = [record["id"] for record in repo.records() if "tabs" in record["body"]]
    repo.git("init", "-q", "--bare", str(tmp_path / "team.git"))
    repo.mem("pool", "create", "team", tmp_path / "team.git")
    repo.write("Deploy on Tuesdays", "--key", "pooled", "--pool", "team")
    assert server.get("/dashboard/places", server.admin)[1]["pools"] == ["team"]
    repo.git("config", "--global", "user.email", "reader@example.com")
    assert server.get("/dashboard/places", server.admin)[1]["pools"] == []

    expected = {
        "changed": ["edit", "confirm", "pin", "archive"],
        "removed": ["edit", "pin", "archive"],
        untracked: ["edit", "pin"],
        "pooled": [],
    }
    for reference, actions in expected.items():
        memory = shown(server, reference)
        assert memory["actions"] == actions
        statuses = {"edit": correct(server, memory, tags="new")[0]}
        for action in ("confirm", "pin", "archive"):
            statuses[action] = server.post(f"/api/{action}", server.admin, id=memory["id"])[0]
        assert [action for action, status in statuses.items() if status == 200] == actions


@pytest.mark.parametrize("query", ["kind:fact", "pool -redis", "pool NOT redis", '"two words', "pg*", "a"])
def test_syntax_is_not_taken_for_an_unfinished_word(query):
    assert while_typing(query) == query
