"""Repeats and conflicts. The pairs in pairs.jsonl are model-written and model-labelled."""

import json
import shlex
import time
from pathlib import Path
from unittest import mock

import pytest
from support import record_json

from memcli import Store
from memcli.upkeep.dedup.contradiction import contradict
from memcli.upkeep.dedup.sameness import wording

PAIRS = [json.loads(line) for line in Path(__file__).with_name("pairs.jsonl").read_bytes().splitlines()]
CLAIM, RESPELLED = "The API uses DuckDB", "the API  uses `DuckDB`."


@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_labelled_conflicts(first, second):
    reported = [pair["label"] for pair in PAIRS if contradict(pair[first], pair[second])]
    assert set(reported) == {"conflict"} and len(reported) == 20


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Start **Postgres** first.", "start Postgres first"),
        ("Run `make lint`, then push", "Run make lint; then\npush!"),
        ("Don\u2019t serve cafe\u0301 on Mondays", "Don't serve caf\u00e9 on Mondays"),
    ],
)
def test_layout_is_no_difference(one, other):
    assert wording(one) == wording(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("DEBUG is the log level", "debug is the log level"),
        ("Pass -v to curl", "Pass -V to curl"),
        ("Only admins can delete users", "Admins can only delete users"),
        ("Ignore *.log and *.tmp", "Ignore .log and .tmp"),
        ("Edit __init__.py", "Edit init.py"),
        ("Run git add .", "Run git add"),
        ("Split on `a  b`", "Split on `a b`"),
        ("The limit is 1,500", "The limit is 1.500"),
        ("Use:\n```\na:\n  b: 1\n```", "Use:\n```\na:\nb: 1\n```"),
        ("Is the cache shared?", "Is the cache shared"),
    ],
)
def test_anything_else_is_a_difference(one, other):
    assert wording(one) != wording(other)


def test_a_value_in_another_case_is_kept_and_pointed_out(repo):
    upper = repo.write("Set the log level to DEBUG")
    lower = repo.json("write", "Set the log level to debug")
    assert (lower["outcome"], lower["similar"]) == ("created", [upper["id"]])
    assert repo.json("dedup", "--yes")["archived"] == []
    assert sorted(record["body"].split()[-1] for record in repo.records()) == ["DEBUG", "debug"]


def test_a_repeat_is_counted_without_an_edit_and_survives_pruning(repo):
    with mock.patch("time.time", return_value=time.time() - 200 * 86400):
        record = repo.write(CLAIM)
        again = repo.json("write", RESPELLED, env={"MEM_AGENT": "bot"})
    assert (again["outcome"], again["record"], again["corroborated_by"]) == ("duplicate", record, ["bot"])
    repo.mem("audit", "prune", "--days", "90")
    assert repo.json("audit", "log", "--operation", "repeat") == []
    assert repo.json("write", CLAIM)["corroborated_by"] == ["bot"]
    with Store.open(repo.path) as store:
        assert store._workspace.usage(store._workspace.repo).count(record["id"], "repeat") == 2
    repo.mem("audit", "verify")


@pytest.mark.parametrize(
    "options", [["--force"], ["--key", "mine"], ["--importance", "0.9"], ["--private"], ["--kind", "event"]]
)
def test_a_write_that_asks_for_more_is_not_swallowed(repo, options):
    repo.write(CLAIM)
    written = repo.json("write", RESPELLED, *options)
    assert written["outcome"] == "created"
    assert repo.read(written["record"]["key"])["body"].strip() == RESPELLED


def test_a_repeat_with_a_new_tag_gives_it_to_the_stored_memory(repo):
    repo.write(CLAIM, "--tag", "tests")
    assert repo.json("write", RESPELLED, "--tag", "db")["outcome"] == "updated"
    [record] = repo.records()
    assert (record["body"].strip(), record["attributes"]["mem.tags"]) == (CLAIM, ["tests", "db"])


def test_a_shared_write_reveals_nothing_private(repo):
    repo.write(CLAIM, "--private")
    written = repo.json("write", RESPELLED)
    assert (written["outcome"], written["similar"], written["conflicts"]) == ("created", [], [])


def test_the_command_for_a_conflict_supersedes(repo):
    repo.write("The launcher needs Node 18")
    message = repo.mem("write", "The launcher needs Node 20").err
    assert len(repo.records()) == 2
    repo.mem(*shlex.split(message.split("that one: mem ")[1]))
    assert [record["body"].strip() for record in repo.records()] == ["The launcher needs Node 20"]


def test_dedup_reports_and_archives_only_on_consent(repo):
    texts = [CLAIM, RESPELLED, "The worker uses DuckDB", "CI needs Node 18", "CI needs Node 20"]
    repo.load(*(record_json(id=f"r{n}", key=f"k{n}", body=text) for n, text in enumerate(texts)))
    found = repo.json("dedup")
    assert [(p["relation"], p["older"]["id"], p["newer"]["id"]) for p in found["pairs"]] == [
        ("duplicate", "r0", "r1"),
        ("conflict", "r3", "r4"),
    ]
    assert found["pairs"][0] == {
        "relation": "duplicate",
        "older": repo.read("k0"),
        "newer": repo.read("k1"),
        "copy": "r1",
    }
    assert "1 duplicate and 1 conflict" in repo.mem("dedup").err
    assert repo.keys("--archived") == []
    assert repo.json("dedup", "--yes")["archived"] == ["r1"]
    assert repo.keys() == ["k0", "k2", "k3", "k4"]


def test_the_same_text_for_another_folder_keeps_both_scopes(repo):
    for path in ("web/**", "api/**"):
        repo.write("Use pnpm for installs", "--path", path)
    assert sorted(record["attributes"]["mem.paths"] for record in repo.records()) == [["api/**"], ["web/**"]]


def test_a_summary_still_makes_each_of_its_claims(repo):
    summary = repo.write(
        "- The deploy script needs the VPN\n- The deploy script must run from main\n", "--kind", "summary"
    )
    assert repo.json("write", "The deploy script needs the VPN")["outcome"] == "duplicate"
    assert repo.json("write", "The deploy script must not run from main")["conflicts"] == [summary["id"]]
