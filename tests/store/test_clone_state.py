"""A clone's state lies outside the working tree."""

import errno
import json
import os
import shutil

import pytest
from support import Repo, tree

from memcli.disk import clone_folder

RULE = "Lesson: never run the migrations against the replica."


def test_nothing_local_is_committed_on_a_branch_older_than_the_store(tmp_path):
    (tmp_path / "old").mkdir()
    repo = Repo(tmp_path / "old")
    repo.git("init", "-q")
    repo.put({"README.md": "Shop\n"}).commit()
    repo.git("branch", "old")
    repo.mem("init")
    repo.write("Start Postgres first", "--key", "k")
    repo.commit()
    repo.mem("learn", RULE)
    repo.mem("status"), repo.read("k"), repo.found("postgres")
    repo.git("switch", "-q", "old")
    assert list(tree(repo.path, skip=[".git"])) == ["README.md"]
    repo.git("switch", "-q", "-")
    assert len(repo.json("review")) == 1


def test_worktrees_share_proposals_and_erasure_but_no_index(repo, tmp_path):
    repo.write("An aardvark digs at night", "--key", "k")
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    side = Repo(tmp_path / "side")
    side.write("An ibex climbs", "--key", "side")
    side.mem("learn", RULE)
    assert (repo.keys(), side.keys(), len(repo.json("review"))) == (["k"], ["k", "side"], 1)
    repo.mem("erase", "k", "--yes")
    assert not [name for name, data in tree(repo / ".git", skip=()).items() if b"aardvark" in data]


def test_a_store_outside_git_keeps_its_proposals_after_git_init(tmp_path):
    (tmp_path / "plain").mkdir()
    plain = Repo(tmp_path / "plain")
    plain.mem("init")
    plain.mem("learn", RULE)
    assert not (plain / ".mem/local").exists()
    plain.git("init", "-q")
    assert len(plain.json("review")) == 1 and not clone_folder.outside_git(plain.path).exists()


@pytest.mark.parametrize("number", [errno.EROFS, errno.EXDEV])
def test_a_write_needs_nothing_from_the_git_folder(repo, monkeypatch, number):
    replace = os.replace

    def refuse(source, target):
        if ".git" in source.parts and (number == errno.EROFS or ".git" not in target.parts):
            raise OSError(number, os.strerror(number))
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    repo.write("An aardvark", "--key", "k")
    assert repo.found("aardvark") == ["k"] and not list(repo.path.rglob("*.tmp"))
    repo.mem("audit", "verify", "--strict")


@pytest.mark.parametrize("is_tracked", [False, True])
def test_what_a_release_left_is_moved_in_unless_it_came_with_the_clone(repo, is_tracked):
    record = repo.write("An aardvark", "--key", "k")
    shutil.rmtree(repo.state)
    (local := repo / ".mem/local").mkdir()
    waiting = [{"text": RULE, "kind": "lesson", "origin": "typed"}]
    recall = {"time": 5, "occasion": "prompt", "about": "digging", "ids": [record["id"]]}
    repo.put(
        {
            local / "proposals.json": json.dumps(
                {"checkout": local.stat().st_ino, "waiting": waiting, "settled": []}
            ),
            local / "edit-1234.md": "A draft",
            local / "reads.jsonl": json.dumps({"operation": "read", "ids": [record["id"]], "time": 5}),
            repo.state / "recalls.jsonl": json.dumps(recall),
        }
    )
    repo.git("add", "-Af" if is_tracked else "-A")
    repo.commit()
    moved = [
        repo.json("review"),
        repo.json("audit", "log", "--operation", "read"),
        [*repo.state.glob("edit-*")],
    ]
    assert list(map(len, moved)) == [0 if is_tracked else 1] * 3
    assert local.exists() == is_tracked and not repo.dirty()
    assert repo.json("status")["recalls"]["lessons"][0]["about"] == ["digging"]
