import pytest
from support import Repo, record_json

from memcli.disk.git import address_of


@pytest.mark.parametrize(
    "url",
    [
        "https://user:{}@Example.com/acme/shop.git".format("p@ss"),
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop/",
        "https://example.com/acme/shop?token=x",
    ],
)
def test_the_address_is_the_bare_origin(url):
    assert address_of(url) == "example.com/acme/shop"


def test_the_address_is_fixed_at_init(folder):
    folder.git("init", "-q")
    folder.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    folder.put({"deep/er/x": ""}).mem("init", cwd="deep/er")
    folder.git("remote", "set-url", "origin", "git@example.com:fork/shop.git")
    record = folder.write("text", "--path", "er", cwd="deep")
    assert record["address"]["value"] == "example.com/acme/shop"
    assert record["attributes"]["mem.paths"] == ["deep/er/**"]


def test_outside_git(folder):
    assert "mem adopt" in folder.mem("write", "text", code=2).err
    folder.put({"AGENTS.md": "# A\n", ".gitignore": "out/\n", "out/AGENTS.md": "# B\n"}).mem("init")
    folder.mem("import")
    assert folder.write("text", "--key", "k")["address"]["value"] == "plain"
    assert folder.keys() == ["agents/a", "k"]


def test_a_worktree_has_its_own_branch(repo):
    repo.write("shared", "--key", "shared")
    repo.commit()
    repo.git("worktree", "add", "-b", "side", "../side")
    side = Repo(repo.path.parent / "side")
    assert side.write("mine", "--key", "mine", "--level", "branch")["address"]["value"] == "shop#side"
    assert (side.keys(), repo.keys()) == (["mine", "shared"], ["shared"])


def test_reading_leaves_the_tree_clean(repo):
    repo.write("text", "--key", "k")
    repo.commit()
    for command in (
        ["read", "k"],
        ["list"],
        ["search", "text"],
        ["check"],
        ["export", "--to", "json"],
        ["init"],
    ):
        repo.mem(*command)
    assert repo.dirty() == []


def test_a_newer_store_is_refused(repo):
    repo.replace(".mem/config.toml", "format = 3", "format = 4")
    assert "Upgrade mem" in repo.mem("list", code=2).err


def test_branches_merge_without_conflict(repo):
    repo.load(record_json(id="old-one", key="old"), record_json(id="old-two", key="fact", body="Another."))
    repo.put({"AGENTS.md": "# A\n\ntext\n"}).commit()
    for branch in ("one", "two"):
        repo.git("switch", "-c", branch, "main")
        repo.mem("import")
        repo.mem("archive", "old")
        repo.write(f"from {branch}", "--key", "fact")
        repo.commit()
    repo.git("merge", "one")
    assert repo.keys() == ["agents/a", "fact", "fact"]
    assert repo.read("fact")["body"] == "from two"
