"""A key that mem made up is a handy name, and never an identity."""

import pytest
from support import record_json

from memcli.record.names import key_from

NAMESAKES = [
    ("When the tests fail locally, start Postgres", "When the tests fail locally, delete node_modules"),
    ("Before every release: bump the version", "Before every release: tell support"),
]
pytestmark = pytest.mark.parametrize("texts", NAMESAKES)


def bodies(repo):
    return sorted(record["body"].strip() for record in repo.records())


def merged(repo, ours, theirs):
    """Runs each on a branch of its own, and gives what they return."""
    repo.commit()
    repo.git("checkout", "-qb", "side")
    first = ours()
    repo.commit()
    repo.git("checkout", "-q", "-")
    second = theirs()
    repo.commit()
    repo.git("merge", "--no-edit", "side")
    return first, second


def written_apart(repo, texts, *options):
    return merged(repo, lambda: repo.write(texts[0], *options), lambda: repo.write(texts[1], *options))


@pytest.mark.parametrize("kind", ["lesson", "decision"])
def test_namesakes_from_two_branches_both_stand(repo, texts, kind):
    one, other = written_apart(repo, texts, "--kind", kind)
    assert one["key"] == other["key"]
    repo.put({"AGENTS.md": "# Rules\n"})
    for command in ("check", "sync", "resolve"):
        repo.mem(command)
    assert set(texts) <= set(bodies(repo)) and repo.keys("--archived") == []
    assert all(text in repo.text("AGENTS.md") for text in texts)


def test_a_key_that_fits_two_is_refused(repo, texts):
    one, other = written_apart(repo, texts)
    key = one["key"]
    for command in (
        ["read", key],
        ["archive", key],
        ["erase", key, "--yes"],
        ["write", "Something else", "--key", key],
        ["write", "Something else", "--supersedes", key],
    ):
        message = repo.mem(*command, code=2).err
        assert one["id"] in message and other["id"] in message
    repo.write("Something else", "--supersedes", one["id"])
    assert bodies(repo) == sorted(["Something else", texts[1]])
    repo.mem("check")


@pytest.mark.parametrize("option", ["--id", "--key"])
def test_a_correction_does_not_make_the_key_a_chosen_one(repo, texts, option):
    def corrected(text):
        return lambda: repo.write(f"Corrected: {text}", option, repo.write(text)["key"])

    merged(repo, *map(corrected, texts))
    repo.mem("check")
    assert bodies(repo) == sorted(f"Corrected: {text}" for text in texts)


def test_two_corrections_of_one_memory_conflict(repo, texts):
    key = repo.write(texts[0])["key"]
    written_apart(repo, ["One cure", "Another cure"], "--key", key)
    assert "2 live records" in repo.mem("check", "--json", code=1).out


def test_a_chosen_key_conflicts_even_if_it_echoes_the_text(repo, texts):
    written_apart(repo, texts, "--key", key_from(texts[0]))
    assert "2 live records" in repo.mem("check", "--json", code=1).out


def test_a_stored_namesake_hides_no_global_memory(repo, texts):
    key = repo.write(texts[0], "--level", "global")["key"]
    repo.load(record_json(id="from-a-teammate", key=key, body=texts[1]))
    assert bodies(repo) == sorted(texts)


def test_bullets_typed_on_two_branches_both_stand(repo, texts):
    repo.put({"AGENTS.md": "# Rules\n"}).write("Deploy from main")
    repo.mem("sync")
    start = repo.text("AGENTS.md")

    def typed(text):
        repo.replace("AGENTS.md", "- Deploy from main", f"- {text}\n- Deploy from main")
        repo.mem("sync")
        repo.put({"AGENTS.md": start})

    merged(repo, lambda: typed(texts[0]), lambda: typed(texts[1]))
    assert repo.json("status")["conflicts"] == []
    assert repo.keys().count(key_from(texts[0])) == 2


@pytest.mark.parametrize("options", [["--level", "global"], ["--private"], []])
def test_erase_refuses_namesakes_in_any_state(repo, texts, options):
    archived = repo.write(texts[0], "--key", "shared")
    repo.mem("archive", "shared")
    live = repo.write(texts[1], "--key", "shared", *options)
    assert "fits 2 memories" in repo.mem("erase", "shared", "--yes", code=2).err
    assert repo.json("erase", archived["id"], "--yes")["erased"] == [archived["id"]]
    assert repo.read("shared")["id"] == live["id"]
