"""A write outlives its checkout."""

import pytest
from support import Repo, tree


def in_a_removed_worktree(repo):
    repo.git("worktree", "add", "-q", "../linked")
    linked = Repo(repo.path.with_name("linked"))
    record = linked.write("Feed the gnu first", "--key", "gnu")
    assert repo.json("status")["lost"] == []
    repo.git("worktree", "remove", "--force", linked.path)
    return record


def before(*commands):
    def lose(repo):
        record = repo.write("Feed the gnu first", "--key", "gnu")
        for command in commands:
            repo.git(*command.split())
        return record

    return lose


WAYS = {
    "worktree": in_a_removed_worktree,
    "clean": before("clean -fdx"),
    "reset": before("add -A", "reset --hard"),
}


@pytest.mark.parametrize("way", WAYS)
def test_status_names_it_and_restore_brings_it_back(adopted, way):
    record = WAYS[way](adopted)
    assert adopted.json("status")["lost"] == ["gnu"] and "mem restore" in adopted.mem("status").out
    adopted.mem("restore", "gnu")
    assert adopted.read("gnu") == record and adopted.json("status")["lost"] == []
    assert adopted.json("audit", "verify")["verdict"] == "verified"


def test_a_correction_that_was_reset_comes_back_too(adopted):
    adopted.write("Feed the gnu first", "--key", "gnu")
    adopted.commit()
    adopted.write("Feed the gnu last", "--id", "gnu")
    adopted.git("reset", "--hard")
    adopted.mem("restore", "gnu")
    assert adopted.read("gnu")["body"] == "Feed the gnu last"


def test_what_a_commit_or_a_stash_holds_is_not_lost(adopted):
    before("switch -qc work", "add -A", "commit -qm Work", "switch -q main")(adopted)
    adopted.write("Shear the yak last")
    adopted.git("stash", "-u")
    assert adopted.json("status")["lost"] == []


@pytest.mark.parametrize("is_lost", [True, False])
@pytest.mark.parametrize("named", [["gnu"], ["--writer", "tester"]])
def test_erase_reaches_the_copy(adopted, is_lost, named):
    (WAYS["clean"] if is_lost else before())(adopted)
    adopted.mem("erase", *named, "--yes")
    assert not [path for path, data in tree(adopted.path, skip=()).items() if b"gnu first" in data]
    assert adopted.json("status")["lost"] == []
    adopted.mem("restore", "gnu", code=1)


def test_archiving_a_lost_write_ends_the_reminder(adopted):
    WAYS["clean"](adopted)
    adopted.mem("archive", "gnu")
    assert adopted.json("status")["lost"] == [] and adopted.keys("--archived") == ["gnu"]
