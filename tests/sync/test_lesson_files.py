"""Lessons are read where teams keep them."""

import codecs
import random
import time

import pytest
from support import AGENTS, Repo, tree

from memcli.formats import lessons, line_endings
from memcli.formats.lesson_files import is_lesson_file
from memcli.record.model import Address

SOLUTION = """---
title: Pool runs dry: close the cursor
created_date: "2026-03-08"
tags: [postgres, pooling]
symptoms:
  - `QueuePool` limit reached
  - "Requests hang after an hour"
affected_files:
  - api/db.py
---

## Solution

Close each cursor in a finally block.
"""
SKILL = (
    "---\nname: release\ndescription: Use when cutting a release\n---\n\nTag first, then publish the wheel.\n"
)
JULES = """## 2026-02-05 - [Join strings once]
**Learning:** Appending in the render loop allocates.
**Action:** Use a builder.

## 2026-02-07 – Cache the parsed theme
**Learning:** Each request parsed it again.
"""
LEGEND = "# Errors\n\n## Status Definitions\n\n| Status | Meaning |\n|---|---|\n| pending | Open |\n\n"
PATHS = (
    "docs/solutions/db/pool.md",
    ".jules/bolt.md",
    ".learnings/ERRORS.md",
    ".claude/skills/release/SKILL.md",
)
TOKEN = "ghp_" + "Zx81Qw7Lm2Vb9Nc4Rt6Yu3Ik5Op0As8Df1Gh"


def error(number, name="linker-runs-out-of-memory"):
    return (
        f"## [ERR-20260102-{number:03}] {name}\n\n**Logged**: 2026-01-02T10:00:00Z\n**Status**: resolved\n\n"
        f"### Summary\n\nThe build of {name} failed.\n\n"
        f"### Error\n\n```text\n## not a heading\nld: code {number}\n```\n\n"
        f"### Suggested Fix\n\nSplit {name} in two.\n\n### Metadata\n\n"
        "- Related Files: `src/a.c`, src/b.c:12 (the caller)\n- Tags: build, ld\n\n---\n\n"
    )


def read(path, text):
    return [record for _, record in lessons.read(path, text, {}, Address("repo", "shop"))]


def said(record):
    names = ("title", "created_at", "tags", "symptoms", "paths")
    return [record.attributes.get(f"mem.{name}") for name in names]


@pytest.fixture
def team(repo):
    return repo.put(
        dict(zip(PATHS, (SOLUTION, JULES, LEGEND + error(1), SKILL), strict=True)) | {"AGENTS.md": AGENTS}
    )


def test_which_files_hold_lessons():
    assert all(map(is_lesson_file, [*PATHS, ".Jules/a.md", "tasks/lessons.md", ".agents/skills/a/SKILL.md"]))
    others = ["docs/solutions/README.md", ".jules/AGENTS.md", ".claude/skills/a/notes.md", "tasks/todo.md"]
    assert not any(map(is_lesson_file, [*others, "docs/solutions-old/a.md", "templates/.jules/a.md"]))


def test_each_kind_gives_its_title_date_tags_symptoms_and_files():
    assert list(map(said, read(PATHS[0], SOLUTION))) == [
        [
            "Pool runs dry: close the cursor",
            "2026-03-08T00:00:00Z",
            ["postgres", "pooling"],
            ["`QueuePool` limit reached", "Requests hang after an hour"],
            ["api/db.py"],
        ]
    ]
    assert list(map(said, read(PATHS[2], LEGEND + error(1)))) == [
        [
            "linker-runs-out-of-memory",
            "2026-01-02T10:00:00Z",
            ["build", "ld"],
            ["## not a heading ld: code 1"],
            ["src/a.c", "src/b.c"],
        ]
    ]
    assert [said(record)[:2] for record in read(PATHS[1], JULES)] == [
        ["Join strings once", "2026-02-05T00:00:00Z"],
        ["Cache the parsed theme", "2026-02-07T00:00:00Z"],
    ]
    [skill] = read(PATHS[3], SKILL)
    assert (skill.title, skill.text("mem.description")) == ("release", "Use when cutting a release")
    assert read(PATHS[2], error(1, "correction"))[0].title == "The build of correction failed"


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (
            "# Lessons\n\n- Pin Node. It drifts.\n- **Lock first** or lose.\n  - Always.\n",
            ["Pin Node", "Lock first"],
        ),
        (
            "# L\n\n## Pin Node\n- **Context**: drift\n- **Rule**: pin\n\n## Lock\nFirst.\n",
            ["Pin Node", "Lock"],
        ),
        (
            "# L\n\n## Session 2026-02-04: Auth\n\n### Lesson 1: Pin\nA.\n\n### Lesson 2: Lock\nB.\n",
            ["Pin", "Lock"],
        ),
        ("## Pin\n### Problem\nA.\n### Fix\nB.\n## Lock\n### Problem\nC.\n", ["Pin", "Lock"]),
        (
            "## Testing\n\n- Pin Node.\n- Lock first.\n\n## 2026-01-03\n\n- Wait.\n",
            ["Pin Node", "Lock first", "Wait"],
        ),
        ("## Pin\nA rule.\n---\n## Lock\n```\nleft open\n\n## Wait\nC.\n", ["Pin", "Lock", "Wait"]),
        ("# Lessons\n\nKept by hand.\n\n## Rules\n*(none yet)*\n\n## YYYY-MM-DD - Title\nText.\n", []),
    ],
)
def test_a_journal_is_cut_where_its_entries_are(text, titles):
    assert [record.title for record in read("tasks/lessons.md", text)] == titles


def test_any_journal_comes_back_with_the_same_bytes_and_distinct_keys():
    pick = random.Random(1)
    lines = ["# T", "## A", "## A 2", "### Fix", "## [ERR-1] a", "- x", "  y", "```", "---", "", "é", "a: b"]
    read_back = 0
    for _ in range(300):
        text = "".join(pick.choice(lines) + pick.choice(["\n", "\r\n"]) for _ in range(pick.randrange(14)))
        mark, path = pick.choice([b"", codecs.BOM_UTF8]), pick.choice(PATHS)
        for entry in ("", "## [ERR-0] first\n\nDo this.\n\n"):
            data = mark + (entry + text + pick.choice(["", "end"])).encode()
            found = lessons.read(path, *line_endings.to_text(data), Address("repo", "shop"))
            records = [record for _, record in found]
            assert len({record.key for record in records}) == len(records)
            if records or entry:
                assert lessons.write(records) == data
                read_back += 1
    assert read_back > 450  # all with a sure entry, and most of the others


def test_a_named_journal_is_followed_and_comes_back_the_same(repo, tmp_path):
    data = (LEGEND + "".join(error(n, f"step-{n}-of-the-build") for n in range(65))).replace("\n", "\r\n")
    repo.put({PATHS[2]: data})
    assert [record["kind"] for record in repo.records()] == ["lesson"] * 65
    assert repo.json("import", PATHS[2])["unchanged"] == 65
    assert not list((repo / ".mem/records").iterdir())
    assert repo.mem("export", "--to", "lessons").out == repo.text(PATHS[2]) == data
    repo.mem("archive", f"{PATHS[2]}#ERR-20260102-007")
    assert "step-7-of" not in repo.mem("export", "--to", "lessons").out
    assert "--force" in repo.mem("export", "--to", "lessons", "--out", ".", code=1).err


def test_a_journal_from_elsewhere_is_copied_and_stays_out_of_blocks(repo, tmp_path):
    file = tmp_path / "other/.learnings/ERRORS.md"
    file.parent.mkdir(parents=True)
    file.write_bytes(data := (LEGEND + error(1) + error(2, "other-cause-of-it")).encode("utf-16"))
    assert repo.mem("convert", file, "--to", "lessons").data == data
    assert repo.put({"AGENTS.md": AGENTS}).json("import", file, "AGENTS.md")["created"] == 5
    file.unlink()
    repo.settle()
    assert repo.text("AGENTS.md") == AGENTS
    assert repo.mem("export", "--to", "lessons", "--origin", "lessons").data == data


def test_a_plain_import_copies_none_of_them(team):
    team.mem("import")
    assert len(team.keys("--kind", "lesson")) == team.json("import", "--from", "lessons")["unchanged"] == 5
    assert not any(b"kind: lesson" in data for data in tree(team / ".mem").values())


def test_adopt_finds_them_and_entries_flow_in_and_out_on_any_branch(team):
    before = tree(team.path)
    assert team.json("adopt", "--yes", "--no-model")["lessons"] == 5
    team.settle()
    assert {path: tree(team.path)[path] for path in before} == before
    assert team.found("finally block cursor")[0] == PATHS[0]
    assert "Tag first" not in team.mem("export", "--to", "agents-md").out
    team.git("switch", "-qc", "work")
    team.put({PATHS[1]: "## 2026-03-01 - Batch the inserts\nOne by one is slow.\n\n" + JULES})
    team.put({"tasks/lessons.md": "- Pin Node.\n"})
    (team / PATHS[0]).unlink()
    team.commit()
    assert team.keys("--kind", "lesson") == [
        PATHS[3],
        ".jules/bolt.md#batch-the-inserts",
        ".jules/bolt.md#cache-the-parsed-theme",
        ".jules/bolt.md#join-strings-once",
        ".learnings/ERRORS.md#ERR-20260102-001",
        "tasks/lessons.md#pin-node",
    ]
    mate = team.clone("mate")
    assert mate.json("adopt", "--yes", "--no-model")["lessons"] == 6
    assert (mate.dirty(), mate.records()) == ([], team.records())


def test_they_are_archived_and_superseded_but_changed_only_in_their_files(team):
    team.adopt().commit()
    key = ".jules/bolt.md#cache-the-parsed-theme"
    record = team.read(key)
    for command in (
        ["edit", key],
        ["erase", key, "--yes"],
        ["pin", key],
        ["write", "x", "--id", record["id"]],
    ):
        assert ".jules/bolt.md:5" in team.mem(*command, code=1).err
    assert team.dirty() == []
    team.mem("archive", record["id"])
    team.write("Pools are sized by the platform now.", "--supersedes", PATHS[0], "--key", "pool-size")
    assert not {key, PATHS[0]} & set(team.keys())
    team.settle()
    assert team.json("audit", "verify")["verdict"] == "verified"
    team.mem("restore", key)
    assert team.read(key) == record
    team.write("Use a builder for every string in the loop.", "--key", "builder", "--force")
    team.put({PATHS[1]: JULES + "Use a builder for every string in the loop.\n"})
    assert ".jules/bolt.md: this holds the same text" in team.mem("erase", "builder", "--yes").err


def test_a_backup_has_them_and_brings_no_copies_back(team, tmp_path):
    team.adopt().commit()
    for name in ("json", "records"):
        team.mem("export", "--to", name, "--out", tmp_path / name)
        assert b"Use a builder" in b"".join(tree(tmp_path / name).values())
        team.mem("import", tmp_path / name, "--from", name)
    assert team.dirty() == []


def test_secrets_are_masked_and_nothing_outside_the_repo_is_read(team, tmp_path):
    (tmp_path / "away").mkdir()
    (tmp_path / "away/SKILL.md").write_text("A text from outside.\n")
    (team / ".Jules").symlink_to(tmp_path / "away")
    (team / ".claude/skills/away").symlink_to(tmp_path / "away")
    (team / "docs/solutions/away.md").symlink_to(tmp_path / "away/SKILL.md")
    team.put(
        {PATHS[1]: f"## 2026-01-01 - Use {TOKEN}\nExport {TOKEN} first.\n", ".jules/logo.md": b"\xff\0\1"}
    )
    assert ".jules/logo.md: its lessons are left out" in team.mem("adopt", "--yes", "--no-model").err
    assert len(team.keys("--kind", "lesson")) == 4
    index = (team.state / "index.sqlite").read_bytes().lower()
    assert TOKEN[4:].lower().encode() not in index
    assert b"from outside" not in index


def test_a_text_counts_once_and_a_place_can_be_left_out(team):
    team.put({".agents/skills/release/SKILL.md": SKILL, "CLAUDE.md": "@tasks/lessons.md\n"})
    team.put({"tasks/lessons.md": "## Pin Node\n\nIt drifts.\n", "notes/gotchas.md": JULES}).adopt()
    team.put({".mem/config.toml": team.text(".mem/config.toml") + '\n[lessons]\nremove = [".jules"]\n'})
    team.mem("import", "notes", "--from", "lessons")
    assert sorted({key.partition("#")[0] for key in team.keys("--kind", "lesson")}) == [
        ".agents/skills/release/SKILL.md",
        PATHS[2],
        PATHS[0],
        "notes/gotchas.md",
        "tasks/lessons.md",
    ]
    assert len(team.found("pin node drifts")) == 1


def test_a_repo_that_is_itself_a_skill_is_imported_as_a_repo(tmp_path):
    repo = Repo.create(tmp_path / ".claude/skills/release").put({"SKILL.md": SKILL, "AGENTS.md": AGENTS})
    assert [file["path"] for file in repo.json("import")["files"]] == ["AGENTS.md"]
    assert "found no lesson files" in repo.mem("import", "--from", "lessons", code=2).err


def test_they_do_not_fade_and_give_check_nothing_to_say(team):
    team.adopt().commit()
    assert team.json("maintain", "--dry-run", "--as-of", "2030-01-01") == {"archived": [], "review": []}
    assert team.mem("check", "--strict").out == ""


@pytest.mark.parametrize("how", ["archived", "superseded"])
def test_a_retired_lesson_stays_so_when_its_file_moves(team, how, monkeypatch):
    moved = "docs/solutions/elsewhere.md"
    team.adopt().commit()
    team.git("branch", "tidy")
    if how == "archived":
        team.mem("archive", PATHS[0])
    else:
        team.write("Pools are sized by the platform now.", "--supersedes", PATHS[0], "--key", "pool-size")
    team.commit()
    team.git("switch", "-q", "tidy")
    team.git("mv", PATHS[0], moved)
    team.commit()
    assert moved in team.keys("--kind", "lesson")
    team.git("merge", "-q", "--no-edit", "main")
    for one in (team, team.clone("mate")):
        assert moved not in one.keys("--kind", "lesson") + one.found("finally block cursor")
        assert how in one.mem("read", moved, code=1).err
        assert one.json("audit", "verify")["verdict"] == "verified"
    team.settle()
    team.mem("check")
    later = time.time() + 100 * 86_400
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: later)
        assert team.json("audit", "prune", "--days", "90")["pruned"]
    team.git("mv", moved, moved := "docs/solutions/third.md")
    assert moved not in team.keys("--kind", "lesson")
    if how == "archived":
        team.mem("restore", moved)
        assert moved in team.keys("--kind", "lesson")
        problems = team.json("audit", "verify")["problems"]
        assert [one["message"].partition(":")[0] for one in problems] == ["old events were pruned"]


def test_removing_an_archived_twin_leaves_the_other_live(team):
    twin = "docs/solutions/twin.md"
    team.put({twin: SOLUTION}).mem("archive", twin)
    (team / twin).unlink()
    assert PATHS[0] in team.keys("--kind", "lesson")


def test_an_archived_lesson_may_be_edited_in_its_file(team):
    team.adopt().mem("archive", PATHS[0])
    team.put({PATHS[0]: SOLUTION + "One more line.\n"}).settle()
    team.commit()
    assert PATHS[0] not in team.keys("--kind", "lesson") and team.json("check")["problems"] == []
