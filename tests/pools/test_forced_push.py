"""A pool whose history was rewritten."""

import pytest
from support import Repo


@pytest.fixture
def remote(ana):
    return Repo(ana.path.parent / "pool.git")


def force(remote, commit):
    remote.git("update-ref", "refs/heads/main", commit)


def test_dropped_lessons_are_named_kept_and_restored_as_their_authors(ana, remote):
    bo = ana.join("bo", "contributor")
    before = remote.git("rev-parse", "main")
    bo.write("Staging resets on Mondays", "--key", "staging", "--pool", "team")
    bo.write("Deploys need two approvals", "--key", "deploys", "--pool", "team")
    bo.sync()
    ana.sync()
    force(remote, before)
    for member in (ana, bo, ana):
        run = member.mem("pool", "sync", code=1)
        assert "deploys, staging" in run.err and "--restore" in run.err and "pulled" not in run.err
        assert member.keys() == ["deploys", "staging"]
    assert ana.json("pool", "sync", "--restore")[0]["dropped"] == ["deploys", "staging"]
    assert bo.sync()["dropped"] == []
    bo.write("Staging resets on Fridays", "--key", "staging", "--pool", "team")
    assert bo.sync()["pushed"] == 1
    clone = ana.plain_clone()
    assert clone.keys() == ["deploys", "staging"]
    assert clone.json("check")["problems"] == clone.json("audit", "verify")["problems"] == []


def test_an_undone_edit_and_grant_come_back_beside_later_work(ana, remote):
    record = ana.write("Original", "--key", "k", "--pool", "team")
    bo = ana.join("bo", "contributor")
    before = remote.git("rev-parse", "main")
    ana.write("Corrected", "--id", record["id"])
    ana.mem("pool", "member", "team", "cy@example.invalid", "contributor")
    ana.sync()
    force(remote, before)
    bo.write("Logs rotate every night", "--key", "logs", "--pool", "team")
    bo.sync()
    ana.write("Not pushed yet", "--key", "later", "--pool", "team")
    member, key = ana.sync(code=1)["dropped"]
    assert key == "k" and member.startswith(".mem/members/")
    [outcome] = ana.json("pool", "sync", "--restore")
    assert (outcome["pulled"], outcome["pushed"], outcome["undone"]) == (1, 1, [])
    bo.sync()
    assert bo.keys() == ["k", "later", "logs"] and bo.read("k")["body"].strip() == "Corrected"
    assert len(bo.json("pool", "member", "team")) == 3


def test_erasing_what_was_meant_to_go_settles_it_for_everyone(ana, remote):
    bo = ana.join("bo", "reader")
    before = remote.git("rev-parse", "main")
    record = ana.write("The door code is on the whiteboard", "--key", "door", "--pool", "team")
    ana.sync()
    bo.sync()
    force(remote, before)
    assert ana.sync(code=1)["dropped"] == ["door"]
    ana.mem("erase", record["id"], "--yes")
    ana.sync()
    outcome = bo.sync()
    assert (outcome["pulled"], outcome["removed"], bo.keys()) == (0, 1, [])
    assert "whiteboard" not in remote.git("log", "-p", "main")


def test_each_grant_is_in_the_pools_log(ana):
    ana.join("bo", "reader")
    events = ana.plain_clone().json("audit", "log")
    assert [event["operation"] for event in events] == ["member", "member"]
    assert all(path.startswith("members/") for event in events for path in event["files"])
