import pytest
from samples import ENTITY
from support import record_json, tree


def test_discovery_honours_gitignore_and_a_dry_run_stores_nothing(repo):
    repo.put_example().put(
        {".gitignore": "build/\n", "build/AGENTS.md": "# No\n", "src/memories/a.py": "", "memory.json": "{}"}
    )
    repo.commit()
    paths = [file["path"] for file in repo.json("import", "--dry-run", cwd="services")["files"]]
    assert sorted(paths) == sorted(
        set(tree(repo.path)) - {".gitignore", "build/AGENTS.md", "src/memories/a.py", "memory.json"}
    )
    assert repo.dirty() == []


def test_importing_again_keeps_ids_and_touches_few_records(repo):
    repo.put_example().mem("import")
    before = {record["key"]: record["id"] for record in repo.records()}
    repo.commit()
    repo.replace("AGENTS.md", "## Testing", "## Lint\n\nRun the linter.\n\n## Tests")
    repo.replace("AGENTS.md", "pnpm build", "pnpm make")
    assert repo.json("import").items() >= {"created": 1, "updated": 2, "archived": 0}.items()
    assert {record["key"]: record["id"] for record in repo.records()}.items() > before.items()
    assert len([line for line in repo.dirty() if "records/" in line]) == 4  # one only moved down
    assert repo.mem("export", "--to", "agents-md", "--origin", "agents-md", "--out", ".").out == ""


def test_an_import_does_not_undo_an_edit_of_its_copy(repo, folder):
    repo.mem("import", folder.put({"AGENTS.md": "# A\n\none\n"}).path)
    repo.write("# A\n\nstore\n", "--id", "agents/a")
    repo.mem("import", folder.path)
    assert "both" in repo.mem("import", folder.put({"AGENTS.md": "# A\n\nfile\n"}).path, code=1).err
    assert repo.read("agents/a")["body"] == "# A\n\nstore\n"
    repo.mem("import", folder.path, "--force")
    assert repo.read("agents/a")["body"] == "# A\n\nfile\n"


@pytest.mark.parametrize("style", ["symlink", "stub", "copy"])
def test_text_that_two_files_share_shows_and_exports_once(repo, tmp_path, style):
    text = "# A\n\nzebra\n"
    repo.put({"AGENTS.md": text})
    if style == "symlink":
        (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    else:
        repo.put({"CLAUDE.md": "@AGENTS.md\n" if style == "stub" else text})
    before = tree(repo.path)
    for _ in range(10):
        repo.mem("import")
        for name in ("agents-md", "claude-md"):
            repo.mem("export", "--to", name, "--out", ".")
    assert len(repo.found("zebra")) == 1 and tree(repo.path) == before
    repo.mem("export", "--to", "claude-md", "--out", tmp_path / "out")
    assert tree(tmp_path / "out") == ({"CLAUDE.md": text.encode()} if style == "copy" else before)


def test_claude_local_is_private_with_what_it_imports(repo, tmp_path):
    files = {"CLAUDE.local.md": "# Mine\n\n@notes.md\n", "notes.md": "zebra\n"}
    repo.put({**files, ".gitignore": "CLAUDE.local.md\nnotes.md\n"}).mem("import")
    assert repo.found("zebra") == ["notes"]
    assert not any(b"zebra" in data or b"Mine" in data for data in tree(repo / ".mem").values())
    repo.mem("export", "--to", "claude-md", "--private", "--out", tmp_path / "out")
    assert tree(tmp_path / "out") == {name: text.encode() for name, text in files.items()}


def test_imports_are_followed_for_four_hops_and_not_in_code(repo):
    chain = {f"{n}.md": f"hop\n@{n + 1}.md\n" for n in range(1, 7)}
    repo.put({**chain, "code.md": "x", "CLAUDE.md": "See @1.md: details, `@code.md`\n\n```\n@code.md\n```\n"})
    assert "CLAUDE.md:1: @1.md: is silently ignored" in repo.mem("import").err
    assert repo.keys() == ["1", "2", "3", "4", "claude"]


def test_nothing_outside_the_folder_is_read(repo, tmp_path):
    (tmp_path / "secret.md").write_text("zebra")
    repo.put({"CLAUDE.md": f"@../secret.md\n@{tmp_path}/secret.md\n@up/secret.md\n@.git/config\n"})
    (repo / "up").symlink_to("..")
    (repo / "AGENTS.md").symlink_to("../secret.md")
    assert "AGENTS.md: a symlink leads outside" in repo.mem("import", code=1).err
    assert repo.keys() == ["claude"]


@pytest.mark.parametrize(
    "path", ["../escape.md", "/escape.md", ".git/hooks/pre-commit", "up/escape.md", "C:\\x.md"]
)
def test_a_stored_path_cannot_lead_an_export_outside(repo, tmp_path, path):
    repo.load(record_json(attributes={"mem.origin": "agents-md", "mem.thread": path}))
    (repo / "up").symlink_to("..")
    before = tree(tmp_path, skip=["mem"])
    assert "leads" in repo.mem("export", "--to", "agents-md", "--out", ".", "--force", code=1).err
    assert tree(tmp_path, skip=["mem"]) == before


def test_one_cut_line_in_a_thousand_costs_only_itself(repo):
    lines = [ENTITY.replace('"a"', f'"e{n}"') for n in range(1000)]
    lines[499] = lines[499][:30]
    assert (
        "memory.jsonl:500: not valid JSON"
        in repo.put({"memory.jsonl": "\n".join(lines)}).mem("import", code=1).err
    )
    assert len(repo.records()) == 999
    assert repo.mem("export", "--to", "mcp-jsonl").out == "\n".join(lines)


def test_a_bad_json_record_costs_only_itself(repo):
    failed = repo.load(record_json(), {"spec": "agent-memory/0.1"}, record_json(body="same id"), code=1)
    assert "load.jsonl:2: the field id is missing" in failed.err and "another record has the id" in failed.err
    assert [record["body"] for record in repo.records()] == ["Some text.\n"]


@pytest.mark.parametrize(
    ("given", "name", "expected"),
    [
        ("notes", "memories", "a.md"),
        ("memories", "memories", "memories/a.md"),
        ("notes/a.md", "memories", "memories/a.md"),
        ("x/.cursor/rules", "cursor", ".cursor/rules/r.mdc"),
        ("x/.cursor/rules/r.mdc", "cursor", ".cursor/rules/r.mdc"),
        ("x", "cursor", ".cursor/rules/r.mdc"),
    ],
)
def test_where_an_outside_source_returns(repo, folder, tmp_path, given, name, expected):
    folder.put({"notes/a.md": "text", "memories/a.md": "text", "x/.cursor/rules/r.mdc": "text"})
    repo.mem("import", folder / given)
    repo.mem("export", "--to", name, "--out", tmp_path / "out")
    assert tree(tmp_path / "out") == {expected: b"text"}


def test_an_outside_file_does_not_replace_one_of_the_same_name(repo, folder):
    repo.put({"AGENTS.md": "# A\n\nours\n"}).mem("import")
    repo.mem("import", folder.put({"AGENTS.md": "# A\n\ntheirs\n"}).path)
    assert repo.mem("export", "--to", "agents-md").out == "# A\n\nours\n\n# A\n\ntheirs\n"


def test_a_renamed_file_keeps_its_record_and_a_missing_one_its_copy(repo):
    repo.put_example().mem("import")
    react = repo.read("cursor/rules/react")["id"]
    (repo / ".cursor/rules/react.mdc").rename(repo / ".cursor/rules/web.mdc")
    (repo / "services/api/AGENTS.md").unlink()
    repo.mem("import")
    assert repo.read(react)["attributes"]["mem.thread"] == ".cursor/rules/web.mdc"
    assert repo.read("services/api/agents/migrations")


def test_a_broken_record_is_not_imported_a_second_time(repo):
    repo.put_example().mem("import")
    file, count = repo.record_file("agents/build"), len(repo.records())
    good = file.read_bytes()
    file.write_bytes(good.replace(b"kind: rule", b"kind: ["))
    assert "is broken, so no agent file was imported" in repo.mem("import", code=1).err
    file.write_bytes(good)
    repo.mem("check")
    assert len(repo.records()) == count


def test_a_named_folder_is_taken_whole(repo, folder):
    folder.put({"notes/a.md": "a", "notes/CLAUDE.md": "b", "notes/.hidden.md": "c", "rules/x.md": "d"})
    assert repo.json("import", folder / "notes", "--from", "memories")["created"] == 3
    assert (
        repo.json("import", folder / "rules", "--from", "claude-md")["files"][0]["path"]
        == ".claude/rules/x.md"
    )
