"""Claude Code's own memory folder is read in place, as private, until a person shares a note."""

import json
import re
import sys
from pathlib import Path

import pytest
from chats import hook
from support import Repo, tree

from memcli.disk import claude_memory

KEY = "claude-memory/fixtures"
TEXT = "Reseed the walrus fixtures with make reseed before the billing tests."
NOTE = f"---\nname: Walrus fixtures\ndescription: `make reseed`: when\nmetadata:\n  type: project\n---\n\n{TEXT}\n"
INDEX = "# Memory\n\n- [Walrus fixtures](fixtures.md) — reseed first\n"
QUESTION = "how do I reseed the walrus fixtures for the billing tests"
ERROR = "FixtureError: walrus table is empty"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def folder_for(repo, settings):
    return Repo(settings / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo.path)) / "memory")


@pytest.fixture
def notes(adopted, isolated):
    return folder_for(adopted, isolated / ".claude").put({"MEMORY.md": INDEX, "fixtures.md": NOTE})


def told(repo, client, prompt=QUESTION):
    given = {"session_id": prompt, "cwd": str(repo.path), "prompt": prompt}
    return hook(repo, "prompt", given, "--client", client)


def stored(repo, home):
    files = [*repo.path.glob(".mem/**/*"), *home.glob("mem/records/*"), repo / "AGENTS.md"]
    return "".join(file.read_text() for file in files if file.is_file())


def test_codex_is_told_what_claude_learned_and_claude_is_not(adopted, notes):
    adopted.mem("setup", "codex", "--yes")
    assert TEXT in told(adopted, "codex")
    assert "walrus" not in told(adopted, "claude-code")
    notes.put({"MEMORY.md": "- filler\n" * 200 + INDEX})
    assert TEXT in told(adopted, "claude-code", f"{QUESTION} again")


def test_every_reader_sees_the_folder_as_it_stands(adopted, notes):
    assert adopted.found("walrus") == [KEY]
    assert adopted.read(KEY)["body"] == f"{TEXT}\n" and TEXT in adopted.mem("read", KEY).out
    assert TEXT in adopted.mem("recall", QUESTION).out
    notes.replace("fixtures.md", "make reseed before", "just narwhal before")
    assert adopted.found("narwhal") == [KEY]
    notes.put({"topics/deploy.md": "Deploy from the ibex host.\n", "broken.md": b"\0\1ibex"})
    assert adopted.found("ibex") == ["claude-memory/topics/deploy"]
    (notes / "fixtures.md").unlink()
    assert adopted.found("narwhal") == []


def test_an_index_with_text_of_its_own_gives_its_sections(adopted, notes):
    adopted.mem("setup", "codex", "--yes")
    rule = "The okapi importer needs the legacy locale flag."
    notes.put({"MEMORY.md": f"{INDEX}\n## Importer\n\n- {rule}\n"})
    assert adopted.found("okapi") == ["claude-memory/memory/importer"]
    assert rule in told(adopted, "codex", "which locale flag does the okapi importer need")
    assert rule not in told(adopted, "claude-code", "which locale flag does the okapi importer need")


def test_worktrees_share_the_folder_and_another_clone_does_not(adopted, notes, tmp_path):
    adopted.git("worktree", "add", "-q", str(tmp_path / "side"))
    assert Repo(tmp_path / "side").found("walrus") == [KEY]
    assert adopted.clone("other").found("walrus") == []


def test_it_follows_what_moves_the_folder_or_turns_it_off(adopted, isolated, tmp_path):
    home = Repo(isolated)
    folder_for(adopted, tmp_path / "work").put({"a.md": "walrus one\n"})
    assert adopted.found("walrus", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "work")}) == ["claude-memory/a"]
    assert adopted.found("walrus") == []
    home.put({"mine/b.md": "walrus two\n", ".claude/settings.json": '{"autoMemoryDirectory": "~/mine"}'})
    assert adopted.found("walrus") == ["claude-memory/b"]
    assert adopted.found("walrus", env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}) == []
    home.put({"diary/c.md": "walrus three\n"})
    adopted.put({".claude/settings.json": '{"autoMemoryDirectory": "~/diary"}'})
    assert adopted.found("walrus") == ["claude-memory/b"]
    trusted = {"projects": {adopted.path.as_posix(): {"hasTrustDialogAccepted": True}}}
    home.put({".claude.json": json.dumps(trusted)})
    assert adopted.found("walrus") == ["claude-memory/c"]
    adopted.put({".claude/settings.local.json": '{"autoMemoryEnabled": false}'})
    assert adopted.found("walrus") == []


def test_nothing_is_copied_and_no_file_is_changed(adopted, notes, isolated):
    notes.put({"again.md": NOTE.replace("billing tests", "billing test suite")})
    before = tree(notes.path)
    for command in (["sync"], ["import"], ["maintain"], ["consolidate"], ["dedup"], ["status"], ["check"]):
        adopted.mem(*command, code=None)
    for form in ("json", "agents-md"):
        assert "walrus" not in adopted.mem("export", "--to", form, "--private").out.lower()
    adopted.mem("pin", KEY)
    assert adopted.read(KEY)["attributes"]["mem.pinned"]
    assert "never changes" in adopted.mem("write", "Other", "--id", adopted.read(KEY)["id"], code=1).err
    assert "never changes" in adopted.mem("erase", KEY, "--yes", code=1).err
    adopted.mem("archive", KEY)
    assert KEY not in adopted.found("walrus")
    adopted.mem("restore", KEY)
    assert KEY in adopted.found("walrus")
    adopted.write("Seeding is automatic now", "--supersedes", KEY, "--private")
    assert adopted.read(KEY)["body"].startswith("Seeding")
    assert tree(notes.path) == before and "walrus" not in stored(adopted, isolated).lower()


def test_a_note_that_was_imported_shows_once_as_its_file_has_it(adopted, notes):
    adopted.mem("import", str(notes.path))
    notes.replace("fixtures.md", "billing", "narwhal")
    [key] = adopted.found("narwhal")
    assert adopted.found("billing") == [] and adopted.found("make reseed").count(key) == 1
    assert "narwhal" in adopted.mem("export", "--to", "json", "--private").out


def test_a_shared_note_reaches_a_teammate_with_its_symptom_and_shows_once(adopted, notes):
    notes.replace("fixtures.md", "metadata:", "paths: billing/**\nmetadata:")
    adopted.write(f"{TEXT}\n", "--id", adopted.read(KEY)["id"], "--symptom", ERROR)
    before = tree(notes.path)
    assert adopted.mem("share", KEY, "--repo").out == "fixtures\n"
    assert adopted.found("walrus") == ["fixtures"] and tree(notes.path) == before
    adopted.mem("audit", "verify")
    assert "tester" in adopted.mem("history", "fixtures").out
    adopted.commit()
    teammate = adopted.clone("teammate")
    assert TEXT in teammate.mem("recall", ERROR).out
    assert teammate.read("fixtures")["attributes"]["mem.paths"] == ["billing/**"]
    assert "claude" not in teammate.record_file("fixtures").read_text()

    notes.replace("fixtures.md", "make reseed before", "just narwhal before")
    assert adopted.found("narwhal") == [KEY]
    assert "another memory" in adopted.mem("share", KEY, "--repo", code=1).err
    adopted.mem("archive", "fixtures")
    adopted.mem("share", KEY, "--repo")
    assert adopted.found("walrus") == adopted.found("narwhal") == ["fixtures"]


def test_a_private_record_and_a_personal_rule_move_to_the_team(adopted):
    adopted.write(TEXT, "--key", "seed", "--private", "--symptom", ERROR, "--path", "billing/**")
    editor = "## Editor\n\nI type in vim.\n"
    adopted.put({"CLAUDE.local.md": f"## Sandbox\n\nThe sandbox is called heron.\n\n{editor}"})
    adopted.mem("share", "seed", "--repo")
    assert "CLAUDE.local.md" in adopted.mem("share", "claude-local/sandbox", "--repo").err
    assert adopted.found("walrus") == ["seed"] and adopted.found("heron") == ["sandbox"]
    assert adopted.text("CLAUDE.local.md") == editor
    assert all(words in adopted.record_file("seed").read_text() for words in (ERROR, "billing/**"))
    assert "not private" in adopted.mem("share", "seed", "--repo", code=2).err


def test_sharing_what_the_team_has_adds_only_its_symptom(adopted):
    adopted.write(TEXT, "--key", "seed")
    adopted.write(TEXT, "--key", "seed", "--private", "--symptom", ERROR, "--force")
    adopted.mem("share", "seed", "--repo")
    assert adopted.found("walrus") == ["seed"] and ERROR in adopted.record_file("seed").read_text()


def test_no_secret_is_shared_even_one_that_was_allowed_in_private(adopted, notes, isolated):
    notes.put({"login.md": f"Log in to the registry with {TOKEN} first.\n"})
    assert TOKEN not in adopted.mem("read", "claude-memory/login").out
    adopted.write(f"The bot pushes with {TOKEN}", "--key", "bot", "--private", "--allow-secret")
    for key in ("claude-memory/login", "bot"):
        adopted.mem("share", key, "--repo")
    assert all(TOKEN not in adopted.record_file(key).read_text() for key in ("login", "bot"))


def test_an_agent_may_not_share(adopted, notes):
    run = adopted.mem("share", KEY, "--repo", env={"CODEX_THREAD_ID": "1"}, code=1)
    assert "only a person" in run.err and adopted.dirty() == [] and adopted.found("walrus") == [KEY]


@pytest.mark.skipif(sys.platform == "win32", reason="the path is a POSIX one")
def test_a_long_path_gets_the_name_that_claude_code_gives_it(isolated):
    name = claude_memory.folder_of(Path("/tmp/tmp.kDxApPjcL6/é😀_" + "a" * 210)).parent.name
    assert name == "-tmp-tmp-kDxApPjcL6-----".ljust(200, "a") + "-7fqrof"
