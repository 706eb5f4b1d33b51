"""What users stored with format 1 opens, whole. The files in format-1/ are never made anew or edited."""

import json
import shutil
from pathlib import Path

import pytest
from support import Repo, tree

import memcli
from memcli.report import Reporter
from memcli.store.workspace import Workspace
from memcli.web import tokens

SAMPLE = Path(__file__).with_name("format-1")
EXPECTED = [json.loads(line) for line in (SAMPLE / "expected.jsonl").read_bytes().splitlines()]


@pytest.fixture
def old(tmp_path, isolated, calendar):
    """The sample's repo, user store and pool, three days after they were last written."""
    repo, pool = (Repo(shutil.copytree(SAMPLE / name, tmp_path / name)) for name in ("repo", "pool"))
    shutil.copytree(SAMPLE / "home", isolated / "mem")
    for file in (isolated / "mem").glob("*.json"):
        file.write_text(file.read_text().replace("REPO", str(repo.path)))
    calendar.go_to(100)
    for one in (repo, pool):
        one.git("init", "-q")
        one.commit()
    repo.mem("pool", "add", "team", pool.path)
    calendar.go_to(103)
    return repo


def test_every_record_is_there_in_its_state(old):
    assert [{name: one[name] for name in EXPECTED[0]} for one in old.json("list", "--all")] == EXPECTED
    assert {one["store"] for one in EXPECTED} == {"repo", "private", "team"}
    assert {one["state"] for one in EXPECTED} == {"live", "archived", "superseded", "expired"}
    with memcli.Store.open(old.path) as store:
        assert store.search("how often does the job retry")[0].record.key == "retries"


def test_it_checks_verifies_and_is_in_step(old):
    old.mem("check", "--strict")
    verdict = old.json("audit", "verify")
    assert [problem["message"] for problem in verdict["problems"]] == ["old events were pruned: 1"]
    assert old.json("audit", "verify", "--private")["verdict"] == "verified"
    old.mem("sync")
    assert old.dirty() == []


def test_its_marks_and_settings_still_count(old):
    [erased] = (old / ".mem/erased").iterdir()
    assert "was erased" in old.mem("read", erased.name, code=1).err
    steps = old.json("history", "lint")
    assert [steps[at]["record"]["body"] for at in (0, -1)] == [
        "Run the linter",
        "Run the linter before each push",
    ]
    assert {"path": "AGENTS.md", "format": "agents-md", "include": ["cursor"]} in old.json("target", "list")
    assert [one["role"] for one in old.json("pool", "member", "team")] == ["contributor", "admin"]
    old.replace("src/retry.py", "3", "4")
    assert old.json("read", "retries")["stale"]
    old.mem("setup", "--remove", "--shared", "--yes")
    assert not (old / ".cursor/mcp.json").exists()
    assert tokens.holder("mem_sample", tokens.listing(Workspace(old.path, Reporter()))).name == "review-bot"


def test_it_can_be_changed(old):
    old.replace("AGENTS.md", "port 8080", "port 9090")
    old.write("Run the linter before each commit", "--key", "lint")
    old.mem("sync")
    assert old.read("port")["body"] == "The API listens on port 9090"
    assert "kind: rule  # checked in CI\n" in old.record_file("lint").read_text()
    old.mem("audit", "verify")


def test_it_is_whole_after_the_upgrade_of_both_stores(old, isolated):
    history = old.json("history", "lint")
    old.write("Deploy from main only", "--key", "new")
    old.write("I work late", "--key", "mine", "--private")
    assert "format = 3" in old.text(".mem/config.toml")
    assert "format = 3" in (isolated / "mem/config.toml").read_text()
    assert b"set up for tabs" not in b"".join(tree(isolated / "mem", skip=["local"]).values())
    kept = [one for one in old.json("list", "--all") if one["record"]["key"] not in ("new", "mine")]
    for name in ("record", "state", "store"):
        assert [one[name] for one in kept] == [one[name] for one in EXPECTED]
    assert old.json("history", "lint") == history
    verdict = old.json("audit", "verify")
    assert [problem["message"] for problem in verdict["problems"]] == ["old events were pruned: 1"]
    assert old.json("audit", "verify", "--private")["verdict"] == "verified"


def test_its_agent_files_come_back(old, folder):
    old.mem("export", "--to", "cursor", "--origin", "cursor", "--out", folder / "exported")
    folder.mem("convert", SAMPLE / "lossless", "--to", "cursor", "--out", folder / "converted")
    for name in ("exported", "converted"):
        assert tree(folder / name) == {at: data for at, data in tree(old.path).items() if at.endswith(".mdc")}


@pytest.mark.parametrize("bundle", ["portable-memory", "cogx", "omp/memories.omp.zip"])
def test_its_bundles_import(repo, bundle):
    repo.mem("import", SAMPLE / "bundles" / bundle)
    assert repo.records() == [one["record"] for one in EXPECTED if one["record"]["kind"] == "decision"]


@pytest.mark.parametrize("command", [["init"], ["list"], ["write", "Text"], ["sync"], ["check"], ["eject"]])
def test_a_newer_format_is_refused_and_left_alone(old, command):
    old.replace(".mem/config.toml", "format = 1", "format = 4")
    before = tree(old.path, skip=[".git"])
    assert "store format 4, and this mem reads formats up to 3. Upgrade mem." in old.mem(*command, code=2).err
    assert tree(old.path, skip=[".git"]) == before
