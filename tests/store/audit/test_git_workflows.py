"""Honest work never conflicts in .mem/ and never fails the log."""

import pytest
from support import Repo


def work(repo, name):
    repo.write(f"Fact {name}", "--key", f"own-{name}")
    repo.write(f"Port {name}", "--key", "port")
    repo.mem("archive", "old")
    repo.mem("import")
    repo.found("fact")
    return repo.commit(name)


@pytest.fixture
def branches(repo):
    """main and side have each written, superseded, archived and imported the same things. Bodies are near twins."""
    repo.put({"AGENTS.md": "# A\n\none\n\n## B\n\ntwo\n"})
    repo.write("Port 0", "--key", "port")
    repo.write("Old 0", "--key", "old")
    repo.commit("base")
    repo.git("switch", "-c", "side")
    work(repo, "s1")
    repo.write("Fact s2", "--key", "own-s2")
    repo.commit("s2")
    repo.git("switch", "main")
    work(repo, "m1")
    return repo


def verdict(repo, *flags):
    return repo.json("audit", "verify", *flags)["verdict"]


def squash(repo):
    repo.git("merge", "--squash", "side")
    repo.commit("squash")


def test_merge(branches):
    branches.git("merge", "side")
    assert verdict(branches, "--strict", "--against", "side") == "verified"
    branches.write("After the merge")
    assert len(branches.json("audit", "log")[0]["parents"]) == 2


def test_squash_and_work_after_it(branches):
    squash(branches)
    assert verdict(branches) == "verified"
    branches.git("switch", "side")
    branches.write("Fact s3", "--key", "own-s2")
    branches.commit()
    branches.git("switch", "main")
    squash(branches)
    assert verdict(branches, "--against", "side") == "verified"


def test_rebase(branches):
    branches.git("rebase", "main", "side")
    assert verdict(branches, "--against", "main") == "verified"


@pytest.mark.parametrize("flags", [[], ["--no-commit"]])
def test_cherry_pick(branches, flags):
    branches.git("cherry-pick", *flags, "side")
    run = branches.mem("audit", "verify")
    assert "cherry-pick" in run.err and "erified" not in run.err
    branches.mem("audit", "verify", "--strict", code=1)


@pytest.mark.parametrize("flags", [["--no-edit"], ["--no-commit"]])
@pytest.mark.parametrize("commit", ["side", "side~1"])
def test_revert(branches, commit, flags):
    branches.git("switch", "side")
    branches.git("revert", *flags, commit)
    assert verdict(branches) == "notices"
    branches.write("Fact s4")
    branches.commit()
    assert verdict(branches) == "notices"


def test_revert_of_a_merge_and_of_an_edit(branches):
    branches.git("merge", "side")
    branches.git("revert", "--no-edit", "-m", "1", "HEAD")
    branches.write("Corrected", "--id", "own-m1")
    branches.git("revert", "--no-edit", branches.commit())
    assert verdict(branches) == "notices"


@pytest.mark.parametrize("flags", [[], ["--include-untracked"]])
def test_stash(branches, flags):
    branches.write("Corrected", "--id", "own-m1")
    branches.git("stash", *flags)
    branches.write("Meanwhile")
    assert verdict(branches) == "verified"
    branches.git("stash", "pop")
    assert verdict(branches) == "verified"


def test_two_worktrees(branches):
    branches.git("worktree", "add", "../tree", "side")
    other = Repo(branches.path.parent / "tree")
    other.write("In the other tree")
    other.commit()
    branches.git("merge", "side")
    assert verdict(branches) == verdict(other) == "verified"


@pytest.mark.parametrize("flags", [["--depth", "1"], ["-c", "core.autocrlf=true"]])
def test_clones(branches, flags):
    branches.git("merge", "side")
    clone = branches.clone("clone", *flags)
    clone.write("In the clone")
    clone.commit()
    assert verdict(clone, "--against", "origin/main") == "verified"
