"""Repeats and conflicts. The pairs in the .jsonl files are model-written and model-labelled."""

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

PAIRS, REWORDINGS = (
    [json.loads(line) for line in Path(__file__).with_name(name).read_bytes().splitlines()]
    for name in ("pairs.jsonl", "rewordings.jsonl")
)
CLAIM, RESPELLED = "The API uses DuckDB", "the API  uses `DuckDB`."


@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_labelled_conflicts(first, second):
    reported = [pair["label"] for pair in PAIRS if contradict(pair[first], pair[second])]
    assert set(reported) == {"conflict"} and len(reported) == 20


def test_nothing_that_differs_is_taken_for_the_same():
    merged = {pair["label"] for pair in PAIRS + REWORDINGS if wording(pair["a"]) == wording(pair["b"])}
    assert merged <= {"duplicate"}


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
    "options", [["--force"], ["--key", "mine"], ["--tag", "db"], ["--private"], ["--kind", "event"]]
)
def test_a_write_that_asks_for_more_is_not_swallowed(repo, options):
    repo.write(CLAIM)
    written = repo.json("write", RESPELLED, *options)
    assert written["outcome"] == "created"
    assert repo.read(written["record"]["key"])["body"].strip() == RESPELLED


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
