"""The groups that `mem dedup` lists, and the team's word that some differ."""

import random
import shutil
import sqlite3
from contextlib import closing

from support import record_json, tree

PAIRS = {
    "api": "The API keeps its sessions in Redis",
    "worker": "Redis is where the API's sessions are kept",
    "node-18": "CI needs Node 18",
    "node-20": "CI needs Node 20",
}


def groups(repo):
    found = repo.json("dedup")["groups"]
    return [(group["relation"], *(one["key"] for one in group["members"])) for group in found]


def fill(repo):
    for key, text in PAIRS.items():
        repo.write(text, "--key", key)


def test_branches_that_say_what_differs_merge_cleanly(repo):
    fill(repo)
    assert groups(repo) == [("conflict", "node-18", "node-20"), ("similar", "api", "worker")]
    repo.commit()
    records = tree(repo / ".mem/records")
    repo.git("switch", "-qc", "theirs")
    repo.mem("dedup", "--differ", "api", "worker")
    repo.mem("dedup", "--differ", "node-18", "node-20")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.mem("dedup", "--differ", "worker", "api")
    assert groups(repo) == [("conflict", "node-18", "node-20")]
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "theirs")
    teammate = repo.clone("teammate")
    assert groups(teammate) == [] and tree(teammate / ".mem/records") == records
    assert b"Redis" not in b"".join(tree(teammate / ".mem/distinct").values())
    teammate.mem("check", "--strict")
    teammate.mem("audit", "verify")


def test_an_edit_or_a_third_memory_is_judged_afresh(repo):
    fill(repo)
    repo.mem("dedup", "--differ", *PAIRS)
    repo.mem("pin", "api")
    assert groups(repo) == []
    repo.write("CI needs Node 22", "--id", "node-20")
    repo.write(PAIRS["api"], "--key", "again")
    assert groups(repo) == [("conflict", "node-18", "node-20"), ("duplicate", "api", "again")]


def test_differ_takes_two_memories_of_one_store(repo):
    fill(repo)
    repo.write("My sessions are in Redis", "--key", "mine", "--private")
    for names in ([], ["api"], ["api", "api"], ["api", "mine"]):
        repo.mem("dedup", "--differ", *names, code=2)
    repo.mem("dedup", "api", "worker", code=2)
    repo.mem("dedup", "--differ", "api", "nothing", code=1)
    assert not (repo / ".mem/distinct").exists()


def test_two_holders_of_a_key_cannot_be_said_to_differ(repo):
    repo.load(
        *(record_json(id=f"record-{n}", body=text) for n, text in enumerate(["Use tabs", "Ship daily"]))
    )
    assert "share the key" in repo.mem("dedup", "--differ", "record-0", "record-1", code=1).err
    assert groups(repo) == [("conflict", "a-key", "a-key")]


def test_a_large_store_gives_the_same_groups_from_its_cache(repo):
    pick = random.Random(1)
    texts = [" ".join("".join(pick.choices("bcdfgklmnp", k=6)) for _ in range(8)) for _ in range(220)]
    repo.load(*(record_json(id=f"record-{n}", key=f"k{n}", body=text) for n, text in enumerate(texts)))
    repo.write(texts[0], "--key", "copy")
    repo.write(texts[0], "--key", "third")
    repo.write(f"{texts[1]} too", "--key", "alike")
    assert groups(repo) == [("duplicate", "k0", "copy", "third"), ("similar", "k1", "alike")]
    repo.mem("archive", "k0")
    repo.write(texts[2], "--id", "alike")
    fill(repo)
    expected = [
        ("conflict", "node-18", "node-20"),
        ("duplicate", "copy", "third"),
        ("duplicate", "k2", "alike"),
        ("similar", "api", "worker"),
    ]
    assert sorted(groups(repo)) == expected
    with closing(sqlite3.connect(repo.state / "index.sqlite")) as index, index:
        assert index.execute("UPDATE derived SET value = '[1' WHERE name = 'pairs'").rowcount == 1
    assert sorted(groups(repo)) == expected
    status = repo.json("status")
    assert [sorted(pair) for pair in status["conflicts"]] == [["node-18", "node-20"]]
    assert sorted(map(sorted, status["duplicates"])) == [["alike", "k2"], ["copy", "third"]]
    shutil.rmtree(repo.state)
    assert sorted(groups(repo)) == expected
