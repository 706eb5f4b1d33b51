"""The hooks where there is no index yet."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from chats import ERROR, Chat
from support import Repo, record_json

from memcli.record import file as record_file

CURE = "Set LEDGER_ZONE=local first"
PINNED = "Deploys wait for the ledger team"
# The hook ends as it does when its time is up, after it has indexed four records.
CUT_OFF = """
import itertools, os
from memcli.cli import agent_hook
from memcli.store.index import record_files, rows
record_files.AT_ONCE, record_files.STEP_SECONDS = 3, 0
calls, real = itertools.count(), rows.add
rows.add = lambda *given: os._exit(0) if next(calls) == 4 else real(*given)
agent_hook.run("{event}", ["hook"])
"""


@pytest.fixture
def team(repo):
    repo.load(*(record_json(id=f"n{n}", key=f"n{n}", body=f"Note {n} on zebras.\n") for n in range(8)))
    repo.write(CURE, "--key", "cure", "--symptom", ERROR, env={"MEM_AGENT": "claude-code"})
    repo.mem("pin", repo.write(PINNED)["id"])
    repo.commit()
    return repo


@pytest.fixture
def parsed(monkeypatch):
    files, parse = [], record_file.parse
    monkeypatch.setattr(record_file, "parse", lambda data: files.append(data) or parse(data))
    return files


def cut_off(chat, event, **given):
    program = CUT_OFF.format(event=event)
    done = subprocess.run(
        [sys.executable, "-c", program], input=json.dumps(chat.common | given).encode(), capture_output=True
    )
    assert done.stdout == done.stderr == b""


def count(repo, table):
    with closing(sqlite3.connect(repo.state / "index.sqlite")) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def worktree(repo):
    repo.git("worktree", "add", "-q", "../other")
    return Repo(repo.path.parent / "other")


def test_hooks_that_are_cut_off_build_the_index_between_them(team, parsed):
    chat = Chat(team)
    (team.state / "index.sqlite").unlink()
    cut_off(chat, "start")
    assert count(team, "records") == 4
    cut_off(chat, "prompt", prompt="what of zebras")
    assert count(team, "records") == 8
    answer = chat.fails("make")
    assert CURE in answer and PINNED in answer and len(parsed) == 2
    assert chat.fails("make") == "" and len(team.keys()) == 10


def test_an_unfinished_update_is_not_trusted_when_the_files_go_back(team):
    before = team.keys()
    team.found("zebras")
    for number in range(8):
        copy = team.record_file(f"n{number}").read_text().replace(f"n{number}", f"copy{number}")
        team.put({f".mem/records/copy{number}.md": copy})
    cut_off(Chat(team), "start")
    assert count(team, "records") == 14
    team.git("clean", "-fq")
    assert team.keys() == before


def test_a_new_worktree_parses_only_what_differs(team, parsed):
    other = worktree(team)
    team.write("Only here, and never committed", "--key", "mine")
    other.replace(other.record_file("n1").relative_to(other.path), "zebras", "okapis")
    before = team.keys()
    parsed.clear()
    assert CURE in Chat(other).fails("make") and len(parsed) == 1
    assert other.found("okapis") == ["n1"] and team.found("okapis") == []
    assert other.keys() == [key for key in before if key != "mine"]


@pytest.mark.parametrize("kept", [0, 100, 9000, -4096])
def test_a_new_worktree_does_not_depend_on_another_index(team, kept):
    before, index = team.keys(), team.state / "index.sqlite"
    index.write_bytes(index.read_bytes()[:kept])
    other = worktree(team)
    assert other.keys() == before and count(other, "records") == 10
