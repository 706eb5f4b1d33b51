"""Adoption in repos that have a set-up of their own."""

import json

import pytest
from support import AGENTS, Repo, tree

LESSON = "Feed the gnu first"


def started(folder, branch, files=None):
    folder.git("init", "-q", "-b", branch)
    folder.put({"AGENTS.md": AGENTS, **(files or {})}).commit()
    return folder


@pytest.mark.parametrize("has_store", [False, True])
def test_the_plan_names_every_file_that_changes_outside_the_store(folder, isolated, has_store):
    for client in (".claude", ".codex", ".cursor", ".gemini"):
        (isolated / client).mkdir()
    files = {".pre-commit-config.yaml": "repos: []\n", ".husky/pre-commit": "true\n", "lefthook.yml": ""}
    started(folder, "main", files).put({".git/hooks/pre-commit": "off\n"})
    if has_store:
        folder.mem("init", "--no-model")
        folder.write(LESSON)

    def everything():
        roots = (folder.path, isolated)
        found = {root / name: data for root in roots for name, data in tree(root, skip=[".mem"]).items()}
        return {
            str(file): data for file, data in found.items() if not file.is_relative_to(folder / ".git/mem")
        }

    before, asked = everything(), folder.mem("adopt", "--no-model", code=1).err
    assert everything() == before
    named = folder.json("adopt", "--yes", "--no-model")["files"]
    changed = {name for name, _ in everything().items() ^ before.items()}
    assert {*changed, str(folder / ".git/mem")} == set(named)
    assert all(f"  {name.removeprefix(f'{folder.path}/')}\n" in asked for name in named)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".gitattributes": "AGENTS.md merge=union\n"}, ["union", "union", "mem"]),
        ({"docs/.gitattributes": "*.md -merge\n"}, ["mem", "unset", "mem"]),
    ],
)
@pytest.mark.parametrize("chosen_later", [False, True])
def test_the_teams_choice_of_merge_stands(folder, files, expected, chosen_later):
    started(folder, "main", {"docs/AGENTS.md": "Be brief.\n"})
    folder.adopt().put(files).mem("sync") if chosen_later else folder.put(files).adopt()
    answer = folder.git("check-attr", "merge", "AGENTS.md", "docs/AGENTS.md", "CLAUDE.md")
    assert [line.split()[-1] for line in answer.splitlines()] == expected
    folder.mem("eject")
    assert not (folder / ".git/info/attributes").exists()


@pytest.mark.parametrize("patterns", [["src"], ["--no-cone", "/AGENTS.md", "/src/"]])
def test_a_sparse_clone_gets_the_teams_store(adopted, patterns):
    adopted.write(LESSON, "--key", "gnu")
    adopted.put({"src/app.py": ""}).mem("sync")
    adopted.commit()
    clone = adopted.clone("sparse", "--sparse")
    clone.git("sparse-checkout", "set", *patterns)
    assert "mem adopt" in clone.mem("init", "--no-model", code=1).err
    clone.mem("adopt", "--yes", "--no-model", cwd="src")
    assert clone.dirty() == [] and clone.found("gnu") == ["gnu"] and LESSON in clone.text("AGENTS.md")


@pytest.mark.parametrize("name", ["trunk", "release/next"])
def test_sync_follows_a_renamed_branch(adopted, name):
    adopted.git("branch", "-m", name)
    for repo in (adopted.clone("teammate"), adopted):
        repo.write(LESSON)
        repo.settle()
        assert LESSON in repo.text("AGENTS.md")


@pytest.mark.parametrize("default", ["trunk", "production"])
def test_adoption_on_a_side_branch_finds_the_default_one(folder, default):
    started(folder, default).git("switch", "-qc", "adopt-mem")
    folder.adopt().write(LESSON)
    said = folder.mem("sync").err
    assert f"synced on {default} only" in said and "in step" not in said
    folder.commit()
    folder.git("switch", "-q", default)
    folder.git("merge", "-q", "adopt-mem")
    folder.settle()
    assert LESSON in folder.text("AGENTS.md")


def test_sync_fails_with_the_cause_if_its_branch_is_gone(adopted):
    adopted.git("switch", "-qc", "production")
    adopted.git("branch", "-D", "main")
    for command, code in (
        (["sync"], 1),
        (["sync", "--check"], 1),
        (["check", "--strict"], 1),
        (["doctor"], 0),
    ):
        run = adopted.mem(*command, code=code)
        assert "sync.branch names main, which is gone" in run.out + run.err and "in step" not in run.err


def test_a_checkout_of_one_side_branch_does_not_take_it_for_the_default(adopted):
    adopted.git("branch", "refunds")
    job = adopted.clone("job", "--depth=1", "--branch=refunds")
    job.write(LESSON)
    assert "synced on main only" in job.mem("sync").err and LESSON not in job.text("AGENTS.md")


@pytest.mark.parametrize("options", [["--learn"], ["--pool-sync"], ["--learn", "--pool-sync"]])
def test_adopting_again_keeps_the_options_of_setup(adopted, isolated, options):
    (isolated / ".claude").mkdir()
    adopted.mem("setup", *options, "--yes")
    chosen = adopted.text(".claude/settings.local.json")
    assert adopted.adopt().text(".claude/settings.local.json") == chosen
    (isolated / ".claude.json").unlink()
    assert f"`mem setup claude-code {' '.join(options)}`" in adopted.mem("doctor").out


def test_the_plan_names_the_models_folder(adopted, isolated):
    assert str(isolated / "mem/models") in adopted.mem("adopt", code=1, env={"MEM_MODEL": ""}).err


@pytest.mark.parametrize("place", ["lib", "vendor/a lib"])
def test_a_submodule_uses_its_parents_store(adopted, folder, place):
    started(folder, "main", {"src/lib.py": ""})
    adopted.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", folder.path, place)
    inner = Repo(adopted / place / "src")
    inner.write("Start Postgres on port 5433 for the integration tests", "--key", "port")
    assert adopted.record_file("port") and "port" in inner.found("5433")
    asked = {"prompt": "which postgres port do the integration tests need?", "cwd": str(inner.path)}
    assert "5433" in inner.mem("hook", "prompt", stdin=json.dumps(asked).encode()).out
    assert inner.adopt().dirty() == [] and inner.mem("check", "--staged").err == ""
    unrelated = Repo(adopted / "scratch").put({"a": ""})
    unrelated.git("init", "-q")
    assert "mem adopt" in unrelated.mem("sync", code=2).err
