"""The example workflows' shell steps, in shallow clones of a real remote. Only `gh` is a stand-in."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from support import PROJECT, Repo

import memcli

WORKFLOWS = PROJECT / "examples/workflows"
INSTALL = f'pipx install "git+https://github.com/YOUR-ORG/memcli@v{memcli.__version__}"'
GH = """#!/bin/sh
case "$2" in
  list) if [ -e "$0.create" ]; then echo 1; fi ;;
  *) for body; do :; done; cat "$body" >> "$0.$2" ;;
esac
"""


class Hub:
    """A remote, and a runner for its jobs."""

    def __init__(self, repo, folder):
        repo.git("clone", "-q", "--bare", ".", folder / "remote.git")
        self.remote = Repo(folder / "remote.git")
        self.tools = Repo(folder / "tools").put({"gh": GH})
        (self.tools / "gh").chmod(0o755)
        self.artifacts = folder / "artifacts"
        self.jobs = 0

    def run(self, workflow, name, branch="main", index=0):
        """Whether the job passed, and its log."""
        job = yaml.safe_load((WORKFLOWS / workflow).read_text())["jobs"][name]
        self.jobs += 1
        temp = self.remote.path.parent / f"temp-{self.jobs}"
        temp.mkdir()
        checkout, *steps = job["steps"]
        options = checkout.get("with", {})
        clone = self.remote.clone(
            f"job-{self.jobs}", "--branch", branch, "--depth", options.get("fetch-depth", 1) or 10_000
        )
        if "ref" not in options:
            clone.git("checkout", "-q", "--detach")
        env = os.environ | {
            "PATH": f"{self.tools.path}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_ACTIONS": "true",
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_RUN_ID": "77",
            "GITHUB_SHA": clone.git("rev-parse", "HEAD"),
            "GITHUB_STEP_SUMMARY": str(self.tools / "summary"),
            "RUNNER_TEMP": str(temp),
        }
        failed, log = False, ""
        for step in steps:
            if failed != (step.get("if") == "failure()") or step.get("run") == INSTALL:
                continue
            if "uses" in step:
                path = step["with"]["path"].replace("${{ runner.temp }}", str(temp))
                ends = (path, self.artifacts) if "upload" in step["uses"] else (self.artifacts, path)
                shutil.copytree(*ends, dirs_exist_ok=True)
                continue
            own = job.get("env", {}) | step.get("env", {})
            done = subprocess.run(
                ["bash", "-e", *(["-o", "pipefail"] if "shell" in step else []), "-c", step["run"]],
                cwd=clone.path,
                env=env | {key: re.sub(r"\$\{\{.*\}\}", str(index), value) for key, value in own.items()},
                capture_output=True,
                text=True,
            )
            log += done.stdout + done.stderr
            assert not (failed and done.returncode), log
            failed |= done.returncode != 0
        return not failed, log

    def passes(self, *job, **options):
        passed, log = self.run(*job, **options)
        assert passed, log
        return log

    def propose(self, name, change):
        """Push a pull request's merge commit as the branch `name`."""
        author = self.remote.clone(name)
        author.git("switch", "-qc", "work")
        change(author)
        author.commit()
        author.git("switch", "-q", "main")
        author.git("merge", "-q", "--no-ff", "--no-edit", "work")
        author.git("push", "-q", "origin", f"HEAD:{name}")
        return author


pytestmark = pytest.mark.usefixtures("mem_on_path")


def test_a_pull_request_gets_a_summary_and_annotations(repo, tmp_path):
    repo.commit()
    hub = Hub(repo, tmp_path)
    hub.propose("good", lambda author: author.write("Start Postgres first"))
    hub.passes("check.yml", "check", "good")
    assert "1 added" in hub.tools.text("summary") and "Start Postgres first" in hub.tools.text("summary")
    hub.propose("bad", lambda author: author.put({".mem/records/x.md": "broken"}))
    passed, log = hub.run("check.yml", "check", "bad")
    assert not passed and "::error file=.mem/records/x.md,line=1," in log


def test_a_failed_run_has_its_lesson_in_the_summary(repo, tmp_path):
    repo.write("Start <b>Postgres</b> first", "--key", "db", "--symptom", "ECONNREFUSED 5433")
    repo.put({"Makefile": "test:\n\t@echo Error: connect ECONNREFUSED 5433; false\n"}).commit()
    hub = Hub(repo, tmp_path)
    assert not hub.run("recall.yml", "test")[0]
    assert hub.tools.text("summary") == "    - Start <b>Postgres</b> first [db]\n"


def test_a_contributor_without_mem_gets_a_green_check_and_loses_nothing(repo, tmp_path):
    repo.put({"AGENTS.md": "# Shop\n\n## Tests\n\nRun make test.\n"}).mem("import")
    repo.write("Start Postgres first", "--key", "postgres")
    repo.mem("sync")
    repo.commit()
    hub = Hub(repo, tmp_path)

    def edit(author):
        author.replace("AGENTS.md", "make test.\n", "make check.\n\n## Style\n\nUse tabs.\n")
        author.replace("AGENTS.md", "Postgres first", "Postgres 16 first")

    author = hub.propose("edit", edit)
    assert "::notice file=AGENTS.md" in hub.passes("check.yml", "check", "edit")
    author.git("push", "-q")
    hub.passes("sync.yml", "sync")
    after = hub.remote.clone("after")
    stored = "".join(record["body"] for record in after.records())
    for text in ("make check.", "Use tabs.", "Postgres 16 first"):
        assert text in stored and text in after.text("AGENTS.md")
    after.mem("check", "--strict")
    hub.passes("sync.yml", "sync")
    assert hub.remote.git("rev-parse", "main") == after.git("rev-parse", "HEAD")


def test_twenty_failing_jobs_bring_one_lesson_home_in_one_pull_request(repo, tmp_path):
    repo.write("An old lesson", "--key", "old")
    recipe = 'case $$SHARD in 20) echo "error: no Redis";; 21) ;; *) echo "error: no Postgres";; esac'
    repo.put({"Makefile": f"test:\n\t@{recipe}; exit 1\n"}).commit()
    hub = Hub(repo, tmp_path)

    def fail(*shards):
        shutil.rmtree(hub.artifacts, ignore_errors=True)
        assert not any(hub.run("lessons.yml", "test", index=shard)[0] for shard in shards)
        hub.passes("lessons.yml", "remember")

    fail(21)
    assert hub.remote.git("branch", "--list", "mem/*") == "", "a failure with no lesson opens nothing"
    fail(*range(20))
    [lesson] = hub.remote.clone("first", "--branch", "mem/lessons").records("--tag", "ci")
    assert "no Postgres" in lesson["body"] and lesson["attributes"]["ci.run_url"].endswith("/runs/77")
    fail(0, 20)
    home = hub.remote.clone("second", "--branch", "mem/lessons")
    assert len(home.records("--tag", "ci")) == 2 and home.read(lesson["key"]) == lesson
    home.mem("check")
    assert hub.tools.text("gh.create").count("## Memories") == 1 and "no Redis" in hub.tools.text(
        "gh.comment"
    )


def test_scheduled_maintenance_opens_a_pull_request(repo, tmp_path, mem_on_path):
    repo.write("The freeze is on", "--key", "freeze", "--expires-at", "2020-01-01")
    repo.commit()
    hub = Hub(repo, tmp_path)
    passed, log = hub.run("maintain.yml", "maintain")
    assert passed, log
    assert "freeze" in hub.tools.text("gh.create")
    assert hub.remote.clone("review", "--branch", "mem/maintain").keys("--archived") == ["freeze"]


def test_sync_proposes_its_change_where_main_is_protected(adopted, tmp_path):
    adopted.write("Start Postgres first")
    adopted.commit()
    hub = Hub(adopted, tmp_path)
    hub.remote.put({"hooks/update": '#!/bin/sh\n[ "$1" != refs/heads/main ]\n'})
    (hub.remote / "hooks/update").chmod(0o755)
    for _ in range(2):
        hub.passes("sync.yml", "sync")
    assert "- Start Postgres first" in hub.remote.git("show", "mem/sync:AGENTS.md")
    assert hub.tools.text("gh.create").count("## Memories") == 1
