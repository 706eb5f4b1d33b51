"""The real Husky, lefthook and pre-commit keep the team's check and mem's, whichever is installed first."""

import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock
from support import AGENTS, Repo, tree

pytestmark = pytest.mark.interop

TEAM = "sh team.sh"
CONFIGS = {
    "husky": {".husky/pre-commit": f"{TEAM}\n"},
    "lefthook": {"lefthook.yml": f"pre-commit:\n  jobs:\n    - name: team\n      run: {TEAM}\n"},
    "lefthook toml": {".lefthook.toml": f'[pre-commit.commands.team]\nrun = "{TEAM}"\n'},
    "pre-commit": {
        ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
        f"  - {{id: team, name: team, language: system, entry: {TEAM}, always_run: true}}\n"
    },
}


@pytest.fixture
def install(request, tmp_path_factory):
    """Runs what a manager's `npm install` or `install` runs. The programs are kept between runs."""
    cache = getattr(request.config, "cache", None)
    folder = cache.mkdir("hook-managers") if cache else tmp_path_factory.getbasetemp() / "hook-managers"
    programs = folder / "node_modules/.bin"
    with FileLock(folder / "lock"):
        if not (programs / "lefthook").exists():
            npm = ["npm", "install", "--prefix", folder, "--no-audit", "--ignore-scripts"]
            subprocess.run([*npm, "husky@9", "lefthook@2"], check=True, capture_output=True)
    commands = {
        "husky": [programs / "husky"],
        "lefthook": [programs / "lefthook", "install"],
        "pre-commit": [sys.executable, "-m", "pre_commit", "install"],
    }
    return lambda repo, manager: subprocess.run(commands[manager.split()[0]], cwd=repo.path, check=True)


@pytest.fixture
def team(tmp_path):
    repo = Repo(tmp_path / "shop").put({"AGENTS.md": AGENTS, "team.sh": ": > .git/ran; test ! -e refuse\n"})
    repo.git("init", "-q")
    return repo


def attempt(repo, files):
    repo.put(files).git("add", "-A")
    done = repo.git("commit", "-m", "Try", check=False)
    if done.returncode:
        repo.git("reset", "-q", "--hard")
    return done


@pytest.mark.parametrize("is_on_already", [True, False])
@pytest.mark.parametrize("manager", CONFIGS)
def test_both_checks_outlive_a_reinstall_and_eject_leaves_the_teams(team, install, manager, is_on_already):
    team.put(CONFIGS[manager]).commit()
    before = tree(team.path)
    if is_on_already:
        install(team, manager)
    team.adopt()
    install(team, manager)
    team.commit()
    (team / ".git/ran").unlink()
    assert "ok     git hook" in team.mem("doctor").out and not (team / ".git/ran").exists()
    assert "x.md:1" in attempt(team, {".mem/records/x.md": "broken"}).stderr
    assert attempt(team, {"refuse": "1"}).returncode == 1
    team.mem("eject")
    assert tree(team.path, skip=(".git", "_")) == before
    assert not any(b"# mem:" in data for data in tree(team / ".git/hooks").values())
    assert attempt(team, {"refuse": "1"}).returncode == 1


@pytest.mark.parametrize("manager", ["husky", "lefthook", "lefthook toml"])
def test_what_is_committed_never_blocks_a_teammate_without_mem(team, install, manager, monkeypatch):
    team.put(CONFIGS[manager]).adopt().commit()
    teammate = team.clone("teammate")
    install(teammate, manager)
    folders = [folder for folder in os.get_exec_path() if not shutil.which("memcli", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    assert attempt(teammate, {".mem/records/x.md": "broken"}).returncode == 0
    assert (teammate / ".git/ran").exists()
    teammate.git("revert", "--no-edit", "HEAD")
    assert teammate.adopt().dirty() == []
    assert attempt(teammate, {".mem/records/x.md": "broken"}).returncode == 1


@pytest.mark.parametrize("manager", ["husky", "lefthook"])
def test_doctor_sees_that_a_manager_has_displaced_the_hook(team, install, manager):
    install(team.adopt().put(CONFIGS[manager]), manager)
    assert "error  git hook" in team.mem("doctor", code=1).out
    team.mem("hook", "install")
    team.mem("doctor")
