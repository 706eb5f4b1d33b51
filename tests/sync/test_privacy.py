"""Where a text comes from decides who sees it, and a repo is more than its folder's name."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from support import Repo, record_json, tree

from memcli.agents.clients import every
from memcli.disk.personal import why_private

NOTE = "## Mine\n\nLesson: Never deploy before my quokka is fed.\n"


def is_in_the_store(repo, word="quokka"):
    return word.encode() in b"".join(tree(repo / ".mem", skip=()).values())


def bodies(repo, *options):
    return sorted(record["body"] for record in repo.records(*options))


@pytest.fixture(
    params=[
        "~/.claude/CLAUDE.md",
        "~/.claude/projects/-srv-shop/memory/feeding.md",
        "~/.codex/AGENTS.md",
        "scratch/AGENTS.md",
        "~/.claude/tasks/lessons.md",
    ]
)
def personal(request, repo):
    file = repo / Path(request.param).expanduser()
    repo.put({".gitignore": "scratch/\n", file: NOTE}).commit()
    return file


def test_a_personal_file_is_imported_privately_until_a_person_shares_it(repo, personal):
    given = personal.parent if personal.parent.name == "memory" else personal
    assert "kept private" in repo.mem("import", given).err
    assert repo.dirty() == [] and len(repo.found("quokka")) == 1
    assert repo.json("import", given)["created"] == 0
    assert "only a person" in repo.mem("import", given, "--shared", env={"MEM_AGENT": "bot"}, code=1).err
    repo.mem("import", given, "--shared")
    assert is_in_the_store(repo)
    assert repo.json("import", given)["created"] == 0
    [key] = repo.keys()
    assert "quokka" in repo.read(key)["body"]


@pytest.mark.parametrize("options", [[], ["--shared"]])
def test_what_is_learned_from_a_personal_file_is_private(repo, personal, options):
    [proposal] = repo.json("learn", "--file", personal)
    assert proposal["private"]
    repo.mem("review", "--yes", *options)
    assert bodies(repo) == ["Never deploy before my quokka is fed."]
    assert is_in_the_store(repo) == bool(options)


def test_other_imports_go_to_the_team(repo, isolated):
    Repo(isolated).put({"Downloads/AGENTS.md": NOTE})
    repo.mem("import", isolated / "Downloads")
    repo.load(record_json(body="A zebra from CI"))
    assert is_in_the_store(repo) and is_in_the_store(repo, "zebra")


def test_ignored_records_are_private(repo):
    repo.put({".gitignore": "*.jsonl\n", "mine.jsonl": json.dumps(record_json(body="quokka"))})
    repo.mem("import", "mine.jsonl")
    assert bodies(repo) == ["quokka"] and not is_in_the_store(repo)


def test_an_ignored_lesson_file_is_copied_and_not_followed(repo):
    repo.put({".gitignore": "mine/\n", "mine/lessons.md": "## Feed the quokka\n\nIt bites.\n"}).commit()
    repo.mem("import", "mine", "--from", "lessons")
    assert len(repo.keys()) == 1 and repo.dirty() == []
    repo.mem("import", "mine", "--from", "lessons", "--shared")
    assert len(repo.keys()) == 1 and is_in_the_store(repo)


def test_a_repo_in_a_clients_folder_is_still_the_teams(isolated):
    repo = Repo.create(isolated / ".codex/worktrees/shop").put({"AGENTS.md": NOTE})
    repo.mem("import")
    assert is_in_the_store(repo)


def test_every_clients_folder_is_personal():
    files = {client.folder / "notes.md" for client in every()}
    assert why_private(files, None).keys() == files


def test_adopt_and_export_share_nothing_that_git_ignores(repo):
    ignored = {"CLAUDE.local.md": NOTE, "notes.md": NOTE, "tasks/lessons.md": NOTE}
    repo.put({".gitignore": "\n".join(ignored), "CLAUDE.md": "@notes.md\n", **ignored}).adopt().commit()
    assert repo.git("grep", "quokka", check=False).stdout == ""
    assert "quokka" not in repo.mem("export", "--to", "json").out
    assert "tasks/lessons.md" in repo.mem("export", "--to", "json", "--private").out


def portable(folder, tombstones=(), **items):
    streams = {f"items/{kind}.jsonl": rows for kind, rows in items.items()}
    streams["audit/tombstones.jsonl"] = [{"targetKind": kind, "targetID": id_} for kind, id_ in tombstones]
    files = {path: "\n".join(map(json.dumps, rows)) for path, rows in streams.items()}
    sums = [
        {"path": path, "sha256": hashlib.sha256(text.encode()).hexdigest()} for path, text in files.items()
    ]
    manifest = {"format": "1.1.0", "conformanceLevel": "L0", "files": sums}
    return folder.put({**files, "manifest.json": json.dumps(manifest)}).path


EDGE = {"id": "g", "edgeType": "feeds", "srcEntityID": "n", "dstEntityID": "other"}


def test_a_bundles_sensitive_items_are_private_with_what_is_drawn_from_them(repo, folder):
    bundle = portable(
        folder,
        episode=[
            {"id": "e", "details": "My quokka is ill", "sensitivity": "high"},
            {"id": "p", "details": "The zebra ships", "sensitivity": "low"},
        ],
        fact=[{"id": "f", "text": "A quokka needs pills", "episodeID": "e"}],
        entity=[{"id": "n", "canonicalName": "quokka", "sensitivity": "medium"}],
        edge=[EDGE],
    )
    assert "4 kept private" in repo.mem("import", bundle).err
    assert len(repo.keys()) == 5 and is_in_the_store(repo, "zebra") and not is_in_the_store(repo)
    assert repo.json("import", bundle)["unchanged"] == 5
    repo.mem("import", bundle, "--shared")
    assert len(repo.keys()) == 5 and is_in_the_store(repo)


@pytest.mark.parametrize("was_imported", [False, True])
def test_what_cannot_exist_without_a_deleted_item_stays_out(repo, folder, was_imported):
    chunks = [{"id": "c", "text": "Gone", "resourceID": "r"}, {"id": "d", "text": "Kept", "resourceID": "s"}]
    if was_imported:
        assert repo.json("import", portable(folder, chunk=chunks, edge=[EDGE]))["created"] == 3
    repo.mem("import", portable(folder, [("resource", "r"), ("entity", "n")], chunk=chunks, edge=[EDGE]))
    assert bodies(repo) == ["Kept"]


def without_its_id(repo):
    """As a release made it."""
    repo.put({".mem/config.toml": re.sub(r"(?m)^id = .*\n", "", repo.text(".mem/config.toml"))})


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize("level", ["repo", "branch", "project"])
def test_repos_of_one_name_keep_their_own_private_memories(tmp_path, level, is_older):
    one, other = (Repo.create(tmp_path / name / "api") for name in "ab")
    for repo in (one, other) if is_older else ():
        without_its_id(repo)
    one.commit()
    one.write("Only for a", "--private", "--level", level, "--key", "k")
    other.write("Only for b", "--private", "--level", level, "--key", "k")
    assert (bodies(one), bodies(other), one.dirty()) == (["Only for a"], ["Only for b"], [])
    assert bodies(Repo(shutil.move(one.path, tmp_path / "moved"))) == ["Only for a"]


def test_their_personal_files_stay_apart_too(tmp_path):
    repos = [Repo.create(tmp_path / name / "api") for name in "ab"]
    for repo in repos:
        repo.put({"CLAUDE.local.md": f"# Mine\n\nIn {repo.path.parent.name}\n"}).mem("import")
        (repo / "CLAUDE.local.md").unlink()
    assert [bodies(repo) for repo in repos] == [["# Mine\n\nIn a\n"], ["# Mine\n\nIn b\n"]]


def test_a_clone_and_a_worktree_are_the_same_repo(repo):
    repo.commit()
    repo.write("Mine", "--private")
    repo.git("worktree", "add", "-b", "side", "../side")
    assert bodies(repo.clone("second")) == bodies(Repo(repo.path.parent / "side")) == ["Mine"]


def test_what_a_release_stored_under_the_folders_name_still_shows(repo, folder):
    folder.mem("init")
    folder.load(record_json(attributes={"mem.private": True}))  # another repo leaves its address as it is
    without_its_id(repo)
    assert [record["address"]["value"] for record in repo.records()] == ["shop"]
    repo.write("Newer text", "--private", "--key", "a-key")
    assert bodies(repo) == ["Newer text"]
