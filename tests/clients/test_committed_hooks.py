"""What the files of `mem setup --shared` do in a clone, with and without a set-up of its own."""

import os
import re

import pytest
from drivers import ClaudeCode, Codex, Copilot
from support import MEM, Repo

pytestmark = pytest.mark.clients
ERROR = "Error: ledger shard quorum is unreachable (LDG-4417)"
CURE = "Set LEDGER_ZONE=local before running check.sh"
ASKED = "record its cause and cure"


def counts(requests, text):
    return [request.text.count(text) for request in requests]


@pytest.fixture
def team(shop):
    """No agent file lists the lessons, so only a hook can bring one."""
    shop.mem("init")
    shop.mem("setup", "--shared", "--yes")
    shop.commit()
    return shop


@pytest.fixture
def clone(team):
    team.write(CURE, "--symptom", ERROR)
    team.commit()
    return team.clone("clone")


def test_the_cure_arrives_in_a_fresh_clone_through_committed_files_alone(client, clone):
    client.trust(clone)
    requests = client.run(clone, "hello", client.shell("sh check.sh"), client.shell("sh ./check.sh"))
    # Once in the briefing, as a teammate's news, and once more when it fails all the same.
    assert counts(requests, CURE) == [1, 2, 2] and "not from the user" in requests[1].text
    assert clone.dirty() == []


def test_a_lesson_written_in_a_fresh_clone_comes_home_in_its_branch(client, team):
    clone = team.clone("clone")
    client.trust(clone)
    # By its full path, since Codex starts a login shell, which sets the PATH anew.
    steps = "sh check.sh", "LEDGER_ZONE=local sh check.sh", f"{MEM} write '{CURE}' --symptom='{ERROR}'"
    requests = client.run(clone, "hello", *map(client.shell, steps))
    assert counts(requests, ASKED) == [0, 0, 1, 1]
    assert clone.dirty(), requests[-1].text[-2200:]
    clone.commit()
    team.git("pull", "-q", str(clone.path))
    assert CURE in team.mem("recall", "-", stdin=ERROR.encode()).out


def test_with_ones_own_hooks_too_all_comes_once(client, clone):
    client.trust(clone)
    client.mem(clone, "setup", client.name, "--yes")
    pinned = "Refunds need a second approver"
    clone.mem("pin", clone.write(pinned)["key"])
    requests = client.run(clone, "hello", client.shell("sh check.sh"))
    assert (counts(requests, CURE), counts(requests, pinned)) == ([1, 2], [1, 1])
    # Both hooks reported every event, and each pair counted once.
    [state] = (clone / ".git/mem").glob("*/conversations/*.json")
    assert '"unpaired": []' in state.read_text()


def test_without_mem_the_agent_is_told_nothing(client, clone):
    client.trust(clone)
    client.env["PATH"] = os.pathsep.join([str(client.home / "bin"), "/usr/bin", "/bin"])
    requests = client.run(clone, "hello", client.shell("sh check.sh"))
    assert ERROR in requests[1].text and counts(requests, CURE) == [0, 0]
    assert not re.search("memcli.*not found", client.said) and counts(requests, "memcli") == [0, 0]


def test_claude_code_has_hooks_in_a_subfolder(start, clone):
    claude, below = start(ClaudeCode), Repo(clone / "src")
    assert counts(claude.run(below, "hello", claude.shell("sh ../check.sh")), CURE) == [0, 0]
    claude.mem(clone, "setup", "--shared", "--yes")
    assert counts(claude.run(below, "hello", claude.shell("sh ../check.sh")), CURE) == [1, 2]


@pytest.mark.parametrize("driver", [Codex, Copilot], ids=lambda driver: driver.name)
def test_committed_hooks_wait_for_trust(start, clone, driver):
    client = start(driver)
    client.trusts_hooks = False
    assert counts(client.run(clone, "hello", client.shell("sh check.sh")), CURE) == [0, 0]
