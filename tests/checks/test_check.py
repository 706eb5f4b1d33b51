import time

import pytest
from support import record_json

from memcli.record import file as record_file


def findings(repo, *options, code=0):
    problems = repo.json("check", *options, code=code)["problems"]
    return [(problem["path"], problem["notice"]) for problem in problems]


@pytest.fixture
def record(repo):
    repo.write("Start Postgres first", "--key", "postgres")
    repo.commit()
    return repo.record_file("postgres").relative_to(repo.path).as_posix()


@pytest.mark.parametrize("hidden", [False, True])
def test_staged_content_is_judged_and_not_the_working_tree(repo, record, hidden):
    good = repo.text(record) + "More.\n"
    for staged, on_disk, expected in [("broken", good, [(record, False)]), (good, "broken", [])]:
        repo.git("update-index", "--no-assume-unchanged", record)
        repo.put({record: staged}).git("add", record)
        if hidden:
            repo.git("update-index", "--assume-unchanged", record)
        repo.put({record: on_disk})
        assert findings(repo, "--staged", code=len(expected)) == expected
        assert findings(repo, code=1 - len(expected)) == ([] if expected else [(record, False)])


def test_a_staged_record_that_is_gone_from_disk_is_judged(repo, record):
    repo.put({record: repo.text(record) + "\n<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n"}).git("add", "-A")
    (repo / record).unlink()
    assert "conflict markers" in repo.mem("check", "--staged", code=1).err


def test_files_that_the_commit_does_not_touch_never_block(repo, record, isolated):
    repo.put({".mem/records/old.md": "broken", ".mem/sources/old.json": "broken"}).commit()
    repo.write("Private", "--private")
    (isolated / "mem/records/mine.md").write_text("broken")
    repo.write("New")
    repo.git("add", "-A")
    repo.put({".mem/config.toml": "[broken", record: "broken"})
    assert findings(repo, "--staged", "--strict") == []


@pytest.mark.parametrize("config", ["[broken", "format = 99"])
def test_a_store_that_cannot_be_opened_blocks_only_the_commit_that_broke_it(repo, record, config):
    repo.put({".mem/config.toml": config}).git("add", "-A")
    assert findings(repo, "--staged", code=1) == [(".mem/config.toml", False)]
    repo.commit()
    repo.put({"app.py": ""}).git("add", "-A")
    assert "not checked: .mem" in repo.mem("check", "--staged", "--strict").err


@pytest.mark.parametrize("name", ["a.md", f"{'z' * 40}.md"])
def test_a_second_file_with_one_id_blocks_whichever_wins(repo, record, name):
    repo.put({f".mem/records/{name}": repo.text(record)}).git("add", "-A")
    assert findings(repo, "--staged", code=1) == [(f".mem/records/{name}", False)]


def test_an_older_rival_for_a_key_blocks_until_the_archive_marker_is_staged(repo, record):
    repo.load(record_json(key="postgres"))
    repo.git("add", "-A")
    repo.mem("archive", "record-1")
    assert "2 live records" in repo.mem("check", "--staged", code=1).err
    repo.git("add", "-A")
    assert findings(repo, "--staged") == []


def test_a_merge_is_not_blocked_by_what_the_other_side_brings(repo, record):
    repo.git("switch", "-qc", "other")
    repo.put({".mem/records/theirs.md": "broken"}).commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "other")
    assert findings(repo, "--staged") == []


def test_new_files_are_a_notice_until_they_are_staged(repo, record):
    repo.write("New", "--key", "new")
    expected = [(repo.record_file("new").relative_to(repo.path).as_posix(), True)]
    assert findings(repo) == findings(repo, "--strict", code=1) == expected
    repo.git("add", "--intent-to-add", ".")
    assert findings(repo, "--staged") == expected
    repo.git("add", ".")
    assert findings(repo, "--strict") == []


def test_only_records_that_differ_from_the_working_tree_are_parsed(repo, monkeypatch):
    repo.load(*(record_json(id=f"id-{n}", key=f"key-{n}") for n in range(5)))
    repo.commit()
    time.sleep(0.05)  # the index reads again a file that was changed in this very tick
    repo.mem("list")
    repo.put({".mem/records/new.md": "staged"}).git("add", "-A")
    (repo / ".mem/records/new.md").unlink()
    parsed, parse = [], record_file.parse
    monkeypatch.setattr(record_file, "parse", lambda data: parsed.append(data) or parse(data))
    repo.mem("check", "--staged", code=1)
    assert set(parsed) == {b"staged"}


def test_annotations_are_escaped(repo, record):
    repo.put({".mem/records/a,b:100%\n::error::.md": "broken"})
    run = repo.mem("check", "--github", code=1)
    error, unstaged = run.out.splitlines()
    place = "file=.mem/records/a%2Cb%3A100%25%0A%3A%3Aerror%3A%3A.md"
    assert error == f"::error {place},line=1,title=mem check::the file does not start with a --- header"
    assert unstaged.startswith(f"::notice {place},title=mem check::") and "\n::" not in run.err
    assert "::notice" not in repo.mem("check", "--github", "--strict", code=1).out


def test_drift_is_judged_on_what_is_staged(repo):
    repo.put({"AGENTS.md": "# Shop\n\nRun make test.\n"}).mem("import")
    repo.commit()
    repo.write("Start Postgres first")
    repo.git("add", "-A")
    repo.mem("sync")
    repo.git("add", ".mem")
    assert findings(repo, "--strict") == []
    assert findings(repo, "--staged") == findings(repo, "--staged", "--strict") == [("AGENTS.md", True)]
    repo.git("add", "-A")
    repo.replace("AGENTS.md", "make test", "make check")
    assert findings(repo, "--strict") == []
    repo.replace("AGENTS.md", "Postgres first", "Postgres 16 first")
    assert findings(repo) == [("AGENTS.md", True)] and findings(repo, "--staged", "--strict") == []
    repo.commit()
    repo.put({"README.md": "Old drift is no fault of this commit.\n"}).git("add", "-A")
    assert findings(repo, "--staged", "--strict") == []


def test_strict_blocks_over_a_notice_in_a_file_of_the_commit(repo):
    repo.put({"AGENTS.md": "# Shop\n\nRun make test.\n"}).write("Start Postgres first")
    repo.settle()
    repo.commit()
    repo.replace("AGENTS.md", "Postgres first", "Postgres 16 first")
    repo.git("add", "-A")
    assert (
        findings(repo, "--staged") == findings(repo, "--staged", "--strict", code=1) == [("AGENTS.md", True)]
    )


def test_each_problem_has_a_code(repo, record):
    repo.put({"AGENTS.md": "# Shop\n\nRun ./go.sh.\n", "go.sh": "go\n"}).mem("import")
    repo.write("It goes", "--key", "goes", "--cite", "go.sh")
    repo.write("Marked", "--key", "marked")
    repo.commit()
    repo.load(record_json(key="postgres"))
    (repo / "go.sh").unlink()
    marked = repo.record_file("marked")
    marked.write_text(marked.read_text() + "\n<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n")
    copy = {f".mem/records/{'z' * 40}.md": repo.text(record)}
    repo.put({".mem/records/a.md": "broken", ".mem/sources/a.json": "broken", **copy})
    assert {problem["code"] for problem in repo.json("check", code=1)["problems"]} == {
        *("invalid-record", "invalid-source", "duplicate-id", "contested-key", "conflict-markers"),
        *("stale-citation", "stale-reference", "out-of-step", "not-staged"),
    }


def test_a_synced_example_repo_passes_a_strict_check(repo):
    repo.put_example().put({"GEMINI.md": "# Mine\n"})
    (repo / "services/api/CLAUDE.md").symlink_to("AGENTS.md")
    repo.mem("import")
    repo.write("Migrate first", "--path", "services/api")
    repo.write("Hooks only", "--path", "**/*.tsx")
    repo.mem("sync")
    repo.git("add", "-A")
    assert findings(repo, "--strict") == findings(repo, "--staged", "--strict") == []
