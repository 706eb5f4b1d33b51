"""What users stored with format 3 opens, whole. The files in format-3/ are never made anew or edited."""

import json
import shutil
from pathlib import Path

import pytest
from support import Repo

SAMPLE = Path(__file__).with_name("format-3")
EXPECTED = [json.loads(line) for line in (SAMPLE / "expected.jsonl").read_bytes().splitlines()]


@pytest.fixture
def old(tmp_path):
    repo = Repo(shutil.copytree(SAMPLE / "repo", tmp_path / "shop"))
    repo.git("init", "-q")
    repo.commit()
    return repo


def test_every_record_is_there_in_its_state(old):
    assert [{name: one[name] for name in EXPECTED[0]} for one in old.json("list", "--all")] == EXPECTED
    assert old.read("agents/build")["attributes"]["mem.pinned"]
    assert [one["key"] for one in old.json("recall", "connect ECONNREFUSED 127.0.0.1:5433")] == ["postgres"]


def test_it_checks_verifies_and_is_in_step(old):
    old.mem("check", "--strict")
    old.mem("audit", "verify", "--strict")
    old.mem("sync")
    assert old.dirty() == []


def test_its_copy_and_its_archived_rule_come_back(old):
    exported = old.mem("export", "--to", "claude-md", "--origin", "claude-md")
    assert exported.data == b"# Old\r\n\r\nInvoices are kept for ten years.\r\n"
    old.mem("restore", "agents/deploy")
    assert "## Deploy\n\nDeploy from a laptop on Fridays.\n" in old.text("AGENTS.md")


@pytest.mark.parametrize("file", ["AGENTS.md", "memory.jsonl"])
def test_its_lists_can_be_edited(old, file):
    old.replace(file, "drop a column", "drop a table")
    old.mem("sync")
    record = old.read("migrations")
    assert (record["body"], record["attributes"]["mem.paths"]) == ("Migrations never drop a table", ["db"])
