import time

import pytest
from support import record_json, tree
from writers import run_side_by_side

import memcli


def test_a_write_fills_in_the_rest(repo):
    commit = repo.commit()
    result = repo.json(
        "write", "The cache is flushed on deploy", "--attr", "n=3", "--attr", "s=no", env={"MEM_AGENT": "bot"}
    )
    record = result["record"]
    assert (result["outcome"], result["conflicts"]) == ("created", [])
    assert (record["key"], record["kind"]) == ("cache-flushed-on-deploy", "lesson")
    assert record["written_by"] == {"type": "agent", "name": "bot"}
    assert (
        record["attributes"].items()
        >= {"n": 3, "s": "no", "vcs.branch": "main", "vcs.commit": commit}.items()
    )
    assert repo.write("Another thing")["written_by"] == {"type": "human", "name": "tester"}


def test_text_comes_from_a_file_or_standard_input(repo):
    repo.put({"note.txt": "café\r\n".encode("utf-16")})
    assert repo.json("write", "--file", "note.txt")["record"]["body"] == "café\r\n"
    assert repo.write("-", stdin=b"  piped\n\n")["body"] == "  piped\n\n"


@pytest.mark.parametrize("kind", ["fact", "status", "lesson", "failure", "made-up"])
def test_a_second_write_supersedes(repo, kind):
    first = repo.write("Node 18", "--key", "node", "--kind", kind, "--tag", "ci")
    second = repo.json("write", "Node 20", "--key", "node")
    assert (second["outcome"], second["record"]["supersedes"]) == ("superseded", first["id"])
    assert [(r["body"], r["kind"], r["attributes"]["mem.tags"]) for r in repo.records()] == [
        ("Node 20", kind, ["ci"])
    ]
    assert "superseded by" in repo.mem("read", first["id"], code=1).err
    assert repo.read(first["id"], "--all")["body"] == "Node 18"


@pytest.mark.parametrize("kind", ["event", "decision"])
def test_a_second_write_appends_and_is_never_edited(repo, kind):
    first = repo.write("Deployed v1", "--key", "deploys", "--kind", kind)
    second = repo.write("Deployed v2", "--key", "deploys")
    assert repo.read("deploys") == second and len(repo.records()) == 2
    assert "never edited" in repo.mem("write", "x", "--id", first["id"], code=1).err
    refused = repo.mem("archive", "deploys", code=2).err
    assert first["id"] in refused and second["id"] in refused


def test_the_same_event_twice_is_two_events(repo):
    for _ in range(2):
        repo.write("The build broke", "--kind", "event")
    assert len(repo.records()) == len(repo.found("build")) == 2


@pytest.mark.parametrize("kind", ["rule", "entity"])
def test_a_second_write_updates_in_place(repo, kind):
    first = repo.write("Tabs", "--key", "style", "--kind", kind)
    second = repo.json("write", "Spaces", "--key", "style")
    assert (second["outcome"], second["record"]["id"], second["record"]["version"]) == (
        "updated",
        first["id"],
        2,
    )


def test_a_made_key_never_retires_another_memory(repo):
    start = "Run every database migration inside one transaction"
    repo.write(f"{start} on Postgres")
    repo.write(f"{start} unless it builds an index for MySQL")
    assert len(set(repo.keys())) == 2
    assert repo.json("write", f"{start} on Postgres")["outcome"] == "duplicate"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "no text"),
        (["x", "--key", "taken", "--kind", "fact"], "of kind lesson"),
        (["x", "--key", "a\nb"], "one line"),
        (["x", "--attr", "oops"], "NAME=VALUE"),
        (["x", "--importance", "2"], "from 0 to 1"),
        (["x", "--ttl", "soon"], "duration"),
        (["x", "--expires-at", "2026-13-45"], "date"),
        (["x", "--level", "team"], "not a level"),
        (["{", "--content-type", "application/json"], "not valid JSON"),
        (["--file", "absent.md"], "absent.md"),
    ],
)
def test_a_bad_write_names_the_cause_and_stores_nothing(repo, arguments, cause):
    repo.write("first", "--key", "taken")
    assert cause in repo.mem("write", *arguments, code=2).err
    assert len(repo.records("--all")) == 1


@pytest.mark.parametrize("key", ["../../escape", "/etc/x", "CON", "日本語" * 60, "..", "A b/c"])
def test_any_key_stays_inside_the_store(repo, key):
    repo.write("text", "--key", key)
    assert repo.read(key)["key"] == key
    assert len(list((repo / ".mem/records").glob("*.md"))) == 1 and tree(repo.path.parent) == {}


def test_the_narrowest_level_wins(repo):
    repo.commit()
    for level in ("global", "project", "repo", "branch"):
        repo.write(f"indent for the {level}", "--key", "indent", "--level", level)
        assert repo.read("indent")["address"]["level"] == level
        assert [record["address"]["level"] for record in repo.records()] == [level]
    repo.git("switch", "-c", "other")
    assert [hit["record"]["body"] for hit in repo.json("search", "indent")] == ["indent for the repo"]


def test_private_and_global_memories_stay_out_of_the_repo(repo, tmp_path):
    repo.write("my zebra", "--key", "mine", "--private")
    repo.write("any zebra", "--key", "everywhere", "--level", "global")
    assert sorted(repo.found("zebra")) == ["everywhere", "mine"]
    assert not any(b"zebra" in data for data in tree(repo.path, skip=()).values())
    exported = repo.mem("export", "--to", "json")
    assert exported.out == "" and "2 private" in exported.err
    assert type(repo).create(tmp_path / "other").keys() == ["everywhere"]


def test_archive_and_restore_move_no_file(repo):
    repo.write("text", "--key", "k")
    before = tree(repo / ".mem/records")
    repo.mem("archive", "k")
    assert (repo.keys(), repo.keys("--archived"), repo.found("text")) == ([], ["k"], [])
    assert "mem restore" in repo.mem("read", "k", code=1).err
    repo.mem("restore", "k")
    assert repo.keys() == ["k"] and tree(repo / ".mem/records") == before


@pytest.mark.parametrize("extended_by", ["write", "read", "use"])
def test_only_the_named_action_extends_a_life(repo, monkeypatch, extended_by):
    start = time.time()

    def at_day(day):
        monkeypatch.setattr(time, "time", lambda: start + day * 86_400)

    for key in ("write", "read", "search"):
        repo.write(f"text {key}", "--key", key, "--ttl", "10d", "--extended-by", extended_by)
    at_day(8)
    repo.write("text write", "--key", "write")
    repo.read("read")
    repo.found("search")
    at_day(12)
    assert repo.keys() == ([] if extended_by == "use" else [extended_by])
    at_day(19)
    assert repo.keys() == []
    assert "expired" in repo.mem("read", "read", code=1).err


def test_a_superseding_write_retires_every_rival(repo):
    repo.load(
        *(
            record_json(id=f"rival-{n}", body=str(n), attributes={"mem.created_at": f"2099-01-0{n}"})
            for n in (1, 2)
        )
    )
    assert repo.read("a-key")["body"] == "2"
    assert "2 live records" in repo.mem("check", code=1).err
    assert repo.write("3", "--key", "a-key")["supersedes"] == ["rival-1", "rival-2"]
    repo.mem("check")


def test_edit_raises_the_version_and_keeps_a_broken_edit(repo):
    repo.write("old text", "--key", "k")
    repo.mem("edit", "k", env={"EDITOR": "sed -i -e s/old/new/ -e '2i# a comment'"})
    assert (repo.read("k")["body"], repo.read("k")["version"]) == ("new text", 2)
    assert "# a comment" in repo.record_file("k").read_text()
    failed = repo.mem(
        "edit", "k", env={"EDITOR": "sed -i -e 's/new text/lost/' -e 's/level: repo/level: x/'"}, code=2
    )
    [draft] = repo.state.glob("edit-*")
    assert "lost" in draft.read_text() and draft.name in failed.err and repo.read("k")["body"] == "new text"


def test_eight_processes_lose_no_write(repo):
    run_side_by_side(
        repo,
        [
            [["write", f"Writer {n} made note {turn}", "--key", f"w{n}-{turn}"] for turn in range(25)]
            for n in range(8)
        ],
    )
    assert len(repo.records()) == len(list((repo / ".mem/records").iterdir())) == 200


def test_the_python_api(repo):
    with memcli.Store.open(repo.path) as store:
        first = store.write("Start Postgres first", key="db", attributes={"vcs.pr": 4}).record
        assert store.read("db") == first and store.list(kind="lesson") == [first]
        [hit] = store.search("postgres?")
        assert hit.score > 0 and (hit.record.body, hit.record.address.level) == (
            "Start Postgres first",
            "repo",
        )
        assert store.write("Start it", id=first.id, expected_version=1).record.version == 2
        with pytest.raises(memcli.Declined):
            store.write("Stale", id=first.id, expected_version=1)
        repo.mem("archive", "db")
        with pytest.raises(memcli.NotFound):
            store.read("db")


@pytest.mark.parametrize(("stored", "typed"), [("caf\u00e9", "cafe\u0301"), ("cafe\u0301", "caf\u00e9")])
def test_a_name_is_found_whichever_way_its_accents_are_typed(repo, stored, typed):
    first = repo.write("Order at the counter", "--key", stored, "--tag", stored, "--path", f"{stored}/**")
    assert repo.read(typed)["id"] == first["id"]
    assert repo.keys("--tag", typed) == repo.keys("--path", f"{typed}/menu.md") == [stored]
    second = repo.write("Order at the table", "--key", typed)
    assert (second["key"], second["supersedes"]) == (stored, first["id"])
