"""The real pre-commit tool, which installs mem from .pre-commit-hooks.yaml."""

import subprocess
import sys

import pytest
from support import Repo

pytestmark = pytest.mark.interop


def install_pre_commit(repo):
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=repo.path, check=True)


def test_the_framework_blocks_a_broken_record_and_shows_notices(repo, tmp_path):
    source = Repo(tmp_path / "source").put_project()
    source.git("init", "-q")
    config = f"repos:\n- repo: {source.path}\n  rev: {source.commit()}\n  hooks:\n  - id: mem-check\n"
    repo.write("Start Postgres first", "--key", "postgres")
    install_pre_commit(repo.put({".pre-commit-config.yaml": config, "app.py": "1\n"}))
    repo.commit()
    repo.write("Forgotten")
    done = repo.put({"app.py": "2\n"}).git("commit", "-am", "Edit", check=False)
    assert done.returncode == 0 and "not staged" in done.stderr
    repo.record_file("postgres").write_text("broken")
    done = repo.git("commit", "-am", "Break", check=False)
    assert done.returncode == 1 and "does not start with a --- header" in done.stderr


def test_our_hook_still_runs_and_uninstalls_after_the_framework_has_moved_it(repo):
    repo.mem("hook", "install")
    install_pre_commit(repo.put({".pre-commit-config.yaml": "repos: []\n", ".mem/records/x.md": "broken"}))
    repo.git("add", "-A")
    assert "x.md" in repo.git("commit", "-m", "Break", check=False).stderr
    assert not repo.json("hook", "install")["changed"]
    repo.mem("hook", "uninstall")
    repo.commit()
