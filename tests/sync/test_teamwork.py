"""What a team's ordinary week runs into: corrections, hand edits of entries, merges and leaving."""

import pytest
from support import Repo

from memcli.formats.block.block import END


@pytest.fixture
def team(repo):
    repo.put({"AGENTS.md": "# Shop\n\nBe brief.\n", "docs/a.md": "", "site/b.md": ""})
    repo.write("Start Postgres first", "--key", "pg", "--path", "docs")
    repo.mem("sync")
    repo.commit()
    return repo


def on_two_branches(repo, theirs, ours):
    for switch, work in ((["-c", "side"], theirs), (["main"], ours)):
        repo.git("switch", "-q", *switch)
        work()
        repo.mem("sync")
        repo.commit()
    repo.git("merge", "side", check=False)


def test_correcting_a_private_memory_does_not_publish_it(repo):
    repo.write("The box is number 3", "--key", "box", "--private")
    assert "--private" in repo.mem("write", "The box is number 4", "--key", "box", code=1).err
    assert not list((repo / ".mem/records").iterdir())
    assert repo.json("write", "Ask for the box", "--key", "box", "--force")["outcome"] == "created"


@pytest.mark.parametrize("retire", [["write", "Start Redis too", "--key", "pg"], ["archive", "pg"]])
def test_an_edit_that_meets_a_retired_record_is_reported(team, retire):
    on_two_branches(
        team, lambda: team.replace("AGENTS.md", "Postgres", "Postgres 16"), lambda: team.mem(*retire)
    )
    assert "last edit is not in force" in team.mem("check", code=None).err
    assert "Start Postgres 16 first" in team.mem("resolve").err
    team.commit()
    team.mem("check", "--strict")
    assert "Start Postgres 16 first" in [record["body"] for record in team.records("--archived")]


def test_an_edit_that_was_seen_before_the_retirement_is_not(team):
    team.mem("write", "Start Postgres 16 first", "--id", "pg")
    team.write("Start Redis too", "--key", "pg")
    team.mem("sync")
    team.commit()
    team.mem("check", "--strict")


def test_conflict_markers_in_an_agent_file_are_an_error(team):
    edits = (lambda to=to: team.replace("AGENTS.md", "Be brief", to) for to in ("Be kind", "Be exact"))
    on_two_branches(team, *edits)
    team.git("add", "AGENTS.md")
    for arguments in ([], ["--staged"]):
        assert "error: AGENTS.md" in team.mem("check", *arguments, code=1).err
    assert [path.split("/")[0] for path in team.json("status")["unmerged"]] == ["AGENTS.md"]


def test_agents_get_the_newest_decision_of_a_key(team):
    team.write("We parse YAML with ruamel", "--key", "yaml", "--kind", "decision")
    team.mem("sync")
    assert "1 earlier decision" in team.mem("write", "We parse YAML with libyaml", "--key", "yaml").err
    team.mem("sync")
    for shown in (team.text("AGENTS.md"), team.mem("ask", "how do we parse YAML").out):
        assert "libyaml" in shown and "ruamel" not in shown
    assert team.keys("--kind", "decision") == ["yaml", "yaml"]
    assert len(team.write("We have no YAML", "--supersedes", "yaml")["supersedes"]) == 2


def test_a_paragraph_typed_below_a_heading_is_a_memory_with_that_tag(team):
    team.replace("AGENTS.md", END, f"### Why\n\nThe tests need it.\n\n{END}")
    team.mem("sync")
    assert team.read("pg")["body"] == "Start Postgres first"
    [typed] = team.records("--tag", "Why")
    assert typed["body"] == "The tests need it." and "### Why" in team.text("AGENTS.md")


def test_editing_what_an_entry_applies_to_changes_its_paths(team):
    team.replace("AGENTS.md", "`docs/**`", "`site/**`, `*.md`")
    team.mem("sync")
    record = team.read("pg")
    assert (record["attributes"]["mem.paths"], record["body"]) == (
        ["site/**", "*.md"],
        "Start Postgres first",
    )
    assert team.text("AGENTS.md").count("### For") == 1


def test_a_list_typed_at_the_end_of_a_block_is_a_memory_of_its_own(team):
    team.replace("AGENTS.md", END, f"- Never log tokens\n\n{END}")
    team.mem("sync")
    bodies = sorted(record["body"] for record in team.records("--kind", "lesson"))
    assert bodies == ["Never log tokens", "Start Postgres first"]


def test_eject_says_what_only_the_store_holds_and_a_later_sync_doubles_nothing(team):
    team.write("Use uv")
    team.write("The deploy failed at noon", "--kind", "event")
    team.mem("hook", "install")
    preview = team.mem("eject", "--dry-run")
    assert "only copy of 1 memory" in preview.err and "pre-commit hook" in preview.out
    before = team.keys()
    team.mem("eject")
    team.mem("sync")
    assert team.keys() == before and team.text("AGENTS.md").count("Start Postgres") == 1


def test_paths_that_lead_nowhere_and_mistyped_kinds_are_pointed_out(team):
    said = team.mem("write", "Keep it flat", "--key", "flat", "--path", "nope/*.py", "--kind", "decison").err
    assert "nothing is at nope/*.py" in said and "Did you mean decision?" in said
    team.git("mv", "docs", "manual")
    listed = {one["record"]["key"]: one["reason"] for one in team.json("maintain")["review"]}
    assert listed == {"flat": "orphaned", "pg": "orphaned"}


def test_bare_remotes_of_one_name_do_not_share_private_memories(tmp_path):
    clones = []
    for name in ("a", "b"):
        Repo(tmp_path).git("init", "-q", "--bare", f"{name}/origin.git")
        Repo(tmp_path).git("clone", "-q", f"{name}/origin.git", f"{name}/work")
        clones.append(Repo(tmp_path / name / "work"))
        clones[-1].mem("init")
    clones[0].write("Only for a", "--private")
    assert [len(clone.keys()) for clone in clones] == [1, 0]


def test_folders_of_like_names_get_rule_files_of_their_own(repo):
    folders = ["a/b", "a-b"]
    repo.put({"CLAUDE.md": "Be brief.\n"} | {f"{one}/AGENTS.md": f"# {one}\n" for one in folders})
    for one in folders:
        repo.write(f"The zebra lives in {one}", "--path", one, "--force")
    repo.mem("sync")
    assert [file.read_text().count("zebra") for file in (repo / ".claude/rules").iterdir()] == [1, 1]


def test_a_hand_edit_is_late_only_if_it_follows_the_retirement(team):
    file = team.record_file("pg").relative_to(team.path)
    team.replace(file, "Postgres", "Postgres 16")
    team.write("Start Redis too", "--key", "pg")
    team.mem("sync")
    assert "not in force" not in team.mem("check").err
    team.replace(file, "Postgres 16", "Postgres 17")
    team.mem("pin", "pg")
    assert "not in force" in team.mem("check").err


def test_resolve_does_not_bring_back_a_rule_that_one_side_deleted(team):
    edits = (lambda to=to: team.replace("AGENTS.md", "Be brief.\n\n", to) for to in ("", "Be exact.\n\n"))
    on_two_branches(team, *edits)
    assert "the conflict is in your own text" in team.mem("resolve", code=1).err


def test_resolve_joins_a_first_list_with_a_rule_added_in_its_place(repo):
    repo.put({"AGENTS.md": "# Shop\n\nBe brief.\n"}).commit()
    rules = "# Shop\n\nBe brief.\n\nBe kind.\n"
    on_two_branches(repo, lambda: repo.write("Use uv"), lambda: repo.put({"AGENTS.md": rules}))
    repo.mem("resolve")
    assert repo.text("AGENTS.md").startswith(rules) and repo.text("AGENTS.md").count("- Use uv") == 1
