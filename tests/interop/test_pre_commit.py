"""The real pre-commit tool, which installs mem from .pre-commit-hooks.yaml."""

import re
import subprocess
import sys

import pytest
import yaml
from support import PROJECT, Repo

pytestmark = pytest.mark.interop


def pre_commit(repo, *arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True)


def install_pre_commit(repo):
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=repo.path, check=True)


def test_the_framework_blocks_a_broken_record_and_shows_notices(repo, tmp_path):
    source = Repo(tmp_path / "source").put_project()
    source.git("init", "-q")
    source.commit()
    page = (PROJECT / "docs/reference/hooks-and-ci.md").read_text()
    [config] = re.findall(r"```yaml\n(repos:\n  - repo: https.*?)```", page, re.DOTALL)
    config = re.sub(r"https://\S+", str(source.path), config)
    repo.write("Start Postgres first", "--key", "postgres")
    install_pre_commit(repo.put({".pre-commit-config.yaml": config, "app.py": "1\n"}))
    repo.commit()
    repo.write("Forgotten")
    done = repo.put({"app.py": "2\n"}).git("commit", "-am", "Edit", check=False)
    assert done.returncode == 0 and "not staged" in done.stderr
    repo.record_file("postgres").write_text("broken")
    done = repo.git("commit", "-am", "Break", check=False)
    assert done.returncode == 1 and "does not start with a --- header" in done.stderr


def test_outside_a_commit_the_whole_store_is_checked(repo, mem_on_path):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    # As `mem adopt` leaves it, the tool passes on no file of the store.
    config = {"exclude": r"^\.mem/", "repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    repo.write("Start Postgres first", "--key", "postgres")
    repo.put({".pre-commit-config.yaml": yaml.safe_dump(config)}).commit()
    assert pre_commit(repo, "run", "--all-files").returncode == 0
    repo.record_file("postgres").write_text("broken")
    runs = [pre_commit(repo, "run", "--all-files")]
    repo.commit()
    runs += [
        pre_commit(repo, "run", *how)
        for how in (["--all-files"], ["--from-ref", "HEAD~", "--to-ref", "HEAD"])
    ]
    for done in runs:
        assert done.returncode == 1 and "does not start with a --- header" in done.stdout
    install_pre_commit(repo)
    repo.put({"app.py": "1\n"}).git("add", "app.py")
    done = repo.git("commit", "-m", "Touch no memory", check=False)
    assert done.returncode == 0 and "Passed" in done.stderr


def test_our_hook_still_runs_and_uninstalls_after_the_framework_has_moved_it(repo):
    repo.mem("hook", "install")
    install_pre_commit(repo.put({".pre-commit-config.yaml": "repos: []\n", ".mem/records/x.md": "broken"}))
    repo.git("add", "-A")
    assert "x.md" in repo.git("commit", "-m", "Break", check=False).stderr
    assert not repo.json("hook", "install")["changed"]
    repo.mem("hook", "uninstall")
    repo.commit()
