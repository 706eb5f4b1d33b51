import pytest
from support import Repo, record_json, tree

SECRET = "The zebra lives at number nine"


def traces(repo, home):
    files = tree(repo.path, skip=[".git"]) | tree(repo.state) | tree(home / "mem", skip=())
    return [
        path
        for path, data in files.items()
        if "zebra" in path or (isinstance(data, bytes) and b"zebra" in data.lower())
    ]


def test_no_byte_of_it_is_left(repo, isolated):
    repo.put_example().mem("import")
    before = tree(repo.path)
    first = repo.write("A zebra lived at number one", "--key", "address")
    repo.write("A zebra lived at number two", "--id", "address")
    last = repo.write(SECRET, "--key", "address", "--title", "Zebra")
    repo.load(
        record_json(id="source", key="source"),
        record_json(
            id="sum-1",
            key="sum",
            kind="summary",
            body="All on zebras",
            supersedes=["source"],
            attributes={"mem.links": [last["id"]]},
        ),
    )
    repo.mem("sync")
    repo.commit()
    assert repo.found("zebra") and "zebra" in repo.text("AGENTS.md")
    assert "--yes" in repo.mem("erase", "address", code=1).err and repo.read("address")
    run = repo.mem("erase", "address", "--yes", "--json")
    assert sorted(run.json["erased"]) == sorted([first["id"], last["id"], "sum-1"])
    assert "git filter-repo --invert-paths --path .mem/records/" in run.err
    assert traces(repo, isolated) == [] and tree(repo.path) == before and repo.read("source")
    repo.mem("audit", "verify", "--strict")


@pytest.mark.parametrize("key", ["agents/where", "memories/where", "memory/where"])
def test_an_imported_memory_leaves_its_file_and_its_twins(repo, isolated, key):
    files = {
        "AGENTS.md": f"# A\n\n## Where\n\n{SECRET}\n\n## B\n",
        "CLAUDE.local.md": f"## Mine\n\n{SECRET}\n",
        "memories/where.md": SECRET,
        "memory.jsonl": f'{{"type":"entity","name":"where","entityType":"t","observations":["{SECRET}"]}}\n',
    }
    repo.put(files).mem("import")
    repo.mem("erase", key, "--yes")
    assert traces(repo, isolated) == [] and repo.text("AGENTS.md") == "# A\n\n## B\n"
    repo.mem("sync")
    assert "was erased" in repo.put(files).mem("import", code=1).err
    assert not any(SECRET.encode() in data for data in tree(repo / ".mem").values())


def test_a_writers_memories_can_be_taken_along_and_erased(repo, tmp_path, isolated):
    bot = {"env": {"MEM_AGENT": "bot"}}
    repo.write("Someone else's claim", "--key", "claim")
    for key, flags in {"claim": [], "private": ["--private"], "archived": []}.items():
        repo.write(f"The zebra is {key}", "--key", key, *flags, **bot)
    repo.mem("archive", "archived", **bot)
    repo.mem("export", "--to", "json", "--writer", "bot", "--all", "--private", "--out", tmp_path / "out")
    repo.mem("erase", "--writer", "bot", "--yes")
    assert traces(repo, isolated) == [] and (repo.keys(), repo.keys("--archived")) == ([], ["claim"])
    assert "was erased" in repo.mem("import", tmp_path / "out", code=1).err and traces(repo, isolated) == []
    other, home = Repo.create(tmp_path / "other/shop"), {"MEM_HOME": str(tmp_path / "home")}
    other.mem("import", tmp_path / "out", env=home)
    found = {
        one["record"]["key"]: (one["store"], one["state"]) for one in other.json("list", "--all", env=home)
    }
    assert found == {
        "claim": ("repo", "live"),
        "private": ("private", "live"),
        "archived": ("repo", "archived"),
    }


def test_a_merge_cannot_bring_it_back_unnoticed(repo, isolated):
    record = repo.write(SECRET, "--key", "k")
    repo.commit()
    repo.git("switch", "-c", "side")
    repo.write(f"{SECRET} still", "--id", "k")
    repo.commit()
    repo.git("switch", "main")
    repo.mem("erase", "k", "--yes")
    repo.commit()
    repo.git("merge", "side", check=False)
    assert repo.found("zebra") == []
    assert (
        "is back" in repo.mem("check", code=1).err and record["id"] in repo.mem("audit", "verify", code=1).err
    )
    repo.mem("erase", record["id"], "--yes")
    assert traces(repo, isolated) == []


def test_other_places_that_hold_the_text_are_named(repo):
    repo.write(SECRET, "--key", "k")
    repo.put({"GEMINI.md": f"Note: {SECRET}.\n"})
    assert "GEMINI.md: this holds the same text" in repo.mem("erase", "k", "--yes").err


def test_another_keys_text_survives_and_a_writers_proposals_do_not(repo, isolated):
    bob = {"env": {"MEM_AGENT": "bob"}}
    repo.write("Use the Makefile for every build", "--key", "build")
    repo.write(SECRET, "--key", "oops", "--supersedes", "build")
    repo.mem("erase", "oops", "--yes")
    assert repo.keys("--archived") == ["build"]
    repo.mem("learn", "Lesson: Always ring the zebra before touching the billing tables.", **bob)
    repo.write("Anything at all", **bob)
    assert traces(repo, isolated)
    repo.mem("erase", "--writer", "bob", "--yes")
    assert traces(repo, isolated) == []
