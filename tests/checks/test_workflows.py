"""The example workflows' shell steps, in shallow clones of a real remote. `gh` and `pipx` are stand-ins."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from support import PROJECT, Repo

WORKFLOWS = PROJECT / "examples/workflows"
# A fork always has a pull request from a branch of the same name. `gh.meanwhile` is what another run does, once.
GH = """#!/bin/sh
case "$2 $*" in
  list*"--state closed"*)
    if [ -e "$0.meanwhile" ]; then mv "$0.meanwhile" "$0.now"; sh "$0.now" >&2; fi
    if [ -e "$0.closed" ]; then cat "$0.closed"; fi ;;
  list*"select(.isCrossRepository | not)"*) if [ -e "$0.create" ]; then echo 1; fi ;;
  list*) echo 99 ;;
  *) for body; do :; done; cat "$body" >> "$0.$2" ;;
esac
"""
# It finds the revision that pipx would install, in a repo that has no tag.
PIPX = """#!/bin/sh
case "$2" in git+file:*) url=${2#git+} ;; *) exit 1 ;; esac
case "$url" in *@*) revision=${url##*@} ;; *) revision=HEAD ;; esac
git ls-remote --exit-code "${url%@*}" "$revision"
"""
DIAGNOSE = """#!/bin/sh
if service=$(sed -n 's/^error: no //p' "$1" | grep .); then
  mem write "Start $service before the tests" --symptom "error: no $service" --tag ci
fi
"""


class Hub:
    """A remote, and a runner for its jobs."""

    def __init__(self, repo, folder):
        repo.git("clone", "-q", "--bare", ".", folder / "remote.git")
        self.remote = Repo(folder / "remote.git")
        self.tools = Repo(folder / "tools").put({"gh": GH, "pipx": PIPX})
        for tool in ("gh", "pipx"):
            (self.tools / tool).chmod(0o755)
        repo.git("clone", "-q", "--bare", ".", folder / "acme/memcli")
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
            "GITHUB_REPOSITORY_OWNER": "acme",
            "GITHUB_SERVER_URL": self.remote.path.parent.as_uri(),
            "GITHUB_RUN_ID": "77",
            "GITHUB_SHA": clone.git("rev-parse", "HEAD"),
            "GITHUB_STEP_SUMMARY": str(self.tools / "summary"),
            "RUNNER_TEMP": str(temp),
        }
        failed, log = False, ""
        for step in steps:
            if failed != (step.get("if") == "failure()"):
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


def failing(repo, tmp_path):
    recipe = (
        'case $$SHARD in 20) e="no Redis";; 21) e="disk full";; *) e="no Postgres";; esac; echo "error: $$e"'
    )
    repo.put({"Makefile": f"test:\n\t@{recipe}; exit 1\n", ".github/diagnose": DIAGNOSE})
    (repo / ".github/diagnose").chmod(0o755)
    repo.commit()
    return Hub(repo, tmp_path)


def test_twenty_failing_jobs_bring_one_lesson_home_in_one_pull_request(repo, tmp_path):
    repo.write("An old lesson", "--key", "old")
    hub = failing(repo, tmp_path)

    def fail(*shards):
        shutil.rmtree(hub.artifacts, ignore_errors=True)
        assert not any(hub.run("lessons.yml", "test", index=shard)[0] for shard in shards)
        hub.passes("lessons.yml", "remember")

    fail(21)
    assert hub.remote.git("branch", "--list", "mem/*") == "", "a failure with no cure opens nothing"
    fail(*range(20))
    [lesson] = hub.remote.clone("first", "--branch", "mem/lessons").records("--tag", "ci")
    assert "Start Postgres" in lesson["body"] and lesson["attributes"]["ci.run_url"].endswith("/runs/77")
    fail(0, 20)
    home = hub.remote.clone("second", "--branch", "mem/lessons")
    assert len(home.records("--tag", "ci")) == 2 and home.read(lesson["key"]) == lesson
    home.mem("check")
    assert hub.tools.text("gh.create").count("## Memories") == 1 and "Start Redis" in hub.tools.text(
        "gh.comment"
    )


def test_a_failure_that_nobody_diagnoses_stores_nothing(repo, tmp_path):
    repo.put({"Makefile": "test:\n\t@echo error: no Postgres; false\n"}).commit()
    hub = Hub(repo, tmp_path)
    assert not hub.run("lessons.yml", "test")[0]
    hub.passes("lessons.yml", "remember")
    assert hub.remote.git("branch", "--list", "mem/*") == ""


def test_runs_that_overlap_lose_no_lesson_and_a_closed_pull_request_stays_closed(repo, tmp_path):
    assert "concurrency:" not in (WORKFLOWS / "lessons.yml").read_text(), "GitHub cancels a job that waits"
    hub = failing(repo, tmp_path)
    other = hub.remote.clone("other")
    other.write("Raise the limit of open files", "--key", "files")
    other.commit()
    hub.tools.put({"gh.meanwhile": f"git -C '{other.path}' push origin HEAD:refs/heads/mem/lessons"})
    hub.run("lessons.yml", "test")
    hub.passes("lessons.yml", "remember")
    both = hub.remote.clone("both", "--branch", "mem/lessons")
    assert both.read("files") and len(both.records()) == 2
    both.mem("audit", "verify")
    (hub.tools / "gh.create").unlink()
    shutil.rmtree(hub.artifacts)
    hub.tools.put({"gh.closed": both.git("rev-parse", "HEAD")})
    hub.run("lessons.yml", "test", index=20)
    hub.passes("lessons.yml", "remember")
    [lesson] = hub.remote.clone("anew", "--branch", "mem/lessons").records()
    assert "Redis" in lesson["body"] and "Redis" in hub.tools.text("gh.create")


@pytest.mark.parametrize("job", ["sync", "maintain"])
def test_what_fails_the_check_is_not_pushed(adopted, tmp_path, job):
    adopted.write("Deploy with the bot's token", "--key", "deploy")
    file = adopted.record_file("deploy")
    file.write_text(file.read_text().replace("bot's token", "token ghp_" + "a1B2c3D4e5F6" * 3))
    adopted.write("Start Postgres first")
    adopted.git("add", "--all")
    adopted.git("commit", "--no-verify", "-m", "As on the website")
    hub = Hub(adopted, tmp_path)
    before = hub.remote.git("show-ref")
    passed, log = hub.run(f"{job}.yml", job)
    assert not passed and file.name in log and hub.remote.git("show-ref") == before


def test_nothing_advises_an_install_by_name_or_by_tag():
    """In a registry, the name is as good as someone else's."""
    advice = re.compile(r"memcli\[|(?:pipx?|tool) install\W+(?:-\S+\W+)*mem|uvx mem|memcli@v|rev: v\d")
    files = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md"), *PROJECT.glob("memcli/**/*.py")]
    assert [file.name for file in (*files, *WORKFLOWS.iterdir()) if advice.search(file.read_text())] == []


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
