"""The hooks that `mem setup --shared` commits. tests/clients runs them in the real clients."""

import json
import os
import re
import subprocess

import pytest
from chats import ERROR, hook
from support import MEM, tree

from memcli.agents import clients

CURE = "Set LEDGER_ZONE=local before running check.sh"
FILES = {name: clients.named(name).team_hooks_file for name in clients.WITH_HOOKS}
START = {"session_id": "s", "source": "compact"}


@pytest.fixture
def team(repo):
    repo.mem("pin", repo.write(CURE, "--symptom", ERROR)["key"])
    repo.mem("setup", "--shared", "--yes")
    repo.commit()
    return repo


def findings(repo):
    found = json.loads(repo.mem("doctor", "--json").out)
    return {(one["part"], one["state"]) for one in found if "team" in one["part"]}


@pytest.mark.parametrize("name", [name for name, file in FILES.items() if file.endswith(".json")])
def test_they_answer_in_a_fresh_clone_and_are_silent_without_mem(team, name):
    clone = team.clone("clone")
    commands = re.findall(r'"(command -v .*)"', clone.text(FILES[name]))

    def run(command, path):
        options = {
            "cwd": clone.path,
            "env": os.environ | {"PATH": path},
            "capture_output": True,
            "text": True,
        }
        done = subprocess.run(["/bin/sh", "-c", command], input=json.dumps(START), **options)
        return done.returncode, done.stdout, done.stderr

    assert {run(command, str(clone.path)) for command in commands} == {(0, "", "")}
    [start] = [command for command in commands if " hook start " in command]
    code, out, err = run(start, os.path.dirname(MEM) + os.pathsep + os.environ["PATH"])
    assert (code, err, clone.dirty()) == (0, "", []) and CURE in out


def test_a_client_that_is_not_here_gets_only_the_teams_hooks(repo, isolated, monkeypatch):
    monkeypatch.setattr(clients.Client, "is_installed", lambda _: False)
    repo.mem("setup", "--shared", "--yes")
    assert set(tree(repo.path)) == set(FILES.values()) and set(tree(isolated, ["mem"])) == {".gitconfig"}
    assert not any(os.path.dirname(MEM) in repo.text(file) for file in FILES.values())
    assert json.loads(repo.text(FILES["cursor"]))["version"] == 1
    assert repo.json("setup", "--shared")["files"] == []


@pytest.mark.parametrize("order", [([], ["--shared"]), (["--shared"], [])], ids=["own first", "team first"])
def test_an_event_that_two_hooks_report_counts_once(team, order):
    for _ in range(2):
        assert [CURE in hook(team, "start", START, *flags) for flags in order] == [True, False]
    # One hook alone may report the same event again.
    assert all(CURE in hook(team, "start", START, *order[0]) for _ in range(2))


def test_the_users_hooks_stay_silent_in_a_clone_that_has_only_the_teams(team):
    clone = team.clone("clone")
    assert hook(clone, "start", START, "--client", "codex") == ""
    assert CURE in hook(clone, "start", START, "--client", "codex", "--shared")


def test_only_shared_or_eject_takes_them_out_of_any_clone(team):
    clone = team.clone("clone")
    assert clone.mem("setup", "--remove", "--yes").err.count("--shared") >= len(FILES) and clone.dirty() == []
    clone.mem("eject")
    assert not any(b"memcli" in data for data in tree(clone.path).values())
    team.mem("eject")
    assert not any((team / file.split("/")[0]).exists() for file in FILES.values())


def test_doctor_knows_them(team):
    fine = {(f"{name} team hooks", "ok") for name in FILES}
    team.put({FILES["opencode"]: team.text(FILES["opencode"]).replace("\n", "\r\n")})
    assert findings(team) == fine
    team.put({FILES["claude-code"]: team.text(FILES["claude-code"]).replace(" --shared", "")})
    team.git("rm", "-q", "--cached", FILES["codex"])
    assert findings(team) - fine == {("claude-code team hooks", "notice"), ("codex team hooks", "notice")}
    team.put({FILES["cursor"]: team.text(FILES["cursor"])[:-5]})
    assert FILES["cursor"] in team.mem("doctor", code=1).out


def test_a_file_that_is_anothers_or_leads_outside_costs_only_itself(repo, tmp_path):
    repo.put({FILES["copilot-cli"]: "{}", ".gitignore": ".cursor/\n"})
    (tmp_path / "outside").mkdir()
    (repo / ".opencode").symlink_to(tmp_path / "outside")
    said = repo.mem("setup", "--shared", "--yes", code=1).err
    assert "did not write this" in said and "git ignores this file" in said and "mem-hooks.js" in said
    assert repo.text(FILES["copilot-cli"]) == "{}" and tree(tmp_path / "outside") == {}
    assert "--shared" in repo.text(FILES["codex"])


def test_pools_are_synced_though_the_hook_that_asks_for_it_comes_second(team, tmp_path):
    remote = tmp_path / "pool.git"
    team.git("init", "-q", "--bare", str(remote))
    team.mem("pool", "create", "acme", str(remote))
    team.write("Feed the gnu first", "--pool", "acme")
    before = team.git("ls-remote", str(remote))
    assert CURE in hook(team, "start", START, "--shared") and team.git("ls-remote", str(remote)) == before
    assert hook(team, "start", START, "--pool-sync") == "" and team.git("ls-remote", str(remote)) != before
