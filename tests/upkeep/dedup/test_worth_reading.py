"""A standing rule is a duplicate, an opposite is a conflict, and another subject gets no notice."""

import pytest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Always push after committing, without asking", "Never push automatically; ask first"),
        ("Always squash commits when merging", "Never squash; keep every commit when merging"),
        ("We format code with Black", "Code is formatted with Ruff"),
    ],
)
def test_an_opposite_is_a_conflict_and_is_never_confirmed(repo, old, new):
    stored = repo.write(old)
    written = repo.json("write", new)
    assert written["conflicts"] == [stored["id"]] and written["related"][0]["confirm"] is None


def test_what_may_be_an_opposite_is_not_offered_as_a_repeat(repo):
    repo.write("Retry failed uploads in the sync worker")
    [notice] = repo.json("write", "Failed uploads in the sync worker: never retry blindly on quota errors")[
        "related"
    ]
    assert notice["confirm"] is None and notice["supersede"]


@pytest.mark.parametrize("rule", ["Run the linter before committing", "Never edit `vendor/` by hand."])
def test_a_bullet_of_an_agent_file_is_stored_already(repo, rule):
    repo.put({"AGENTS.md": f"# Guide\n\n## Habits\n\n- Keep functions small\n- {rule}\n- Deploy from main\n"})
    before = repo.records()
    run = repo.mem("write", rule)
    assert "stored already" in run.err and "AGENTS.md:6" in run.err and "Deploy" not in run.err
    assert repo.records() == before
    repo.mem("audit", "verify", "--strict")


def test_a_bullet_under_a_forbidding_heading_does_not_swallow_its_opposite(repo):
    repo.put({"AGENTS.md": "# Guide\n\n## Never\n\n- Push straight to main\n- Skip the review\n"})
    written = repo.json("write", "Push straight to main")
    assert written["outcome"] == "created" and written["related"][0]["confirm"] is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Run the linter before committing", "Run the database in Docker"),
        ("The scheduler listens on port 7000", "The gateway listens on port 7100"),
        ("Restart nginx after changing its config", "Restart HAProxy after changing its config"),
    ],
)
def test_another_subject_gets_no_notice_in_a_small_store(repo, old, new):
    repo.write(old)
    assert repo.json("write", new)["related"] == []
