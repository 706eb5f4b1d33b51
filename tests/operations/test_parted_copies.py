"""A rule that stands in several agent files stays one rule."""

import os
import pty
import subprocess

import pytest
from support import MEM, Repo, tree

CURSOR = ".cursor/rules/tools.mdc"
FILES = {
    "AGENTS.md": "# Shop\n\n- Use pnpm.\n- Never push to main.\n\nKeep each commit small.\n",
    "CLAUDE.md": "# Notes\r\n\r\n* Use **pnpm**\r\n* Never push to main.\r\n\r\nAnswer in short words.\r\n",
    CURSOR: "---\nalwaysApply: true\n---\nWe ship daily. Use pnpm. Ask if in doubt.\n",
}


def started(tmp_path, files):
    (tmp_path / "shop").mkdir()
    repo = Repo(tmp_path / "shop").put(files)
    repo.git("init", "-q")
    repo.commit()
    return repo


@pytest.fixture
def team(tmp_path):
    repo = started(tmp_path, FILES)
    repo.mem("init", "--no-model")
    repo.commit()
    return repo


def parted(repo):
    return [(one["behind"]["path"], one["edited"]["text"]) for one in repo.json("status")["parted"]]


def on_a_terminal(repo, answers, *arguments):
    ours, theirs = pty.openpty()
    os.write(ours, answers.encode())
    subprocess.run([MEM, *arguments], cwd=repo.path, stdin=theirs, stderr=theirs, check=True, timeout=120)
    os.close(ours)
    os.close(theirs)


def test_an_edit_is_named_when_staged_when_committed_and_in_a_clone(team):
    team.replace("AGENTS.md", "pnpm", "bun")
    assert team.json("check", "--staged")["problems"] == []
    team.git("add", "-A")
    team.put({"AGENTS.md": FILES["AGENTS.md"]})
    assert "its copy in CLAUDE.md:3" in team.mem("check", "--staged", "--strict", code=1).err
    team.replace("AGENTS.md", "pnpm", "bun")
    team.commit()
    for repo in (team, team.clone("ci"), team.clone("shallow", "--depth=2")):
        assert [one["code"] for one in repo.json("check")["problems"]] == ["parted-copy"] * 2
        assert "CLAUDE.md:3 from AGENTS.md" in repo.mem("status").out
    assert "fetch-depth: 0" in team.clone("tip", "--depth=1").mem("check", "--strict").err


def test_sync_carries_the_latest_words_over_only_when_told(team):
    for old, new in (("pnpm", "yarn"), ("yarn", "bun")):
        team.replace("AGENTS.md", old, new)
        team.commit()
    before = tree(team.path)
    assert "--carry-over CLAUDE.md:3" in team.mem("sync").err
    team.mem("sync", "--carry-over", "CLAUDE.md", "--dry-run")
    team.mem("sync", "--carry-over", "CLAUDE.md", "--carry-over", "CLAUDE.md:99", code=1)
    team.mem("sync", "--carry-over", "CLAUDE.md", "--keep-apart", "CLAUDE.md:3", code=2)
    assert tree(team.path) == before
    team.mem("sync", "--carry-over", "CLAUDE.md:3", "--carry-over", CURSOR)
    assert team.text("CLAUDE.md") == FILES["CLAUDE.md"].replace("**pnpm**", "bun.")
    assert team.text(CURSOR) == FILES[CURSOR].replace("pnpm", "bun")
    team.mem("check", "--strict")


def test_a_terminal_is_asked_and_copies_kept_apart_stay_so_for_the_team(team):
    team.replace("AGENTS.md", "pnpm", "bun")
    on_a_terminal(team, "y\nn\ny\nn\ny\n", "sync")
    assert "Use bun." in team.text(CURSOR) and team.text("CLAUDE.md") == FILES["CLAUDE.md"]
    team.commit()
    team.replace("CLAUDE.md", "pnpm", "npm")
    team.commit()
    assert parted(team.clone("mate")) == []


def test_a_deletion_and_an_added_sentence_are_carried_over_together(team):
    team.replace("AGENTS.md", "- Use pnpm.\n- Never push to main.", "- Never push to main. Tags are fine.")
    team.mem("sync", "--carry-over", "CLAUDE.md", "--carry-over", CURSOR)
    assert "\r\n\r\n* Never push to main. Tags are fine.\r\n\r\n" in team.text("CLAUDE.md")
    assert team.text(CURSOR) == FILES[CURSOR].replace("Use pnpm. ", "")


def test_of_two_edits_the_later_is_offered_also_after_a_merge(team):
    team.git("switch", "-qc", "topic")
    team.replace("CLAUDE.md", "to main", "to trunk")
    team.commit()
    team.git("switch", "-q", "main")
    team.replace("AGENTS.md", "to main", "to master")
    team.commit()
    team.git("merge", "-q", "--no-edit", "topic")
    assert parted(team) == [("AGENTS.md", "Never push to trunk.")]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "# Rules\n\n1. Never push\n   to _main_.\n2.\xa0Use `pnpm`\n"},
        {"AGENTS.md": "Use pnpm. Never push to main.\n"},
        {"AGENTS.md": FILES["AGENTS.md"] + "\nAnswer in long words.\n"},
        {"CLAUDE.md": "@AGENTS.md\n"},
        {path: text.replace("pnpm", "bun") for path, text in FILES.items()},
    ],
    ids=["reformatted", "regrouped", "never-agreed", "stub", "all-edited"],
)
def test_no_false_alarm(team, files):
    assert parted(team.put(files)) == []


def test_packages_side_by_side_and_texts_held_at_different_times_are_no_copies(team):
    team.put({"a/AGENTS.md": "Listen on port 80.\n", "b/AGENTS.md": "Listen on port 80.\n"}).commit()
    team.replace("a/AGENTS.md", "80", "81")
    team.replace("AGENTS.md", "commit small", "commit whole")
    team.commit()
    assert parted(team.put({"CLAUDE.md": FILES["CLAUDE.md"] + "\r\nKeep each commit small.\r\n"})) == []


def test_a_secret_is_not_quoted(team):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    team.replace("AGENTS.md", "pnpm", f"pnpm {token}")
    assert parted(team) and token not in str(parted(team))


def test_adopt_names_what_a_client_misses_and_yes_adds_no_import(tmp_path):
    repo = started(tmp_path, FILES)
    unseen = {
        (one["client"], one["path"]): one for one in repo.json("adopt", "--yes", "--no-model")["unseen"]
    }
    assert unseen["claude-code", "AGENTS.md"]["lines"] == [6]
    assert "`@AGENTS.md` in CLAUDE.md" in unseen["claude-code", "AGENTS.md"]["mend"]
    assert "--include cursor" in unseen["claude-code", CURSOR]["mend"]
    assert unseen["cursor", "CLAUDE.md"]["lines"] == [6]
    assert repo.text("CLAUDE.md") == FILES["CLAUDE.md"]
    repo.mem(*unseen["claude-code", CURSOR]["mend"].split("`")[1].split()[1:], "--yes")
    still = repo.json("adopt", "--yes", "--no-model")["unseen"]
    assert [one["path"] for one in still if one["client"] == "claude-code"] == ["AGENTS.md"]


def test_adopt_adds_the_import_when_asked(tmp_path):
    repo = started(tmp_path, FILES)
    on_a_terminal(repo, "y\ny\n", "adopt", "--no-model")
    assert repo.text("CLAUDE.md") == "@AGENTS.md\r\n\r\n" + FILES["CLAUDE.md"]
    assert "claude-code does not load rules in AGENTS.md" not in repo.mem("adopt", "--yes", "--no-model").err


def test_adopt_proposes_no_edit_of_a_generated_file(tmp_path):
    repo = started(tmp_path, FILES | {"CLAUDE.md": "<!-- Generated by a tool -->\n\nUse pnpm.\n"})
    unseen = repo.json("adopt", "--yes", "--no-model")["unseen"]
    assert {one["mend"] for one in unseen if one["client"] == "claude-code"} == {
        "CLAUDE.md is generated, so its generator must pass them on"
    }
