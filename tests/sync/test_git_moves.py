"""Git's ordinary moves archive nothing, in either store format. A person's deletion does."""

import pytest
from support import AGENTS

SECTION = "## Lint\n\nRun the okapi linter.\n\n"


@pytest.fixture(params=["format 1", "format 2"])
def team(request):
    if request.param == "format 2":
        repo = request.getfixturevalue("adopted")
    else:
        repo = request.getfixturevalue("repo").put({"AGENTS.md": AGENTS})
        repo.mem("import")
    repo.write("Flush the zebra cache after a deploy", "--key", "cache")
    repo.mem("sync")
    repo.commit()
    return repo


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
    assert "gnu" in team.text("AGENTS.md") and SECTION in team.text("AGENTS.md")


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
    assert team.keys("--archived") == ["agents/lint", "gnu"]


@pytest.mark.parametrize("accept", [False, True])
def test_an_overwritten_file_is_named_with_the_way_back(team, accept):
    (team / "CLAUDE.md").symlink_to("AGENTS.md")
    team.put({"CLAUDE.md": "# Notes\n\nUse pnpm.\n"})
    for command in ("sync", "import"):
        said = team.mem(command, code=1).err
        assert "probably overwritten" in said and "mem resolve --keep store" in said
    assert team.keys("--archived") == [] and team.text("AGENTS.md") == "# Notes\n\nUse pnpm.\n"
    team.mem("resolve", *([] if accept else ["--keep", "store"]))
    team.settle()
    text = team.text("AGENTS.md")
    assert "Use pnpm." in text and "zebra" in text and ("Postgres up" in text) != accept
    assert bool(team.keys("--archived")) == accept
