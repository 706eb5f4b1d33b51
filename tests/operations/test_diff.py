"""`--since REF` and `mem diff`."""

import pytest
from markdown_it import MarkdownIt
from support import record_json

import memcli


@pytest.fixture
def branch(repo):
    """A branch with one change of each sort, whose base has moved on."""
    for key in ("same", "edited", "replaced", "shelved", "back", "gone", "moved"):
        repo.write(f"Note {key}", "--key", key)
    repo.mem("archive", "back")
    repo.commit()
    repo.git("branch", "work")
    repo.write("Note from main", "--id", "same")
    repo.commit()
    repo.git("switch", "-q", "work")
    repo.write("Note, corrected", "--id", "edited", "--tag", "db")
    repo.write("Note anew", "--key", "replaced")
    repo.mem("archive", "shelved")
    repo.mem("restore", "back")
    repo.record_file("gone").unlink()
    repo.record_file("moved").rename(repo / ".mem/records/elsewhere.md")
    repo.commit()
    repo.write("Note not committed", "--key", "fresh", "--kind", "fact")
    repo.write("Note to self", "--private")
    return repo


def test_since_a_commit_keeps_what_is_new_or_changed(branch):
    assert branch.keys("--since", "main") == ["back", "edited", "fresh", "replaced"]
    assert branch.found("note", "--since", "HEAD") == ["fresh"]
    exported = branch.mem("export", "--to", "agents-md", "--kind", "lesson", "--since", "main").out
    assert "Note anew" in exported and "Note same" not in exported and "not committed" not in exported
    with memcli.Store.open(branch.path) as store:
        assert [record.key for record in store.list(since="HEAD")] == ["fresh"]
    branch.commit()
    assert branch.keys("--since", "HEAD") == [] and "same" in branch.keys("--since", "1d")


def test_diff_names_each_change(branch):
    assert sorted((one["record"]["key"], one["change"]) for one in branch.json("diff", "main")) == [
        ("back", "restored"),
        ("edited", "changed"),
        ("fresh", "added"),
        ("gone", "removed"),
        ("replaced", "added"),
        ("replaced", "superseded"),
        ("shelved", "archived"),
    ]
    text = branch.mem("diff", "main").out
    assert text.startswith(
        "## Memories: 2 added, 1 changed, 1 restored, 1 superseded, 1 archived, 1 removed\n"
    )
    assert '+mem.tags: ["db"]\n@@ -1 +1 @@\n-Note edited\n+Note, corrected\n' in text
    assert "Note gone" not in text + branch.mem("diff", "main", "--json").out


def test_text_in_a_diff_stays_text(repo):
    repo.commit()
    assert repo.mem("diff", "HEAD").out == "## Memories: no changes\n"
    body, key = "````\n# Heading\n<img src=x> @team [a](b)\n```", "`` <b>@team</b>\n# `"
    repo.load(record_json(body=body, key=key))
    tokens = MarkdownIt().parse(repo.mem("diff", "HEAD").out)
    assert [token.content for token in tokens if token.type == "fence"] == [body + "\n"]
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert not any("@" in child.content for child in inline if child.type == "text")


def test_a_long_diff_fits_a_comment(repo):
    repo.commit()
    repo.load(*(record_json(id=f"id-{n}", key=f"k{n}", body=("x" * 900 + "\n") * 40) for n in range(10)))
    text = repo.mem("diff", "HEAD").out
    assert len(text) < 65_536 and "6 more are not shown" in text


def test_an_unknown_commit_is_explained(branch):
    assert "not a date, an age or a commit" in branch.mem("list", "--since", "--output=x", code=2).err
    assert "not a date" in branch.mem("list", "--since", "2026-13-45", code=2).err
    assert "shallow" in branch.clone("ci", "--depth", "1").mem("diff", "HEAD~1", code=2).err
