import os
import shutil
import time

import pytest
from support import record_json

import memcli


def test_search_follows_the_files(repo):
    repo.commit()
    repo.git("switch", "-c", "side")
    repo.write("aardvark", "--key", "k")
    repo.commit()
    with memcli.Store.open(repo.path) as store:
        file = repo.record_file("k")
        for old, new in [("aardvark", "antelope"), ("antelope", "aardvark")] * 3:
            file.write_text(file.read_text().replace(old, new))
            assert [hit.record.body for hit in store.search(new)] == [new]
        file.rename(file.with_name("any name.txt"))
        assert len(store.search("aardvark")) == 1
        repo.commit()
        repo.git("switch", "main")
        assert store.search("aardvark") == []


@pytest.mark.parametrize("damage", ["garbage", "cut", "deleted", "unwritable"])
def test_a_damaged_index_does_not_matter(repo, damage):
    repo.write("aardvark", "--key", "k")
    repo.found("aardvark")
    index = repo.state / "index.sqlite"
    if damage in ("garbage", "cut"):
        index.write_bytes(b"junk" * 2000 if damage == "garbage" else index.read_bytes()[:9000])
    else:
        shutil.rmtree(index.parent)
    if damage == "unwritable":
        index.parent.write_text("a file, so that not even root can write below it")
    assert repo.found("aardvark") == ["k"] and repo.read("k")


def test_a_broken_record_costs_only_itself(repo):
    repo.write("aardvark", "--key", "k")
    repo.put({".mem/records/bad.md": "---\nid: x\nkey: [\n---\n", ".mem/records/empty.md": ""})
    shutil.copy(repo.record_file("k"), repo / ".mem/records/a copy of the file for k.md")
    listed = repo.mem("list")
    assert len(listed.out.splitlines()) == 1 and ".mem/records/bad.md:4: not valid YAML" in listed.err
    repo.git("add", "-A")
    problems = repo.json("check", code=1)["problems"]
    assert [problem["message"][:14] for problem in problems] == [
        "another file h",
        "not valid YAML",
        "the file is em",
    ]


def test_symlinks_in_the_store_are_not_followed(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    repo.write("text", "--key", "k")
    (repo / ".mem/archived").symlink_to(tmp_path / "elsewhere")
    assert "symlink" in repo.mem("archive", "k", code=2).err
    assert list((tmp_path / "elsewhere").iterdir()) == []


@pytest.mark.parametrize(
    "query",
    [
        "why?",
        "--frozen-lockfile",
        "-x failed",
        '"unclosed',
        "a AND",
        "NOT",
        "*",
        "",
        "c++ (x) [y] key:",
        "'; DROP TABLE",
    ],
)
def test_any_text_is_a_query(repo, query):
    repo.write("aardvark burrows", "--key", "k")
    repo.mem("search", query)
    assert repo.found(f"aardvark {query}") == ["k"]


def test_rare_words_and_short_texts_rank_higher(repo):
    bodies = {
        "both": "postgres tests",
        "long": "postgres " + "filler " * 30,
        "a": "unit tests",
        "b": "more tests",
    }
    repo.load(*(record_json(id=key, key=key, body=body) for key, body in bodies.items()))
    assert repo.found("postgres testing")[0] == "both"
    assert repo.found("postgres") == ["both", "long"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--kind", "fact"], ["new"]),
        (["--kind", "fact", "--kind", "lesson"], ["new", "old"]),
        (["--tag", "DB"], ["old"]),
        (["--path", "app/x.py"], ["old"]),
        (["--path", "apple/x.py"], []),
        (["--writer", "bot"], ["old"]),
        (["--since", "7d"], ["new"]),
        (["--until", "2020-05-05"], ["old"]),
    ],
)
def test_list_search_and_export_share_the_filters(repo, flags, expected):
    attributes = {"mem.tags": ["db"], "mem.paths": ["app/**"], "mem.created_at": "2020-05-05T10:00:00Z"}
    repo.load(record_json(key="old", body="zebra crossings", attributes=attributes))
    repo.write("a zebra has stripes", "--key", "new", "--kind", "fact")
    assert repo.keys(*flags) == sorted(repo.found("zebra", *flags)) == expected
    assert len(repo.mem("export", "--to", "json", *flags).out.splitlines()) == len(expected)


@pytest.mark.parametrize("folder", ["", "team/"])
def test_an_edit_that_keeps_the_size_and_the_date_is_seen(repo, folder):
    repo.write("Use port 5432.", "--key", "port")
    file = repo / f".mem/records/{folder}port.md"
    file.parent.mkdir(exist_ok=True)
    next((repo / ".mem/records").glob("*.md")).rename(file)
    time.sleep(0.03)  # past the tick in which the index trusts no stamp
    assert repo.read("port")["body"].startswith("Use port 5432.")
    before = file.stat()
    with open(file, "r+b") as opened:
        data = opened.read()
        opened.seek(0)
        opened.write(data.replace(b"5432", b"6543"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.read("port")["body"].startswith("Use port 6543.")
