import json

import pytest
from samples import ENTITY
from support import tree


def test_written_memories_follow_the_files_own(repo):
    repo.put({"AGENTS.md": b"\xef\xbb\xbf# T\r\n"}).mem("import")
    repo.write("Ask @team first", "--key", "ask")
    assert (
        repo.mem("export", "--to", "agents-md").data
        == b"\xef\xbb\xbf# T\r\n\r\n## ask\r\n\r\nAsk `@team` first\r\n"
    )
    assert repo.mem("export", "--to", "agents-md", "--origin", "agents-md").data == b"\xef\xbb\xbf# T\r\n"


def test_a_graph_without_a_final_newline_still_has_one_record_a_line(repo):
    repo.put({"memory.jsonl": ENTITY}).mem("import")
    repo.write("text", "--key", "b")
    assert [json.loads(line)["name"] for line in repo.mem("export", "--to", "mcp-jsonl").out.split("\n")] == [
        "a",
        "b",
    ]


def test_several_files_need_a_folder(repo):
    repo.put_example().mem("import")
    assert "--out" in repo.mem("export", "--to", "cursor", code=2).err
    assert "Did you mean cursor?" in repo.mem("export", "--to", "cursr", code=2).err


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("agents-md", "AGENTS.md"),
        ("cursor", ".cursor/rules/k.mdc"),
        ("mcp-jsonl", "memory.jsonl"),
        ("json", "records.jsonl"),
    ],
)
def test_text_that_the_store_lacks_is_never_overwritten(repo, folder, name, path):
    repo.write("text", "--key", "k")
    folder.put({path: "Written by hand.\n"})
    assert "store lacks" in repo.mem("export", "--to", name, "--out", folder.path, code=1).err
    assert tree(folder.path) == {path: b"Written by hand.\n"}
    repo.mem("export", "--to", name, "--out", folder.path, "--force")
    repo.write("corrected", "--id", "k")
    repo.mem("export", "--to", name, "--out", folder.path)
    assert "corrected" in folder.text(path)


def test_edits_can_be_exported_in_place_again_and_again(repo):
    repo.put({"AGENTS.md": "# A\n\n0\n"}).mem("import")
    for number in "12":
        repo.write(f"# A\n\n{number}\n", "--key", "agents/a")
        repo.mem("export", "--to", "agents-md", "--out", ".")
        repo.mem("import")
    repo.put({"AGENTS.md": "# A\n\n2\nby hand\n"}).mem("export", "--to", "agents-md", "--out", ".")
    assert repo.text("AGENTS.md") == "# A\n\n2\nby hand\n"


@pytest.mark.parametrize(
    ("name", "path", "old", "new"),
    [
        ("mcp-jsonl", "memory.jsonl", '"service"', '"service","owner":"payments"'),
        ("mcp-jsonl", "memory.jsonl", '"Listens', '"Version 16 in production","Listens'),
        ("cursor", ".cursor/rules/react.mdc", "false", "true"),
        ("cursor", ".cursor/rules/react.mdc", "globs:", "owner: me\nglobs:"),
        ("agents-md", "AGENTS.md", " The integration tests need Postgres.", ""),
        ("agents-md", "services/api/AGENTS.md", "# Orders API\n\n", ""),
    ],
)
def test_no_hand_edit_is_undone(repo, name, path, old, new):
    repo.put_example().mem("import")
    repo.replace(path, old, new)
    before = tree(repo.path)
    assert "Wrote 0 files" in repo.mem("export", "--to", name, "--origin", name, "--out", ".").err
    assert tree(repo.path) == before


@pytest.mark.parametrize("addition", ["  my.note: precious\n", "  # precious\n"])
def test_an_exported_record_that_was_annotated_is_kept(repo, folder, addition):
    repo.write("text", "--key", "k")
    repo.mem("export", "--to", "records", "--out", folder.path)
    folder.replace(next(iter(tree(folder.path))), "attributes:\n", f"attributes:\n{addition}")
    repo.mem("export", "--to", "records", "--out", folder.path, code=1)


def test_cycles_through_every_format_do_not_grow(repo):
    repo.put_example().mem("import")
    repo.write("Use pnpm to install", "--key", "pm")

    def cycle():
        for name in ("agents-md", "claude-md", "cursor", "memories", "mcp-jsonl"):
            repo.mem("export", "--to", name, "--out", ".")
            repo.mem("import")
        return tree(repo.path), repo.keys()

    assert cycle() == cycle() == cycle()
    repo.write("Use bun to install", "--key", "pm")
    files, _ = cycle()
    assert (
        not any(b"Use pnpm to" in data for data in files.values())
        and repo.found("use bun install")[0] == "pm"
    )


def test_a_filter_does_not_empty_the_repos_own_file(repo):
    repo.put({"AGENTS.md": "# A\n"}).mem("import")
    repo.write("text")
    assert (
        "would remove agents/a"
        in repo.mem("export", "--to", "agents-md", "--kind", "lesson", "--out", ".", code=1).err
    )


def test_what_an_agent_would_not_load_is_reported(repo):
    index = "".join(f"- [n{n}](n{n}.md)\n" for n in range(201))
    repo.put({"AGENTS.md": "x" * 20_000, "a/AGENTS.md": "y" * 13_000, "memories/MEMORY.md": index}).mem(
        "import"
    )
    assert "a/AGENTS.md: Codex loads 32,768" in repo.mem("export", "--to", "agents-md", "--out", "../1").err
    assert "first 200 lines" in repo.mem("export", "--to", "memories", "--origin", "memories").err
