"""An old store is upgraded by its first change, and loses nothing."""

import itertools
import os
import shutil
from pathlib import Path

import pytest
from support import Repo, tree

SAMPLES = Path(__file__).parent
BUILD = ".mem/records/agents-build.ecf4b47f.md"


@pytest.fixture(params=["format-1", "format-2"])
def old(request, tmp_path, calendar):
    repo = Repo(shutil.copytree(SAMPLES / request.param / "repo", tmp_path / "shop"))
    calendar.go_to(103 if request.param == "format-1" else 365)
    repo.git("init", "-q")
    repo.commit()
    return repo


def memories(repo):
    return {one["record"]["id"]: (one["record"], one["state"]) for one in repo.json("list", "--all")}


def pin_by_hand(repo):
    repo.replace(BUILD, "attributes:\n", "attributes:\n  mem.pinned: true\n")


def test_reading_changes_nothing(old):
    for command in (["list"], ["search", "build"], ["status"], ["check"], ["sync", "--check"], ["sync"]):
        old.mem(*command)
    assert old.dirty() == []


def test_the_first_change_says_what_to_commit_and_keeps_every_memory(old):
    pin_by_hand(old)
    before = memories(old)
    said = old.mem("write", "Deploy from main only", "--key", "deploy").err
    assert "upgraded to format 3; commit .mem/" in said
    assert [line for line in old.dirty() if ".mem/" not in line and line.split()[-1] not in said] == []
    assert before.items() < memories(old).items()
    assert old.read("agents/build")["attributes"]["mem.pinned"]
    assert b"pnpm build" not in b"".join(tree(old / ".mem", skip=["local"]).values())
    assert "pnpm build" in old.json("history", "agents/build")[0]["record"]["body"]
    assert "upgraded" not in old.mem("write", "Tag each release").err
    old.settle()
    old.commit()
    old.mem("check")
    old.mem("audit", "verify")


def test_edits_and_archivings_that_waited_for_a_sync_reach_the_file(old):
    old.replace(BUILD, "pnpm build", "pnpm compile")
    old.put({f".mem/archived/{old.read('agents/shop')['id']}": ""})
    old.write("Deploy from main only")
    assert old.text("AGENTS.md").startswith("## Build\n")
    assert "pnpm compile" in old.text("AGENTS.md")
    assert old.json("read", "agents/shop", "--all")["state"] == "archived"


def test_an_edit_on_both_sides_keeps_both_texts(old):
    old.replace(BUILD, "pnpm build", "pnpm compile")
    old.replace("AGENTS.md", "pnpm build", "pnpm bundle")
    old.write("Deploy from main only")
    assert "pnpm bundle" in old.read("agents/build")["body"]
    assert [state for one, state in memories(old).values() if "compile" in one["body"]] == ["archived"]


class Killed(BaseException):
    pass


def test_a_kill_at_any_write_loses_nothing_and_the_next_change_finishes(old, tmp_path, monkeypatch):
    from memcli.store import upgrade

    pin_by_hand(old)
    old.replace(BUILD, "pnpm build", "pnpm compile")
    before = {id_: (one["key"], one["body"], state) for id_, (one, state) in memories(old).items()}
    real_upgrade = upgrade.upgrade

    def dying(real, left):
        def call(path, *arguments, **options):
            # Of the many markers, which are all alike, the last stands for the rest.
            is_counted = "/synced/" not in str(path) or len(os.listdir(Path(path).parent)) == 2
            if is_counted and next(left) <= 0:
                raise Killed
            return real(path, *arguments, **options)

        return call

    for writes in itertools.count():
        repo, left = Repo(shutil.copytree(old.path, tmp_path / str(writes))), itertools.count(writes, -1)

        def upgrade_until_killed(*arguments, left=left):
            with monkeypatch.context() as patch:
                for name in ("replace", "unlink"):
                    patch.setattr(os, name, dying(getattr(os, name), left))
                real_upgrade(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(upgrade, "upgrade", upgrade_until_killed)
            try:
                repo.write("Deploy from main only")
                break
            except Killed:
                pass
        repo.write("Tag each release")
        after = {id_: (one["key"], one["body"], state) for id_, (one, state) in memories(repo).items()}
        assert before.items() < after.items()
        assert len(after) == len(before) + 2
        assert repo.read("agents/build")["attributes"]["mem.pinned"]
        assert "format = 3" in repo.text(".mem/config.toml")
        assert "pnpm compile" in repo.text("AGENTS.md")
        assert not any((repo / ".mem/sources").iterdir())
    assert writes > 4


def test_a_branch_from_before_merges_cleanly(old):
    old.git("switch", "-qc", "before")
    pin_by_hand(old)
    old.replace("AGENTS.md", "# Shop", "# Shop\n\nSells hats.")
    old.replace(".mem/records/agents-shop.4eaa72d7.md", "# Shop", "# Shop\n\nSells hats.")
    old.commit()
    old.git("switch", "-q", "main")
    old.write("Deploy from main only")
    old.commit()
    old.git("merge", "-q", "--no-edit", "before")
    assert old.read("agents/build")["attributes"]["mem.pinned"]
    assert old.found("hats") == ["agents/shop"]
    old.mem("check")


def test_two_branches_that_both_upgraded_merge_cleanly(old):
    for branch in ("one", "two"):
        old.git("switch", "-qc", branch, "main")
        old.write(f"Say {branch}", "--key", branch)
        if branch == "one":
            old.mem("pin", "agents/build")
        old.commit()
    old.git("merge", "-q", "--no-edit", "one")
    assert old.read("agents/build")["attributes"]["mem.pinned"]
    assert {"one", "two"} < set(old.keys())
    old.mem("audit", "verify")
