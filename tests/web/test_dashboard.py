import time

import pytest
from support import record_json, tree

from memcli.report import Reporter
from memcli.store.workspace import Workspace
from memcli.web import dashboard_cache


@pytest.fixture
def ask(server):
    def ask(name, **inputs):
        status, body = server.get(f"/dashboard/{name}", server.admin, **inputs)
        assert status == 200, body
        return body

    return ask


def settle():
    """The index reads a file again for as long as it is only a few milliseconds old."""
    time.sleep(0.1)


def keys(page):
    return [card["key"] for card in page["results"]]


def test_cards_are_paged_filtered_and_searched(repo, ask):
    repo.load(*(record_json(id=f"record-{n}", key=f"note-{n:02}", body=f"Note {n}") for n in range(30)))
    repo.write("Postgres listens on 5433", "--key", "port", "--kind", "fact", "--importance", "0.2")
    repo.write("My Postgres is in a container", "--key", "mine", "--private")
    repo.write("Postgres was MySQL once", "--key", "old", "--importance", "0.01")
    assert keys(ask("memories", band="nearly archived")) == ["old"]
    repo.mem("archive", "old")
    first, last = ask("memories"), ask("memories", offset=9999)
    assert first["counts"] == {"strong": 31, "fading": 1, "nearly archived": 0, "archived": 1}
    assert keys(first)[:3] == ["mine", "port", "note-00"] and len(keys(first)) == 24
    assert (last["offset"], last["total"], keys(last)[-1]) == (24, 32, "note-29")
    assert keys(ask("memories", kind="fact")) == keys(ask("memories", band="fading")) == ["port"]
    assert ask("memories", writer="bot")["total"] == 30
    assert keys(ask("memories", query="postgres", store="private")) == ["mine"]
    assert keys(ask("memories", query="mysql", band="archived")) == ["old"]


def test_the_revision_follows_changes_and_looking_changes_nothing(repo, ask):
    repo.write("Start Postgres first", "--key", "postgres")
    settle()
    before, revisions = tree(repo / ".mem"), [ask("state")["revision"]]
    for name in ("memories", "review", "graph", "audit"):
        ask(name)
    ask("memories", query="postgres"), ask("memory", id="postgres"), ask("graph", centre="postgres")
    assert ask("state")["revision"] == revisions[0]
    assert repo.json("audit", "log", "--operation", "search") == []
    assert tree(repo / ".mem") == before
    for command in ("read", "pin", "archive"):
        repo.mem(command, "postgres")
        revisions.append(ask("state")["revision"])
    assert len(set(revisions)) == 4


def test_a_memory_that_expires_leaves_the_cards(repo, calendar):

    repo.write("The deploy is frozen", "--ttl", "1h")
    settle()
    workspace = Workspace(repo.path, Reporter())
    first = dashboard_cache.current(workspace)
    assert dashboard_cache.current(workspace) is first and len(first.live) == 1
    later = time.time() + 7200
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert dashboard_cache.current(workspace).live == []
    workspace.close()


def test_a_memory_has_its_history_and_curve(repo, ask):
    written = repo.write("Retry twice", "--key", "retries")
    repo.write("Retry three times", "--id", written["id"])
    memory = ask("memory", id=written["id"])
    assert [(step["change"], step["record"]["body"]) for step in memory["history"]] == [
        ("edited", "Retry three times"),
        ("written", "Retry twice"),
    ]
    assert dict(memory["decay"]["points"])[10] == 0.2744  # 0.5 * exp(-0.1 * 0.6 * 10)
    decision = ask("memory", id=repo.write("We chose Postgres", "--kind", "decision")["id"])
    assert (decision["decay"], decision["actions"]) == (None, ["pin", "archive"])


def test_the_review_follows_archiving_and_writing(repo, ask):
    def pairs():
        return [[card["key"] for card in item["memories"]] for item in ask("review")["results"]]

    for key in "abc":
        repo.write("Start Postgres before the tests", "--key", key)
    assert pairs() == [["a", "b", "c"]]
    repo.mem("archive", "a")
    assert pairs() == [["b", "c"]]
    repo.write("Start Postgres before the tests", "--key", "d")
    assert pairs() == [["b", "c", "d"]]


def test_the_calls_in_a_notice_work_over_http(repo, server):
    token = server.token("bot")
    server.post("/api/write", token, body="Start Postgres before the integration tests", key="first")
    for key, choice in (("again", "confirm"), ("better", "supersede")):
        _, written = server.post("/api/write", token, body="The integration tests need Postgres", key=key)
        [notice] = written["related"]
        assert notice["text"] == "Start Postgres before the integration tests"
        assert server.post(f"/api/{notice[choice]['tool']}", token, **notice[choice]["arguments"])[0] == 200
    assert (repo.keys(), repo.keys("--archived")) == (["better"], ["again"])


def test_a_group_that_differs_leaves_the_review_and_the_command(repo, server, ask):
    for text in ("The API keeps its sessions in Redis", "Redis is where the sessions of the API are kept"):
        repo.write(text)
    [group] = ask("review")["results"]
    choice = {"id": group["id"], "choice": group["choices"][-1]["name"]}
    _, decided = server.post("/dashboard/decide", server.admin, **choice)
    assert ask("review")["total"] == len(repo.json("dedup")["groups"]) == 0
    assert server.post("/dashboard/decide", server.admin, **choice)[0] == 409
    for status in (200, 409):
        assert server.post("/dashboard/undo", server.admin, ticket=decided["undo"])[0] == status
        assert ask("review")["total"] == len(repo.json("dedup")["groups"]) == 1


def test_review_shows_symptoms_and_the_kept_one_takes_them_over(repo, server, ask):
    old = repo.write("The API listens on port 8080", "--key", "old", "--symptom", "ECONNREFUSED")
    new = repo.write("The API listens on port 9090", "--key", "new")
    repo.mem("pin", "old")
    [problem] = ask("review")["results"]
    assert [card["symptoms"] for card in problem["memories"]] == [["ECONNREFUSED"], []]
    assert server.post("/api/archive", server.admin, id=old["id"], repeats=new["id"])[0] == 200
    kept = ask("memory", id=new["id"])
    assert (kept["symptoms"], kept["pinned"], kept["decay"]) == (["ECONNREFUSED"], True, None)
