"""What a writer is told about a memory that says the same, and the calls that settle it."""

import re
import shlex

import pytest
from support import Repo

OLD = "Start Postgres before the integration tests"
NEW = "The integration tests fail unless Postgres is started"
RULES = """# Shop

## Conventions

- PREFER snapshots over substring assertions
- NEVER update all dependencies in the lockfile, and ALWAYS use
  `cargo update --precise` for a change
- The importer needs Python 3.11
"""


def commands(message):
    return [shlex.split(command) for command in re.findall(r": mem (.*)", message)]


def bodies(repo, *flags):
    return [record["body"].strip() for record in repo.records(*flags)]


def test_a_notice_has_the_text_and_both_calls(repo):
    repo.write("The shop is deployed on Tuesdays")
    old = repo.write(OLD, "--key", "postgres")["id"]
    written = repo.json("write", NEW)
    new = written["record"]["id"]
    assert (written["outcome"], written["similar"], written["conflicts"]) == ("created", [old], [])
    assert written["related"] == [
        {
            "relation": "similar",
            "id": old,
            "key": "postgres",
            "text": OLD,
            "symptoms": [],
            "path": None,
            "line": None,
            "supersede": {"tool": "write", "arguments": {"id": new, "supersedes": old}},
            "confirm": {"tool": "archive", "arguments": {"id": new, "repeats": old}},
        }
    ]
    assert repo.json("write", "Invoices are rounded to whole cents")["related"] == []


def test_the_printed_command_confirms(repo):
    repo.write(OLD, "--key", "postgres")
    message = repo.mem("write", NEW, env={"MEM_AGENT": "bot"}).err
    assert f"It may repeat postgres: {OLD}\n" in message
    repo.mem(*commands(message)[0], env={"MEM_AGENT": "bot"})
    assert (bodies(repo), bodies(repo, "--archived")) == ([OLD], [NEW])
    assert repo.json("write", OLD)["corroborated_by"] == ["bot"]
    repo.mem("audit", "verify")


@pytest.mark.parametrize("kind", ["lesson", "decision"])
def test_the_printed_command_supersedes_and_keeps_the_cues(repo, kind):
    repo.write(OLD, "--kind", kind, "--symptom", "ECONNREFUSED 5432", "--tag", "db")
    message = repo.mem("write", NEW, "--kind", kind, "--tag", "tests").err
    repo.commit()
    repo.mem(*commands(message)[1])
    [kept] = repo.records()
    assert kept["body"].strip() == NEW
    assert (kept["attributes"]["mem.symptoms"], kept["attributes"]["mem.tags"]) == (
        ["ECONNREFUSED 5432"],
        ["tests", "db"],
    )
    repo.git("add", ".mem")
    repo.mem("check", "--strict")
    repo.mem("audit", "verify")


def test_a_call_that_makes_no_sense_changes_nothing(repo):
    repo.write(OLD, "--key", "old")
    repo.write(NEW, "--key", "mine", "--private")
    assert "itself" in repo.mem("write", "--id", "old", "--supersedes", "old", code=2).err
    assert "own store" in repo.mem("write", "--id", "mine", "--supersedes", "old", code=2).err
    for other in ("old", "mine"):
        assert "own store" in repo.mem("archive", "old", "--repeats", other, code=2).err
    repo.mem("archive", "old", "--repeats", "nothing", code=1)
    assert repo.keys() == ["mine", "old"]


def test_superseding_heeds_the_version_that_was_read(repo):
    repo.write(OLD, "--key", "old")
    repo.write(NEW, "--key", "new")
    repo.write(f"{NEW} first", "--id", "new")
    repo.mem("write", "--id", "new", "--supersedes", "old", "--expected-version", "1", code=1)
    assert repo.keys() == ["new", "old"]


def test_at_most_three_are_named_and_none_that_is_retired(repo):
    for key in "abcde":
        repo.write(f"{OLD} {key * 3}", "--key", key)
    repo.mem("archive", "a")
    assert [one["key"] for one in repo.json("write", NEW)["related"]] == ["b", "c", "d"]


def test_a_long_lesson_is_compared_and_merged_only_with_its_copy(repo):
    log = "\n".join(f"frame{n} called handler{n} in module{n}" for n in range(300))
    story = "# Webhooks are delivered twice\n\nThe gateway retries a webhook when our handler answers late."
    old = repo.write(f"{story}\n\n```\n{log}\n```\n\nStore the delivery id.")
    repo.write("# Slow thumbnails\n\n" + "Resizing on every request starves the image workers. " * 80)
    retold = "# Double webhooks\n\nA late answer makes the gateway retry, so the webhook is delivered twice. "
    [notice] = repo.json("write", retold * 40)["related"]
    assert (
        notice["id"] == old["id"] and notice["text"].startswith("# Webhooks") and len(notice["text"]) <= 600
    )
    assert repo.json("write", old["body"])["outcome"] == "duplicate"
    other_cure = repo.json("write", old["body"].replace("Store the delivery id", "Answer at once"))
    assert (other_cure["outcome"], other_cure["similar"][0]) == ("created", old["id"])


@pytest.fixture
def ruled(tmp_path):
    (tmp_path / "shop").mkdir()
    repo = Repo(tmp_path / "shop").put({"AGENTS.md": RULES})
    repo.git("init", "-q")
    return repo.adopt()


def test_a_rule_of_an_agent_file_is_named_by_its_line(ruled):
    message = ruled.mem("write", "Change the lockfile only with cargo update --precise").err
    assert "It may repeat AGENTS.md:6: NEVER update all dependencies" in message
    assert "snapshots" not in message and "If yours is better, edit AGENTS.md." in message
    [confirm] = commands(message)
    ruled.mem(*confirm)
    assert ruled.records("--kind", "lesson") == []

    [notice] = ruled.json("write", "The importer needs Python 3.12")["related"]
    assert [notice[name] for name in ("relation", "path", "line", "text", "supersede", "confirm")] == [
        *("conflict", "AGENTS.md", 8, "The importer needs Python 3.11", None, None)
    ]


def test_a_rule_is_said_to_differ_by_its_line(ruled):
    ruled.write("The importer needs Python 3.12", "--key", "python")
    [group] = ruled.json("dedup")["groups"]
    assert [(one["path"], one["line"]) for one in group["members"]] == [("AGENTS.md", 8), (None, None)]
    section = group["members"][0]["id"]
    assert "AGENTS.md:5" in ruled.mem("dedup", "--differ", section, "python", code=2).err
    assert ruled.json("dedup", "--differ", "AGENTS.md:8", "python")["groups"] == []


def test_an_entry_of_a_journal_is_named_and_never_swallows_a_write(repo):
    entry = f"## 2025-01-02 - Postgres first\n**Learning:** {OLD}.\n"
    repo.put(
        {".jules/bolt.md": f"## 2025-01-01 - Fonts\n**Learning:** Preload the fonts.\n\n{entry}"}
    ).adopt()
    written = repo.json("write", entry)
    assert written["outcome"] == "created"
    assert [(one["path"], one["line"]) for one in written["related"]] == [(".jules/bolt.md", 4)]
