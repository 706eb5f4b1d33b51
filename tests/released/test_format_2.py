"""What users stored with format 2 opens, whole. The files in format-2/ are never made anew or edited."""

import json
import shutil
from pathlib import Path

import pytest
from support import Repo

SAMPLE = Path(__file__).with_name("format-2")
EXPECTED = [json.loads(line) for line in (SAMPLE / "expected.jsonl").read_bytes().splitlines()]


@pytest.fixture
def old(tmp_path):
    """Its history has a script that AGENTS.md names, and has lost it."""
    repo = Repo(shutil.copytree(SAMPLE / "repo", tmp_path / "shop"))
    repo.git("init", "-q")
    repo.put({"scripts/logs.sh": "true\n"}).commit()
    repo.git("rm", "-q", "scripts/logs.sh")
    repo.commit()
    return repo


def test_every_record_is_there_in_its_state(old):
    assert [{name: one[name] for name in EXPECTED[0]} for one in old.json("list", "--all")] == EXPECTED
    assert [one["key"] for one in old.json("recall", "connect ECONNREFUSED 127.0.0.1:5433")] == ["postgres"]


def test_it_checks_verifies_and_is_in_step(old):
    old.mem("check", "--strict")
    old.mem("audit", "verify", "--strict")
    old.mem("sync")
    assert old.dirty() == []


def test_the_teams_decisions_still_count(old):
    assert old.json("dedup")["groups"] == old.json("stale") == []
    for folder in ("distinct", "dismissed"):
        shutil.rmtree(old / ".mem" / folder)
    assert len(old.json("dedup")["groups"]) == len(old.json("stale", code=1)) == 1


def test_its_list_can_be_edited(old):
    old.replace("AGENTS.md", "drop a column", "drop a table")
    old.mem("sync")
    record = old.read("migrations")
    assert (record["body"], record["attributes"]["mem.paths"]) == ("Migrations never drop a table", ["db"])
