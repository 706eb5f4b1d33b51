"""Writing in a CI job, and importing what many jobs wrote."""

import json

import pytest
from support import record_json

GITHUB = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_SERVER_URL": "https://git.example",
    "GITHUB_REPOSITORY": "acme/shop",
    "GITHUB_RUN_ID": "77",
    "GITHUB_HEAD_REF": "",
}
GITLAB = {"GITLAB_CI": "true", "CI_PIPELINE_URL": "https://git.example/acme/shop/-/pipelines/77"}


@pytest.fixture
def checkout(repo):
    repo.commit()
    clone = repo.clone("ci", "--depth", "1")
    clone.git("checkout", "-q", "--detach")
    return clone


@pytest.mark.parametrize(
    ("env", "branch", "pull_request"),
    [
        (GITHUB | {"GITHUB_REF": "refs/pull/482/merge", "GITHUB_HEAD_REF": "fix/db"}, "fix/db", 482),
        (GITHUB | {"GITHUB_REF": "refs/heads/main"}, "main", None),
        (GITHUB | {"GITHUB_REF": "refs/tags/v1", "GITHUB_EVENT_PATH": "missing.json"}, None, None),
        (GITLAB | {"CI_MERGE_REQUEST_IID": "9", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "fix"}, "fix", 9),
        (GITLAB | {"CI_COMMIT_BRANCH": "main"}, "main", None),
    ],
)
def test_a_write_says_which_job_made_it(checkout, env, branch, pull_request):
    record = checkout.write("Lesson", env=env)
    attributes = record["attributes"]
    assert (attributes.get("vcs.branch"), attributes.get("vcs.pr")) == (branch, pull_request)
    assert attributes["vcs.commit"] == checkout.git("rev-parse", "HEAD")
    assert attributes["ci.run_url"] == env.get(
        "CI_PIPELINE_URL", "https://git.example/acme/shop/actions/runs/77"
    )
    assert record["written_by"] == {
        "type": "service",
        "name": "gitlab-ci" if "GITLAB_CI" in env else "github-actions",
    }


def test_the_event_names_the_pull_request_and_mem_agent_the_writer(checkout, tmp_path):
    (tmp_path / "event.json").write_text(json.dumps({"issue": {"number": 5, "pull_request": {}}}))
    env = GITHUB | {"GITHUB_EVENT_PATH": str(tmp_path / "event.json"), "MEM_AGENT": "fixer"}
    record = checkout.write("Lesson", env=env)
    assert record["attributes"]["vcs.pr"] == 5 and record["written_by"] == {"type": "agent", "name": "fixer"}


def import_deduped(repo, *records):
    file = repo.path.parent / "jobs.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return repo.json("import", file, "--from", "json", "--dedup")


def test_import_keeps_twins_unless_told_to_dedupe(repo):
    repo.load(*(record_json(id=f"id-{n}") for n in range(3)))
    assert len(repo.records()) == 3


def test_dedupe_loses_no_text_and_leaves_no_contested_key(repo):
    old = repo.write("Old", "--key", "a-key")
    shared = {"address": old["address"], "supersedes": old["id"]}
    lessons = [
        record_json(id=f"id-{n}", body=body, **shared) for n, body in enumerate(["A", "A\n", "B", "B"])
    ]
    events = [record_json(id=f"event-{n}", key="ran", kind="event") for n in range(2)]
    assert import_deduped(repo, *lessons, *events)["created"] == 4
    assert repo.keys() == ["a-key", "a-key-2", "ran", "ran"] and repo.read("a-key-2")["body"] == "B"
    repo.mem("check")
    repo.mem("archive", "a-key")
    repo.commit()
    assert import_deduped(repo, *lessons, *events)["unchanged"] == 6 and not repo.dirty()
