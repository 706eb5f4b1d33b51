"""What holds for a write or a filter whichever front end it comes through."""

import pytest

import memcli


@pytest.fixture
def store(repo):
    with memcli.Store.open(repo.put({"src/api/a.py": ""}).path) as opened:
        yield opened


@pytest.mark.parametrize(
    "change", [{"private": True}, {"level": "global"}, {"supersedes": "b"}, {"key": "b"}]
)
def test_a_correction_refuses_what_it_cannot_do(store, change):
    record = store.write("Deploy on Monday", key="a").record
    store.write("Another", key="b")
    with pytest.raises(memcli.BadInput):
        store.write("For my eyes", id=record.id, **change)
    assert store.read(id=record.id) == record


def test_the_version_that_was_read_guards_a_correction(repo, store):
    record = store.write("First", key="k").record
    assert repo.json("read", "k")["version"] == 1
    store.write("Theirs", id=record.id)
    with pytest.raises(memcli.Declined):
        store.write("Mine", id=record.id, expected_version=record.version)
    repo.mem("write", "Mine", "--id", "k", "--expected-version", "1", code=1)
    assert store.read(key="k").body == "Theirs"


def test_a_path_has_one_spelling(repo, store):
    for path in ("./src/api", "src/x/../api/", repo / "src/api"):
        assert store.write("Text", path=path, force=True).record.attributes["mem.paths"] == ["src/api/**"]
    assert len(store.list(path="./src/api/a.py")) == len(store.list(path=repo / "src")) == 3
    for path in ("", "src/../../etc"):
        repo.mem("write", "Text", "--path", path, code=2)


def test_an_empty_list_takes_tags_away(store):
    record = store.write("Text", tag=["db", "db", ""]).record
    assert record.attributes["mem.tags"] == ["db"]
    assert "mem.tags" not in store.write("Text", id=record.id, tag=[]).record.attributes


def test_a_successor_under_another_key_keeps_the_kind(store):
    store.write("We use a queue", key="queue", kind="decision")
    assert store.write("We use a bus", key="bus", supersedes="queue").record.kind == "decision"


def test_an_answer_is_about_what_the_question_names(repo):
    repo.write("Redis listens on port 6379")
    assert repo.json("ask", "which port does MySQL listen on?", code=1) == []
    assert "6379" in repo.mem("ask", "which port does Redis listen on?").out


def test_an_exported_folder_imports_and_says_whose_private_memories_it_has(repo, folder):
    repo.write("For my eyes", "--private")
    repo.mem("export", "--to", "omp", "--private", "--out", folder / "out")
    folder.mem("init")
    said = folder.mem("import", "out", env={"MEM_HOME": str(folder / "home")}).err
    assert "1 created" in said and "private memories of shop" in said


def test_a_write_takes_the_errors_that_should_bring_it_back(repo, store):
    token = "ghp_" + "a1B2" * 9
    record = repo.write("Log in first", "--symptom", f"401 for {token}", "--symptom", "Bad credentials")
    first, second = record["attributes"]["mem.symptoms"]
    assert first.startswith("401 for ") and second == "Bad credentials"
    assert token not in repo.record_file(record["key"]).read_text()
    assert store.write("Start Postgres", symptom="ECONNREFUSED").record.strings("mem.symptoms") == [
        "ECONNREFUSED"
    ]
