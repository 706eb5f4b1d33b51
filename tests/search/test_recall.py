"""`mem recall` gives the lessons that apply, or nothing."""

import pytest

LESSONS = {
    "database": "Integration tests fail with connect ECONNREFUSED 127.0.0.1:5433 until you run `make db`.",
    "openssl": "Webpack 4 dies with ERR_OSSL_EVP_UNSUPPORTED on Node 18. Set the legacy OpenSSL provider.",
    "lock": "Never edit the lock file by hand; run pnpm install and commit the result.",
    "release": "Releases are cut on Mondays from the main branch, after the tests have passed.",
}
STEP = "2026-03-02T09:14:07.1234567Z \x1b[32m✓\x1b[0m reports an error if the lock file is missing ({}ms)\n"
ERROR = "2026-03-02T09:14:09.0000000Z \x1b[31mError: connect \x1b[1mECONNREFUSED\x1b[0m 127.0.0.1:5433\n"


@pytest.fixture
def store(repo):
    for key, text in LESSONS.items():
        repo.write(text, "--key", key)
    return repo


def recalled(repo, text):
    return [lesson["key"] for lesson in repo.json("recall", "-", stdin=text.encode())]


def test_a_lesson_comes_with_its_key_title_and_cure(store):
    story = "The importer walks over every row and keeps what it saw. " * 12
    store.write(f"# Imports exhaust the heap\n\n{story}\n\n## Solution\n\nStream the rows.", "--key", "heap")
    [lesson] = store.json("recall", "the importer exhausts the heap on every row")
    assert (lesson["key"], lesson["title"], lesson["cure"]) == (
        "heap",
        "Imports exhaust the heap",
        "Stream the rows.",
    )
    assert (
        store.mem("recall", "importer exhausts the heap").out
        == "- Imports exhaust the heap: Stream the rows. [heap]\n"
    )


@pytest.mark.parametrize(
    "text", ["", "continue", "Yes!", "Error: main", "Error: the disk quota is exceeded", "run the tests"]
)
def test_nothing_is_said_when_nothing_applies(store, text):
    assert recalled(store, text) == []
    assert store.mem("recall", "-", stdin=text.encode()).out == ""


def test_an_error_is_found_in_the_middle_of_five_megabytes(store):
    half = "".join(STEP.format(number) for number in range(28_000))
    assert len(half) > 2_500_000
    assert recalled(store, half + ERROR + half) == ["database"]
    assert recalled(store, half + half + "Tests: 56000 passed, 0 failed\n") == []


def test_a_passing_log_asks_nothing_whatever_it_quotes(store):
    log = "".join(f"tests/test_a.py::test_{at} PASSED\n" for at in range(5))
    assert recalled(store, f"{log}retrying connect ECONNREFUSED 127.0.0.1:5433\n5 passed in 1s\n") == []


def test_each_error_of_a_log_gets_its_lesson(store):
    log = f"$ make\nbuilding\n{ERROR}webpack\nError: ERR_OSSL_EVP_UNSUPPORTED in webpack on Node\nmake: *** Error 1"
    assert sorted(recalled(store, log)) == ["database", "openssl"]


def test_a_symptom_brings_back_a_lesson_that_shares_no_word_with_it(store):
    store.write("Give the container more memory.", "--key", "memory", "--symptom", "Exited with 137")
    assert recalled(store, "step 1\nstep 2\nstep 3\nworker  exited with 137\nmake: *** [all] Error 2\n") == [
        "memory"
    ]


def test_a_prompt_of_many_lines_is_asked_as_it_is(store):
    prompt = "Hello.\n\nI would like to\nedit the lock file by hand,\nand then commit it.\nIs that all right?"
    assert recalled(store, prompt) == ["lock"]


def test_a_rule_is_recalled_with_its_file_and_line(store):
    store.put({"AGENTS.md": "# Rules\n\n- Be kind.\n- Regenerate the protobuf stubs with buf generate.\n"})
    store.mem("import")
    [lesson] = store.json("recall", "how do I regenerate protobuf stubs?")
    assert (lesson["path"], lesson["line"]) == ("AGENTS.md", 4)
    assert "kind" not in lesson["cure"]


@pytest.mark.parametrize(
    "data", [b"\xff\xfe\0error: \x80", b"Error: " + b"a" * 3_000_000, b"error:\n" * 100_000], ids=len
)
def test_any_bytes_are_taken(store, data):
    assert store.json("recall", "-", stdin=data) == []


def test_the_lines_that_end_every_failed_job_recall_nothing(store):
    store.write("Process completed with exit code 2 means that make test found an error.", "--key", "exit")
    ending = "make: *** [Makefile:2: test] Error 1\n##[error]Process completed with exit code 2.\n"
    assert recalled(store, f"a\nb\nc\n{ending}") == []
    assert recalled(store, f"a\n{ERROR}make test found an error\n{ending}") == ["database"]
