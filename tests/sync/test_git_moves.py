"""Git's ordinary moves archive nothing, and sync undoes none of them in the owner's text."""

import pytest
from support import tree

from memcli.formats.block.block import END

SECTION = "## Lint\n\nRun the okapi linter.\n\n"


@pytest.fixture
def team(adopted):
    adopted.write("Flush the zebra cache after a deploy", "--key", "cache")
    adopted.mem("sync")
    adopted.commit()
    return adopted


def add_both(repo):
    repo.write("Feed the gnu first", "--key", "gnu")
    repo.replace("AGENTS.md", "## Test", f"{SECTION}## Test")
    repo.mem("sync")


def take_one_side(repo, *merge):
    repo.git("branch", "start")
    add_both(repo)
    repo.commit()
    repo.git("branch", "-m", "theirs")
    repo.git("switch", "-qc", "main", "start")
    repo.write("Shear the yak last", "--key", "yak")
    repo.mem("sync")
    repo.commit()
    repo.git(*merge, "theirs", check=False)
    repo.git("checkout", "HEAD", "--", "AGENTS.md")


def revert_the_file(repo):
    add_both(repo)
    repo.git("add", ".mem")
    repo.git("commit", "-qm", "Records")
    repo.git("revert", "--no-edit", repo.commit())


MOVES = {
    "checkout": lambda repo: (add_both(repo), repo.git("checkout", "AGENTS.md")),
    "checkout, then an edit": lambda repo: (
        add_both(repo),
        repo.git("checkout", "AGENTS.md"),
        repo.replace("AGENTS.md", "pnpm build", "make"),
    ),
    "stash": lambda repo: (add_both(repo), repo.git("stash")),
    "reset": lambda repo: (add_both(repo), repo.git("reset", "--hard")),
    "an older file": lambda repo: (
        add_both(repo),
        repo.commit(),
        repo.git("checkout", "HEAD~", "--", "AGENTS.md"),
    ),
    "revert": revert_the_file,
    "during a merge": lambda repo: take_one_side(repo, "merge", "--no-commit"),
    "after a merge": lambda repo: (take_one_side(repo, "merge", "--no-commit"), repo.commit()),
    "after a squash": lambda repo: (take_one_side(repo, "merge", "--squash"), repo.commit()),
    "after a cherry-pick": lambda repo: (take_one_side(repo, "cherry-pick", "-n"), repo.commit()),
}


@pytest.mark.parametrize("move", MOVES)
def test_a_file_that_went_back_archives_nothing(team, move):
    MOVES[move](team)
    assert "gnu" not in team.text("AGENTS.md")
    team.settle()
    assert team.keys("--archived") == []
    assert "gnu" in team.text("AGENTS.md") and SECTION not in team.text("AGENTS.md")


@pytest.mark.parametrize("then", ["nothing", "commit", "merge"])
def test_a_deletion_by_hand_archives(team, then):
    add_both(team)
    team.commit()
    if then == "merge":
        team.git("switch", "-qc", "tidy")
    team.replace("AGENTS.md", SECTION, "")
    team.put({"AGENTS.md": "".join(x for x in team.text("AGENTS.md").splitlines(True) if "gnu" not in x)})
    if then != "nothing":
        team.commit()
    if then == "merge":
        team.git("switch", "-q", "main")
        team.replace("AGENTS.md", "pnpm build", "make")
        team.commit()
        team.git("merge", "--no-edit", "tidy")
    team.settle()
    assert team.keys("--archived") == ["gnu"] and not team.found("okapi")


@pytest.mark.parametrize("place", ["## Test", END], ids=["in the owner's text", "in the list"])
@pytest.mark.parametrize("move", ["restore", "revert"])
def test_a_token_that_was_taken_back_stays_gone(team, place, move):
    token = "ghp_" + "x7Kq2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4"
    team.replace("AGENTS.md", place, f"- Deploy with {token}\n\n{place}")
    team.mem("sync")
    if move == "restore":
        team.git("restore", "AGENTS.md")
    else:
        team.git("add", "-A")
        team.git("commit", "-qm", "Deploy", "--no-verify")
        team.git("revert", "--no-edit", "HEAD")
    team.settle()
    team.commit()
    assert not [path for path, data in tree(team.path, skip=[".git"]).items() if token.encode() in data]
    if (move, place) != ("restore", END):  # there the bullet had become a record, with its token masked
        assert "Deploy with" not in team.text("AGENTS.md") and not team.found('"Deploy with"')


def test_an_overwritten_file_gets_its_list_back(team):
    (team / "CLAUDE.md").symlink_to("AGENTS.md")
    team.put({"CLAUDE.md": "# Notes\n\nUse pnpm.\n"}).settle()
    text = team.text("AGENTS.md")
    assert text.startswith("# Notes\n\nUse pnpm.\n") and "zebra" in text and "Postgres" not in text
    assert team.keys("--archived") == [] and (team / "CLAUDE.md").is_symlink()


@pytest.mark.parametrize("accept", [False, True])
def test_an_emptied_list_is_named_with_the_way_back(team, accept):
    for text in ("Feed the gnu first", "Shear the yak last", "Never log tokens"):
        team.write(text)
    team.mem("sync")
    team.put({"AGENTS.md": "".join(x for x in team.text("AGENTS.md").splitlines(True) if x[:2] != "- ")})
    said = team.mem("sync", code=1).err
    assert "probably overwritten" in said and "mem resolve --keep store" in said
    assert team.keys("--archived") == []
    team.mem("resolve", *([] if accept else ["--keep", "store"]))
    team.settle()
    assert ("zebra" in team.text("AGENTS.md")) != accept and len(team.keys("--archived")) == 4 * accept
