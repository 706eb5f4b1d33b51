import hashlib
import json
import shutil
import time

import pytest
from support import tree

import memcli
from memcli.disk import clone_state


@pytest.fixture
def logged(repo):
    for number in range(4):
        repo.write(f"zebra number {number}", "--key", f"okapi{number}")
    repo.commit()
    return repo


def files(repo):
    return [repo / f".mem/audit/{event['hash']}.json" for event in reversed(repo.json("audit", "log"))]


def fails_naming(repo, file, *flags):
    return file.name in repo.mem("audit", "verify", *flags, code=1).err


def test_every_change_is_one_linked_event_with_no_text(repo):
    repo.put_example().mem("import")
    repo.write("zebra", "--key", "okapi", env={"MEM_AGENT": "bot"})
    repo.found("ibex zebra")
    memcli.Store.open(repo.path).archive("okapi")
    last, write, first = repo.json("audit", "log")
    assert [(e["operation"], e["source"], e["n"]) for e in (first, write, last)] == [
        ("import", "cli", 1),
        ("write", "cli", 2),
        ("archive", "python", 3),
    ]
    assert write["actor"] == {"person": "tester", "agent": "bot"} and last["parents"] == [write["hash"]]
    assert all(
        hashlib.sha256(file.read_bytes().removesuffix(b"\n")).hexdigest() == file.stem for file in files(repo)
    )
    reads = [entry for (entry,) in clone_state.query(repo.state, "SELECT entry FROM reads")]
    assert reads
    logs = b"".join([*tree(repo / ".mem/audit").values(), *reads])
    assert not any(word in logs for word in (b"zebra", b"okapi", b"ibex"))


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (["--actor", "bot"], 1),
        (["--operation", "write"], 4),
        (["--record", "okapi1"], 2),
        (["--since", "2099-01-01"], 0),
        (["--operation", "read"], 1),
        (["--reads"], 6),
    ],
)
def test_filters(logged, flags, count):
    logged.read("okapi1")
    logged.mem("archive", "okapi1", env={"MEM_AGENT": "bot"})
    assert len(logged.mem("audit", "log", *flags).out.splitlines()) == count


def test_an_edited_event_fails(logged):
    file = files(logged)[1]
    file.write_text(file.read_text().replace("tester", "nobody"))
    assert fails_naming(logged, file)


def test_swapped_events_fail(logged):
    one, other = files(logged)[1:3]
    data = one.read_bytes()
    one.write_bytes(other.read_bytes())
    other.write_bytes(data)
    assert fails_naming(logged, one) and fails_naming(logged, other)


def test_a_reordered_event_fails_even_under_its_right_name(repo):
    for text in ("one", "two"):
        repo.write(text)
    last = files(repo)[-1]
    data = json.dumps(json.loads(last.read_text()) | {"n": 1}, sort_keys=True, separators=(",", ":")).encode()
    last.unlink()
    (forged := last.with_stem(hashlib.sha256(data).hexdigest())).write_bytes(data)
    assert fails_naming(repo, forged)


@pytest.mark.parametrize("place", [1, 3], ids=["middle", "tail"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_removed_event_fails_until_it_is_accepted(logged, place, committed):
    file = files(logged)[place]
    file.unlink()
    if committed:
        logged.commit()
    assert fails_naming(logged, file)
    assert logged.json("audit", "accept")["accepted"] == [file.stem]
    assert "accepted" in logged.mem("audit", "verify").err


@pytest.mark.parametrize("in_git", [False, True])
def test_a_removed_parent_that_git_never_saw_fails(folder, in_git):
    if in_git:
        folder.git("init", "-q")
    folder.mem("init")
    for text in ("one", "two"):
        folder.write(text)
    (first := files(folder)[0]).unlink()
    assert fails_naming(folder, first)


def test_a_rewritten_history_fails_against_the_old_one(logged):
    logged.git("tag", "before")
    first = files(logged)[0]
    logged.git("checkout", "--orphan", "rewritten")
    shutil.rmtree(logged / ".mem")
    logged.mem("init")
    logged.write("A forged past")
    logged.commit()
    logged.mem("audit", "verify", "--strict")
    assert fails_naming(logged, first, "--against", "before")


def test_a_hand_edit_is_a_notice_until_sync_logs_it(logged):
    file = logged.record_file("okapi1")
    file.write_text(file.read_text().replace("zebra", "ibex"))
    logged.record_file("okapi2").unlink()
    assert len(logged.json("audit", "verify")["problems"]) == 2
    logged.mem("sync")
    logged.mem("audit", "verify", "--strict")


def test_reads_ride_along_and_survive_pruning(repo, monkeypatch):
    start = time.time()

    def at_day(day):
        monkeypatch.setattr(time, "time", lambda: start + day * 86_400)

    repo.write("zebra", "--key", "k", "--ttl", "100d", "--extended-by", "read")
    at_day(50)
    repo.read("k")
    repo.write("carrier")
    repo.commit()
    at_day(141)
    repo.write("young")
    repo.mem("audit", "prune", "--days", "30", code=2)
    assert repo.json("audit", "prune")["pruned"] == 2
    repo.commit()
    clone = repo.clone("clone")
    assert [problem["message"] for problem in clone.json("audit", "verify")["problems"]] == [
        "old events were pruned: 2"
    ]
    assert clone.found("zebra") == ["k"]
    at_day(151)
    assert "expired" in clone.mem("read", "k", code=1).err


def test_a_log_that_cannot_be_written_warns_and_catches_up(repo):
    repo.put({".mem/audit": "a file is in the way"})
    assert "audit log could not be written" in repo.mem("write", "zebra", "--key", "k").err
    (repo / ".mem/audit").unlink()
    assert repo.read("k") and repo.json("audit", "verify", "--strict")["events"] == 1


def test_history_shows_versions_and_what_replaced_what(repo):
    first = repo.write("Node 16", "--key", "node")
    repo.commit()
    repo.write("Node 18", "--id", "node")
    second = repo.write("Node 20", "--key", "node")
    repo.mem("archive", "node")
    steps = [
        (step["change"], step["record"]["body"], step["state"]) for step in repo.json("history", second["id"])
    ]
    assert steps == [
        ("written", "Node 16", ""),
        ("edited", "Node 18", "superseded"),
        ("written", "Node 20", ""),
        ("archived", "Node 20", "archived"),
    ]
    repo.commit()
    shown = repo.clone("clone").mem("history", "node").out
    assert "Node 16" in shown and f"replaces {first['id'][:8]}" in shown
